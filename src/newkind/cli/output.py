"""Results, on standard output."""

import json
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newkind.results import Change

UNKNOWN = "(unknown)"
MOST_ROWS_DRAWN = 1000  # drawing is slow; a longer table is written with tabs

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def plain(value: object) -> str:
    """One line of text that a terminal shows and does not obey."""
    return _CONTROLS.sub(" ", str(value))


def write(line: object = "") -> None:
    sys.stdout.write(plain(line) + "\n")


def write_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, default=lambda moment: moment.isoformat()) + "\n")


def write_change(change: "Change", as_json: bool) -> None:
    if as_json:
        write_json(asdict(change))
    else:
        write(change)


def shown(label: object) -> str:
    if isinstance(label, list):
        return ", ".join(map(str, label)) or UNKNOWN
    return UNKNOWN if label is None else str(label)


def as_dict(record: Any) -> dict[str, Any]:
    """A record that holds an item, for JSON."""
    from newkind.items import for_json

    return asdict(replace(record, item=for_json(record.item)))


def shorten(item: object, length: int = 100) -> str:
    from newkind.items import caption

    text = caption(item)
    if not isinstance(item, str | dict) and len(text) > length:  # a path's end says most
        return "…" + text[1 - length :]
    return text if len(text) <= length else text[: length - 1] + "…"


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 200


def write_rows(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A table. A header that starts with ">" is aligned right, and one with "~" may wrap."""
    names = [header.lstrip(">~") for header in headers]
    lines = [[plain("" if cell is None else cell) for cell in row] for row in rows]
    if len(rows) > MOST_ROWS_DRAWN:
        sys.stdout.writelines("\t".join(line) + "\n" for line in [names, *lines])
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header, name in zip(headers, names, strict=True):
        table.add_column(
            name,
            justify="right" if header[0] == ">" else "left",
            no_wrap=header[0] != "~",
            overflow="fold",
        )
    for line in lines:
        table.add_row(*map(Text, line))
    Console(width=width()).print(table)
