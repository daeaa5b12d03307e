"""CSV and TSV, whatever the separator."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import NamedTuple

from newkind.formats import grid, header
from newkind.formats.rows import Row, Rows, Target, Write, shown
from newkind.formats.source import MAX_LINE, Source

SEPARATORS = "\t;|,"  # a tie goes to the one that is rarest in prose
ONE_COLUMN = "\x1f"  # a separator that no text has

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Cells that
# already have apostrophes get one more, so that reading can always take one off.
FORMULA = re.compile(r"'*(?![+-][\d.,]+(?:[eE][+-]?\d+)?\Z)[=+\-@\t\r]")
FORMULA_STARTS = frozenset("'=+-@\t\r")  # a quicker test, which most cells fail


class Layout(NamedTuple):
    separator: str
    names: list[str]  # the header's, or none
    share: float  # of the rows that the separator splits into `width` cells
    width: int
    quote: str = '"'


def read(source: Source) -> Rows:
    found = layout(source)
    if found.separator == "\t":
        return grid.to_rows(source, _unguarded(_tabbed(source.lines(), found.width)))
    return grid.to_rows(source, _unguarded(_quoted(source, found.separator, found.quote)))


def layout(source: Source) -> Layout:
    """The separator that shows a header, or else splits the most rows alike."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    single = Layout(ONE_COLUMN, [], 0, 1)
    present = [each for each in SEPARATORS if any(each in line for line in source.head)]
    fits = [_fit(source, separator, '"') for separator in present]
    # Single quotes count only in place of double ones, and where they make every row whole.
    quotes = set(re.findall(rf"""(?m)(?:^|[{SEPARATORS}])(["'])""", "".join(source.head)))
    if quotes == {"'"}:
        fits += [fit for each in present if (fit := _fit(source, each, "'")).share == 1]
    best = max(fits, key=lambda fit: (bool(fit.names), fit.share), default=single)
    first = "".join(source.head[:1]).strip(' \r\n"')
    lone_name = best.separator not in first and header.find(source, [[first]]) == 0
    return best if best.names or (best.share > 0.5 and not lone_name) else single


def _fit(source: Source, separator: str, quote: str) -> Layout:
    reader = csv.reader(
        source.head,
        delimiter=separator,
        quotechar=None if separator == "\t" else quote,
        strict=quote == "'",
        skipinitialspace=True,
    )
    top: list[list[str]] = []
    try:
        top.extend([cell.strip(' \t"') for cell in cells] for cells in reader)
    except csv.Error:  # reading proper reports it, with its line
        top = top if quote == '"' else []
    place = header.find(source, top)
    names = top[place] if place is not None and len(top[place]) > 1 else []
    widths = Counter(len(row) for row in top if any(row))
    width = len(names) or max(widths.keys() - {1}, key=widths.__getitem__, default=2)
    return Layout(separator, names, widths[width] / max(widths.total(), 1), width, quote)


def _quoted(source: Source, separator: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    spaced = all(f"{separator} " in line for line in source.head if separator in line)
    reader = csv.reader(
        source.lines(),
        delimiter=separator,
        quotechar=quote,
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
        yield from ahead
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
                spanned = list(islice(ahead, reader.line_num))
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
    text = cell if type(cell) is str else shown(cell)
    return f"'{text}" if text[:1] in FORMULA_STARTS and FORMULA.match(text) else text
