"""CSV and TSV, whatever the separator."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from newkind.formats import grid
from newkind.formats.rows import Row, Rows, Target, Write, shown
from newkind.formats.source import MAX_LINE, Source

SEPARATORS = "\t,;|"
ONE_COLUMN = "\x1f"  # a separator that no text has

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Cells that
# already have apostrophes get one more, so that reading can always take one off.
FORMULA = re.compile(r"'*(?![+-][\d.,]+(?:[eE][+-]?\d+)?\Z)[=+\-@\t\r]")


def read(source: Source) -> Rows:
    separator, _, width = layout(source)
    if separator == "\t":
        return grid.to_rows(source, _unguarded(_tabbed(source.lines(), width)))
    return grid.to_rows(source, _unguarded(_quoted(source, separator)))


def layout(source: Source) -> tuple[str, bool, int]:
    """The separator, whether it shows a header, and how many columns it gives."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    fits = {separator: _fit(source, separator) for separator in SEPARATORS}
    separator = max(fits, key=lambda each: fits[each][:2])
    headed, share, width = fits[separator]
    named = grid.find_header(source, [[line.strip()] for line in source.head[:1]]) is not None
    if headed or (share > 0.5 and not named):
        return separator, headed, width
    return ONE_COLUMN, False, 1


def _fit(source: Source, separator: str) -> tuple[bool, float, int]:
    """Whether a separator shows a header, the share of rows it splits alike, and their width."""
    if not any(separator in line for line in source.head):
        return False, 0, 1
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    top: list[list[str]] = []
    with suppress(csv.Error):  # reading proper reports it, with its line
        for cells in csv.reader(
            source.head, delimiter=separator, quoting=quoting, skipinitialspace=True
        ):
            top.append([cell.strip(' \t"') for cell in cells])
    place = grid.find_header(source, top)
    widths = Counter(len(row) for row in top if any(row))
    width = max(widths.keys() - {1}, key=widths.__getitem__, default=1)
    headed = place is not None and len(top[place]) > 1
    if place is not None and headed:
        width = len(top[place])
    return headed, widths[width] / widths.total() if width > 1 else 0, width


def _quoted(source: Source, separator: str) -> Iterator[tuple[int, list[str]]]:
    spaced = all(f"{separator} " in line for line in source.head if separator in line)
    reader = csv.reader(
        source.lines(),
        delimiter=separator,
        strict=True,
        skipinitialspace=spaced and separator != ONE_COLUMN,
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            'has a quote that does not close at the end of its cell. Write a " in a text as "", '
            "and put the whole text in quotes.",
            line=number,
        ) from error


def _tabbed(lines: Iterator[str], width: int) -> Iterator[tuple[int, list[str]]]:
    """Spreadsheets quote cells in a TSV file; most other tools take a quote as any character.

    So quotes count where they are well formed and do not join lines that are each a whole row.
    """
    ahead: deque[str] = deque()

    def record() -> Iterator[str]:
        yield from list(ahead)
        for line in lines:
            ahead.append(line)
            yield line

    number = 1
    while first := ahead[0] if ahead else next(lines, ""):
        if not ahead:
            ahead.append(first)
        cells, taken = first.rstrip("\r\n").split("\t"), 1
        if first.startswith('"') or '\t"' in first:
            reader = csv.reader(record(), delimiter="\t", strict=True)
            with suppress(csv.Error):
                quoted = next(reader)
                spanned = [line for line, _ in zip(ahead, range(reader.line_num), strict=False)]
                if len(spanned) == 1 or not _whole_rows(spanned, width):
                    cells, taken = quoted, len(spanned)
        yield number, cells
        number += taken
        for _ in range(taken):
            ahead.popleft()


def _whole_rows(lines: list[str], width: int) -> bool:
    return all(line.count("\t") >= width - 1 for line in lines if line.strip())


def _unguarded(lines: Iterator[tuple[int, list[str]]]) -> Iterator[grid.Line]:
    for number, cells in lines:
        yield number, [c[1:] if c[:1] == "'" and FORMULA.match(c) else c for c in cells]


@contextmanager
def write(target: Target, *, separator: str = ",") -> Iterator[Write]:
    def put(rows: list[Row]) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(
            [_guarded(row.get(column)) for column in target.columns] for row in rows
        )
        target.file.write(text.getvalue().encode())
        target.file.flush()

    put([{column: column for column in target.columns}])
    yield put


def _guarded(cell: object) -> str:
    text = shown(cell)
    return f"'{text}" if FORMULA.match(text) else text
