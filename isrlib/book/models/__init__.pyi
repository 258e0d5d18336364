from .fine_tuning import FineTuning as FineTuning
from .inference import Judge as Judge
from .references import baselines as baselines
from .seat import Sentences as Sentences
from .tagging import Corpus as Corpus
