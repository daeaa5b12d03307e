from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newkind.errors import InputError
from newkind.formats import open_table, read, write_table


def test_columns_keep_their_types_even_in_place(tmp_path):
    path = tmp_path / "a.parquet"
    before = pa.table(
        {
            "text": pa.array(["a", "b"], pa.large_string()),
            "label": pa.array([3, None], pa.int8()),
            "team": pa.array(["x", "x"]).dictionary_encode(),
            "when": pa.array([None, datetime(2024, 1, 2, tzinfo=UTC)], pa.timestamp("ms", "UTC")),
            "price": pa.array([Decimal("1.50"), None], pa.decimal128(9, 2)),
            "tags": pa.array([[], [{"id": 1}]]),
            "never": pa.array([None, None], pa.float32()),
        }
    )
    pq.write_table(before, path)
    before = pq.read_table(path)
    assert read(path).labels == [3, ""]
    with (
        open_table(path) as table,
        write_table(path, [*table.columns, "predicted"], like=table) as writer,
    ):
        for [row], predicted in zip(table.batches(1), [None, 5], strict=True):
            writer.write([row | {"predicted": predicted}])
    assert pq.read_table(path) == before.append_column("predicted", pa.array([None, 5]))


def test_types_are_settled_over_all_batches(tmp_path):
    path = tmp_path / "a.parquet"
    with write_table(path, ["number", "mixed", "empty"]) as writer:
        writer.write([{"number": 1, "mixed": 1}])
        writer.write([{"number": 1.5, "mixed": "A-2"}])
    expected = {"number": [1, 1.5], "mixed": ["1", "A-2"], "empty": pa.array([None] * 2, "string")}
    assert pq.read_table(path) == pa.table(expected)
    assert writer.notes == ["The column 'mixed' mixes types, so it is written as text."]


def test_a_damaged_file_is_refused(save):
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read(save("a.parquet", b"PAR1 cut short"))
