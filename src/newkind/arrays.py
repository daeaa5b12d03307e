"""Array types, the few operations that every layer needs, and the keys that store them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]

Record = TypeVar("Record")


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one. A row of zeros stays zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


def blocks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def places(wanted: Ints, among: Ints) -> Ints:
    """Where each wanted value first stands. All must be there."""
    order = np.argsort(among, kind="stable")
    return order[np.searchsorted(among, wanted, sorter=order)]


@dataclass(frozen=True)
class Key:
    """Annotates a dataclass's field with its name in a model file, which must never change."""

    name: str


def to_arrays(record: Any, prefix: str = "") -> Arrays:
    """Flatten a dataclass of arrays, floats and such dataclasses. No pickle is involved."""
    arrays: dict[str, NDArray[Any]] = {}
    for field, key, _ in _keys(type(record)):  # type: ignore[arg-type]
        if is_dataclass(value := getattr(record, field)):
            arrays |= to_arrays(value, f"{prefix}{key}.")
        elif value is not None:
            arrays[prefix + key] = np.asarray(value)
    return arrays


def from_arrays(kind: type[Record], arrays: Arrays, prefix: str = "") -> Record:
    values: dict[str, Any] = {}
    for field, key, types in _keys(kind):  # type: ignore[arg-type]
        name, nested = prefix + key, next(filter(is_dataclass, types), None)
        if type(None) in types and not any(f"{one}.".startswith(f"{name}.") for one in arrays):
            values[field] = None
        elif isinstance(nested, type):
            values[field] = from_arrays(nested, arrays, f"{name}.")
        else:
            values[field] = float(arrays[name]) if float in types else arrays[name]
    return kind(**values)


@cache
def _keys(kind: type) -> list[tuple[str, str, tuple[Any, ...]]]:
    """Each stored field with its key and the types that it may have."""
    hints = get_type_hints(kind, include_extras=True)
    annotated = {field.name: get_args(hints[field.name]) for field in fields(kind)}
    return [(name, key.name, (hint, *get_args(hint))) for name, (hint, key) in annotated.items()]
