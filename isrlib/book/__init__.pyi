from . import datasets as datasets, experiments as experiments, models as models
from .experiments import groups as groups
from .report import charts as charts, diagrams as diagrams, findings as findings, overview as overview, paper as paper
from .report.names import pretty as pretty
from .report.results import read_result as read_result
from .runner.chapter import Run as Run, start as start
from .runner.execute import run_chapter as run_chapter
