"""From the cells of a CSV file or a sheet to rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from newkind.errors import Option
from newkind.formats import header
from newkind.formats.rows import SAMPLE_ROWS, Row, Rows, shown, unique
from newkind.formats.source import Source
from newkind.plurals import counted

Line = tuple[int, Sequence[object]]  # a line's number, and its cells


def to_rows(source: Source, lines: Iterator[Line]) -> Rows:
    first = list(islice(lines, SAMPLE_ROWS))
    top = [[shown(cell).strip() for cell in cells] for _, cells in first]
    if not any(map(any, top)):
        return Rows([], iter(()))
    if (place := header.find(source, top)) is None:
        place = header.doubtful(source, top)
    if place is None:
        source.note(
            "Found no header, so the first row is data. If it is one, pass ", Option("text"), "."
        )
        [(width, _)] = Counter(len(row) for row in top if any(row)).most_common(1)
        return _body(source, chain(first, lines), [""] * width, ())
    if skipped := sum(map(any, top[:place])):
        source.note(
            f"Skipped {counted(skipped, 'row')} above the header on line {first[place][0]}."
        )
    return _body(source, chain(first[place + 1 :], lines), top[place], first[place][1])


def _body(
    source: Source, lines: Iterator[Line], names: list[str], name_cells: Sequence[object]
) -> Rows:
    columns = unique(names)
    width = len(columns)
    padding = [""] * width

    def stream() -> Iterator[Row]:
        empty = repeated = 0
        for number, cells in lines:
            # In a table of one column, an empty row is a blank text.
            if width > 1 and not _filled(cells):
                empty += 1
            elif width > 1 and cells == name_cells:
                repeated += 1
            elif len(cells) > width and _filled(cells[width:]):
                raise source.error(
                    f"has {len(cells)} cells where the table has {width}. "
                    "Put a text that holds the separator in double quotes.",
                    line=number,
                )
            else:
                yield dict(zip(columns, chain(cells, padding), strict=False))
        for count, noun in ((empty, "empty row"), (repeated, "repeated header")):
            if count:
                source.note(f"Skipped {counted(count, noun)}.")

    return Rows(columns, stream())


def _filled(cells: Sequence[object]) -> bool:
    for cell in cells:  # noqa: SIM110 (a generator here would double the time to read a file)
        if shown(cell).strip():
            return True
    return False
