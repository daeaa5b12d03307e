"""A classifier that says "unknown", finds the new classes, and learns them without forgetting."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from newkind.errors import EncoderError, InputError, ModelFileError, NewkindError, NotFoundError

if TYPE_CHECKING:
    from newkind.formats import read
    from newkind.model import Model

__all__ = [
    "EncoderError",
    "InputError",
    "Model",
    "ModelFileError",
    "NewkindError",
    "NotFoundError",
    "read",
]

# NumPy and SciPy each load an OpenBLAS, whose idle threads would spin for 2**28 cycles after every
# call and take the cores from the other's. It reads this as it loads.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")

# Imported on first use, so that `newkind --help` does not wait for NumPy.
_LATE = {"Model": "newkind.model", "read": "newkind.formats"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'newkind' has no attribute {name!r}")
        return getattr(import_module(_LATE[name]), name)
