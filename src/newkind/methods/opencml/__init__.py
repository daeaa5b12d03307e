"""OpenCML: a text CNN that rejects, and learns new classes from a memory and by distillation."""

from newkind.methods.opencml.method import OpenCML

__all__ = ["OpenCML"]
