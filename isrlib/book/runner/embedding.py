"""How a chapter names its embedding."""

import re
from dataclasses import dataclass
from pathlib import Path

from isrlib.embeddings import named


@dataclass(frozen=True)
class Embedding:
    name: str

    @property
    def label(self) -> str:
        """Its name without folders, which belong to one machine."""
        if self.name.startswith("spacy:"):
            return self.name
        without_prefix = re.sub("^(st|hf):", "", self.name)
        return Path(without_prefix).name

    @property
    def about(self) -> str:
        if self.name == named.GLOVE:
            return "the paper's own embedding."
        if self.name == "spacy:en_core_web_lg":
            return "vectors from GloVe 840B. The paper's are from GloVe 6B, so the digits will differ."
        if self.name.startswith(named.MODELS):
            return (
                "a language model that encodes each word on its own. The paper uses GloVe, so the digits will differ."
            )
        return "your own embedding, not the paper's GloVe."
