"""A model as a function from a batch of rows to the same rows with their predictions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from newkind.batch.tables import added_columns, added_types, cells
from newkind.encoders.sessions import one_core
from newkind.errors import InputError
from newkind.formats.columns import of_fields
from newkind.formats.parquet import arrow_type
from newkind.formats.rows import listed
from newkind.model import Model


class Predictor:
    """It can be pickled, needs no model file, and loads once in each process that calls it.

    It takes an Arrow table or record batch, a pandas frame, a dict of arrays, or an iterator of
    any of these, and gives back the same with `predicted`, `best` and `confidence` added.
    Each call uses one core.

    Args:
        model: It predicts as this does now, whatever this learns later.
        column: Holds the texts, or the pictures as bytes, arrays or Hugging Face image cells.
            Several columns give records. By default, the model's fields, or else `text`.
        device: Where the workers run the encoder. By default, the model's.
    """

    def __init__(
        self, model: Model, column: str | Sequence[str] | None = None, *, device: str | None = None
    ) -> None:
        self._replica = model.replica(device=device)
        self._named = [column] if isinstance(column, str) else list(column or ())
        self._fields = [] if column else model.fields

    def __call__(self, batch: Any) -> Any:
        if isinstance(batch, Iterator):
            return map(self, batch)
        if isinstance(batch, pa.Table | pa.RecordBatch):
            added = self._predicted(batch.column_names, lambda name: batch[name].to_pylist())
            for name, values in added.items():
                batch = batch.append_column(name, values)
            return batch
        if not isinstance(batch, Mapping) and not hasattr(batch, "assign"):
            raise InputError(
                f"a batch is Arrow data, a pandas frame or a dict, not a {type(batch).__name__}"
            )
        added = self._predicted(list(batch), lambda name: list(batch[name]))
        if isinstance(batch, Mapping):
            return {**batch, **{name: _as_numpy(one) for name, one in added.items()}}
        from pandas.arrays import ArrowExtensionArray  # keeps integers whole beside a null

        return batch.assign(**{name: ArrowExtensionArray(one) for name, one in added.items()})

    def _items(self, columns: list[str], read: Callable[[str], list[Any]]) -> list[Any]:
        fields = of_fields(self._fields, [name for name in columns if isinstance(name, str)])
        chosen = [*fields.values()] or self._named or ["text"]
        if missing := [name for name in chosen if name not in columns]:
            raise InputError(
                f"the batch has no column {listed(self._fields or missing)}; "
                f"give Predictor one of {listed(map(str, columns))}"
            )
        if len(chosen) == 1 and not fields:
            return list(map(_item, read(chosen[0])))
        return [
            dict(zip(fields or chosen, row, strict=True))
            for row in zip(*map(read, chosen), strict=True)
        ]

    def _predicted(self, columns: list[str], read: Callable[[str], list[Any]]) -> dict[str, Any]:
        """Arrow arrays, whose types are the same for every batch, even an empty one."""
        with one_core():
            predictions = self._replica.predict(self._items(columns, read))
        rows = [cells(one, self._replica.multi_label) for one in predictions]
        types = zip(
            added_columns(columns), map(arrow_type, added_types(self._replica)), strict=True
        )
        return {
            name: pa.array([row[place] for row in rows], kind)
            for place, (name, kind) in enumerate(types)
        }


def _item(cell: Any) -> Any:
    return cell["bytes"] if isinstance(cell, dict) and "bytes" in cell else cell


def _as_numpy(values: Any) -> NDArray[Any]:
    """Labels are objects in every batch, since any of them may be None."""
    return np.fromiter(values.to_pylist(), float if values.type == pa.float64() else object)
