"""Ridge regression from summed statistics, for models that may keep no example."""

from newkind.methods.sums.classifier import SumsClassifier
from newkind.methods.sums.statistics import FEWEST_EXAMPLES, Sums

__all__ = ["FEWEST_EXAMPLES", "Sums", "SumsClassifier"]
