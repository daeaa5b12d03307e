from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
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


def test_stated_types_hold_for_columns_with_no_value(tmp_path):
    path = tmp_path / "a.parquet"
    with write_table(path, ["label", "score"], types={"label": int, "score": float}) as writer:
        writer.write([{"label": None, "score": 1}])
    assert pq.read_schema(path) == pa.schema({"label": pa.int64(), "score": pa.float64()})


def repeats(count, length):
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), ["x" * length])


def in_one_row(cells):
    return pa.ListArray.from_arrays([0, len(cells)], cells)


@pytest.mark.parametrize(
    ("cells", "store_schema"),
    [
        (lambda: repeats(1000, 1 << 20), False),
        (lambda: in_one_row(repeats(1000, 1 << 20)), True),
        (lambda: repeats(20_000, 1000), False),
        (lambda: pa.nulls(1_000_000), False),
    ],
    ids=["in one batch", "in one cell", "bit by bit", "nulls"],
)
def test_a_strangers_file_may_not_unpack_without_bound(tmp_path, monkeypatch, cells, store_schema):
    monkeypatch.setattr("newkind.formats.source.ALWAYS_UNPACKED", 10_000_000)
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": cells()}), path, compression="zstd", store_schema=store_schema)
    assert path.stat().st_size < 10_000
    with pytest.raises(InputError, match="unpacks to over 10,000,000 bytes"):
        read(path, trusted=False)


def test_a_strangers_ordinary_file_is_read_and_a_damaged_one_refused(tmp_path, save):
    tags = pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8()))
    columns = {"text": pa.array(["hi"], pa.string_view()), "label": repeats(1, 2), "tags": tags}
    pq.write_table(pa.table(columns), path := tmp_path / "good.parquet")
    assert read(path, trusted=False) == read(path)
    with pytest.raises(InputError, match=r"cannot be read as Parquet .*magic bytes"):
        read(save("a.parquet", b"PAR1 cut short"), trusted=False)
