"""Nested dataclasses of arrays and floats, to and from flat named arrays. No pickle is involved."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from newkind.arrays import Arrays

Record = TypeVar("Record")


def to_arrays(record: Any, prefix: str = "") -> Arrays:
    arrays: dict[str, NDArray[Any]] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            arrays |= to_arrays(value, f"{prefix}{field.name}.")
        elif value is not None:
            arrays[prefix + field.name] = np.asarray(value)
    return arrays


def from_arrays(kind: type[Record], arrays: Arrays, prefix: str = "") -> Record:
    values: dict[str, Any] = {}
    hints = get_type_hints(kind)
    for field in [field.name for field in fields(cast("Any", kind))]:
        hint = hints[field]
        name, options = prefix + field, (hint, *get_args(hint))
        nested = next((option for option in options if is_dataclass(option)), None)
        if type(None) in options and not any(key.startswith(name) for key in arrays):
            values[field] = None
        elif isinstance(nested, type):
            values[field] = from_arrays(nested, arrays, f"{name}.")
        else:
            values[field] = float(arrays[name]) if hint is float else arrays[name]
    return kind(**values)
