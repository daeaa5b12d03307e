"""Each reader and writer by itself, with no model."""

import json
import os
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.protocols.data import load
from benchmarks.speed.interfaces.workloads import photos
from benchmarks.speed.material import Material, listed
from benchmarks.speed.ours import ROWS_A_BATCH
from benchmarks.speed.report import duration, head, line
from benchmarks.speed.rounds import clocked
from newkind import formats
from newkind.items import Item, checking

Pairs = list[tuple[str, str]]

SIZES = (10, 10_000, 1_000_000)
MOST_FILES = 10_000  # in a folder


def _table(path: Path, pairs: Pairs) -> float:
    """Only the writer is on the clock, not the making of its rows."""
    making = 0.0

    def write() -> None:
        nonlocal making
        with formats.write_table(path, ["text", "label"]) as writer:
            for start in range(0, len(pairs), ROWS_A_BATCH):
                rows: list[dict[str, object]] = []
                some = pairs[start : start + ROWS_A_BATCH]
                making += clocked(rows.extend, ({"text": a, "label": b} for a, b in some))
                writer.write(rows)

    return clocked(write) - making


def _json(path: Path, pairs: Pairs) -> None:
    records = [{"text": text, "label": label} for text, label in pairs]
    path.write_text(json.dumps(records, ensure_ascii=False), "utf-8")


def _fasttext(path: Path, pairs: Pairs) -> None:
    path.write_text("".join(f"__label__{label} {text}\n" for text, label in pairs), "utf-8")


def _folder(path: Path, pairs: Pairs) -> None:
    for number, (text, label) in enumerate(pairs):
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{number}.txt").write_text(text, "utf-8")


class Format(NamedTuple):
    suffix: str
    write: Callable[[Path, Pairs], float | None]
    """Returns the seconds, where newkind is the writer."""


FORMATS = {
    "CSV": Format(".csv", _table),
    "TSV": Format(".tsv", _table),
    "JSON Lines": Format(".jsonl", _table),
    "Parquet": Format(".parquet", _table),
    "Excel": Format(".xlsx", _table),
    "Rasa YAML": Format(".yml", _table),
    "JSON": Format(".json", _json),
    "fastText": Format(".txt", _fasttext),
    "A folder": Format("", _folder),
}


def run(material: Material, sizes: Sequence[int] = SIZES) -> None:
    def pairs(name: str, size: int) -> Pairs:
        """The set's rows over and over, each with a number so that no format can share them."""
        rows = islice(cycle(zip(*listed(load(material.data, name).train), strict=True)), size)
        return [(f"{' '.join(text.split())} {n}", label) for n, (text, label) in enumerate(rows)]

    columns = {f"{size:,} short": pairs("banking77", size) for size in sizes}
    columns["10,000 articles"] = pairs("bbc", 10_000)
    columns["10,000 Japanese"] = pairs("massive-ja", 10_000)
    head("Read whole / stream / write", *columns)
    for title, kind in FORMATS.items():
        _times(material, kind, pairs("banking77", 10))  # imports its library
        line(title, *(_times(material, kind, rows) for rows in columns.values()))
    _pictures(material)


def _times(material: Material, kind: Format, pairs: Pairs) -> str:
    if not kind.suffix and len(pairs) > MOST_FILES:
        return ""
    written = kind.write(path := material.path(kind.suffix), pairs)
    seconds = clocked(formats.read, path), clocked(_stream, path), written
    if path.is_file():
        path.unlink()
    return " / ".join(duration(one, 2) for one in seconds if one is not None)


def _stream(path: Path) -> None:
    with formats.open_table(path) as table:
        for _ in table.batches(ROWS_A_BATCH):
            pass


def _pictures(material: Material, amount: int = 200) -> None:
    def checked(path: Path) -> list[Item]:
        return checking.as_items(formats.read(path).items)

    archive = photos(amount, material).examples
    folder = Path(os.path.commonpath(material.photos(amount, (640, 427))))
    parquet, pictures = material.path(".parquet"), checked(archive)
    writing = clocked(formats.write_pictures, parquet, pictures, formats.read(archive).labels)
    head(f"{amount} photos of 640 x 427", "Time")
    for title, path in {"a folder": folder, "ZIP": archive, "Parquet": parquet}.items():
        line(f"Read and check {title}", duration(clocked(checked, path), 2))
    line("Write Parquet", duration(writing, 2))
    line("Decode, on one core", duration(clocked(lambda: [p.image(224) for p in pictures]), 2))
