"""Methods learn classes from encoded examples."""

from pkgutil import resolve_name

from newkind.errors import InputError
from newkind.extras import needing
from newkind.methods.base import (
    NO_CLASS,
    Classifier,
    HeldOut,
    LazyItems,
    Method,
    Names,
    Refitting,
    TrainingSet,
    truths_of,
)

__all__ = [
    "DEFAULT",
    "NO_CLASS",
    "Classifier",
    "HeldOut",
    "LazyItems",
    "Method",
    "Names",
    "Refitting",
    "TrainingSet",
    "load",
    "truths_of",
]

DEFAULT = "kernel"
METHODS = {
    "kernel": "newkind.methods.kernel:KernelClassifier",
    "opencml": "newkind.methods.opencml:OpenCML",
    "negotiated": "newkind.methods.negotiated:Negotiated",
}


def load(name: str) -> type[Method]:
    """A `Refitting` or a `Network`. It is imported only now, since PyTorch is an extra."""
    if name not in METHODS:
        raise InputError(f"there is no method {name}; choose from {', '.join(METHODS)}")
    with needing("torch", f"the method {name}"):
        method: type[Method] = resolve_name(METHODS[name])
    return method
