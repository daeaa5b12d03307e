"""Methods learn classes from encoded examples."""

from newkind.methods.base import NO_CLASS, Arrays, Classifier, HeldOut, Lesson, Scorer
from newkind.methods.kernel import KernelClassifier

__all__ = ["DEFAULT", "METHODS", "NO_CLASS", "Arrays", "Classifier", "HeldOut", "Lesson", "Scorer"]

DEFAULT = "kernel"
METHODS: dict[str, type[Classifier]] = {"kernel": KernelClassifier}
