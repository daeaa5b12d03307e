"""A model as a function from a batch of rows to the same rows with their predictions."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from newkind.batch.tables import added_columns, cells, label_type_of
from newkind.encoders.sessions import one_core
from newkind.errors import InputError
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
        device: Where the workers run the encoder. By default, the model's.
    """

    def __init__(self, model: Model, column: str = "text", *, device: str | None = None) -> None:
        self._replica = model.replica(device=device)
        self._column = column

    def __call__(self, batch: Any) -> Any:
        if isinstance(batch, Iterator):
            return map(self, batch)
        if isinstance(batch, pa.Table | pa.RecordBatch):
            self._check(batch.column_names)
            added = self._predicted(batch[self._column].to_pylist(), batch.column_names)
            for name, values in added.items():
                batch = batch.append_column(name, values)
            return batch
        if not isinstance(batch, Mapping) and not hasattr(batch, "assign"):
            raise InputError(
                f"a batch is Arrow data, a pandas frame or a dict, not a {type(batch).__name__}"
            )
        self._check(list(batch))
        added = self._predicted(list(batch[self._column]), list(batch))
        if isinstance(batch, Mapping):
            return {**batch, **{name: _as_numpy(one) for name, one in added.items()}}
        from pandas.arrays import ArrowExtensionArray  # keeps integers whole beside a null

        return batch.assign(**{name: ArrowExtensionArray(one) for name, one in added.items()})

    def _check(self, columns: list[str]) -> None:
        if self._column not in columns:
            raise InputError(
                f"the batch has no column {self._column!r}; "
                f"give Predictor one of {listed(map(str, columns))}"
            )

    def _predicted(self, items: list[Any], columns: list[str]) -> dict[str, Any]:
        """Arrow arrays, whose types are the same for every batch, even an empty one."""
        with one_core():
            rows = list(map(cells, self._replica.predict(map(_item, items))))
        label = pa.int64() if label_type_of(self._replica.classes) is int else pa.string()
        types = zip(added_columns(columns), (label, label, pa.float64()), strict=True)
        return {
            name: pa.array([row[place] for row in rows], kind)
            for place, (name, kind) in enumerate(types)
        }


def _item(cell: Any) -> Any:
    return cell["bytes"] if isinstance(cell, dict) and "bytes" in cell else cell


def _as_numpy(values: Any) -> NDArray[Any]:
    """Labels are objects in every batch, since any of them may be None."""
    return np.array(values.to_pylist(), float if values.type == pa.float64() else object)
