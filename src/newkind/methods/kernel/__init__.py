"""The default method: kernel ridge regression onto one-hot labels."""

from newkind.methods.kernel.classifier import KernelClassifier

__all__ = ["KernelClassifier"]
