"""Parquet."""

import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

from newkind.errors import InputError
from newkind.formats import parquet_size
from newkind.formats.rows import CannotHoldError, Row, Rows, Target, Write, shown, unique
from newkind.formats.source import Source

READ_BATCH = 1024
MOST_SECONDS = 60  # to unpack a file that is not trusted
GROUP_BYTES = 1 << 24


def read(source: Source) -> Rows:
    import pyarrow.parquet as pq

    if not source.trusted:
        _check_size(source)
    with _explained(source):
        file = pq.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        schema = file.schema_arrow
    columns = unique(schema.names)

    def stream() -> Iterator[Row]:
        with _explained(source):
            for batch in file.iter_batches(READ_BATCH, use_threads=False):
                yield from batch.rename_columns(columns).to_pylist()

    types = dict(zip(columns, schema.types, strict=True))
    return Rows(columns, stream(), typed=True, types=types, class_names=_class_names(schema))


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Hugging Face's `datasets` writes a class as its number, and keeps the names here."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        inner = {
            column: one.get("feature", one)
            for column, one in features.items()
            if isinstance(one, dict)
        }
        return {
            c: list(map(str, one["names"]))
            for c, one in inner.items()
            if one.get("_type") == "ClassLabel"
        }
    except (TypeError, KeyError, ValueError, AttributeError):
        return {}


def _check_size(source: Source) -> None:
    most = source.most_unpacked
    command = [sys.executable, "-P", parquet_size.__file__, source.path, most, READ_BATCH]
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise source.error(
            f"takes over {MOST_SECONDS} seconds to unpack. Send it in parts."
        ) from None
    if done.returncode == parquet_size.TOO_LARGE:
        raise source.error(f"unpacks to over {most:,} bytes. Send it in parts.")
    if done.returncode:
        raise _unreadable(source, done.stderr.decode(errors="replace").strip().split("\n")[-1])


def _unreadable(source: Source, cause: object) -> InputError:
    return source.error(f"cannot be read as Parquet ({cause}). Export it again.")


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise _unreadable(source, error) from error


@contextmanager
def write(target: Target) -> Iterator[Write]:
    """Parquet states its types first, but they are known only at the end, so rows wait on disk."""
    import pyarrow as pa

    stated = {name: arrow_type(kind) for name, kind in target.types.items()}
    types = {name: stated.get(name, pa.null()) for name in target.columns}
    mixed: set[str] = set()
    batches = 0

    def put(rows: list[Row]) -> None:
        nonlocal batches
        cells = {name: [row.get(name) for row in rows] for name in target.columns}
        for name in types.keys() - target.types.keys() - mixed:
            try:
                types[name] = _widened(types[name], pa.array(cells[name]).type)
            except (pa.ArrowException, OverflowError):
                mixed.add(name)
        pickle.dump(cells, spool)
        batches += 1

    def spooled() -> Iterator[Any]:
        spool.seek(0)
        for _ in range(batches):
            cells = pickle.load(spool)
            for name in mixed:
                cells[name] = [None if cell is None else shown(cell) for cell in cells[name]]
            yield pa.table(cells, schema)

    with TemporaryFile() as spool:
        yield put
        for name in target.columns:
            if name in mixed:
                target.notes.append(f"The column {name!r} mixes types, so it is written as text.")
            if name in mixed or (types[name] == pa.null() and name not in target.types):
                types[name] = pa.string()
        schema = pa.schema(types)
        _write_groups(target, schema, spooled())


def arrow_type(kind: object) -> Any:
    import pyarrow as pa

    plain: dict[object, Any] = {int: pa.int64(), float: pa.float64(), str: pa.string()}
    plain |= {list[int]: pa.list_(pa.int64()), list[str]: pa.list_(pa.string())}
    return plain.get(kind, kind)


def _widened(known: Any, new: Any) -> Any:
    import pyarrow as pa

    schemas = [pa.schema({"cell": known}), pa.schema({"cell": new})]
    return pa.unify_schemas(schemas, promote_options="permissive").types[0]


def _write_groups(target: Target, schema: Any, tables: Iterator[Any]) -> None:
    """Join small batches into row groups, since a file of many tiny groups is slow to read."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetWriter(target.file, schema) as writer:
            group, size = [], 0
            for table in tables:
                group.append(table)
                if (size := size + table.nbytes) > GROUP_BYTES:
                    writer.write_table(pa.concat_tables(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.concat_tables(group))
    except pa.ArrowException as error:
        raise CannotHoldError(f"Parquet cannot hold a value ({error})") from error
