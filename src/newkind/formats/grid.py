"""From the cells of a CSV file or a sheet to rows: where the header is, if there is one."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from newkind.formats.columns import ID_NAMES, LABEL_NAMES, TEXT_NAMES, rank, same_name
from newkind.formats.rows import SAMPLE_ROWS, Row, Rows, counted, listed, shown, unique
from newkind.formats.source import Source

Line = tuple[int, Sequence[object]]  # a line's number, and its cells

MAX_TITLE_ROWS = 30


def to_rows(source: Source, lines: Iterator[Line]) -> Rows:
    first = list(islice(lines, SAMPLE_ROWS))
    top = [[shown(cell).strip() for cell in cells] for _, cells in first]
    if not any(map(any, top)):
        return Rows([], iter(()))
    place = find_header(source, top)
    if place is None:
        width = _headless_width(source, [row for row in top if any(row)])
        return _body(source, chain(first, lines), [""] * width, ())
    if skipped := sum(map(any, top[:place])):
        source.notes.append(
            f"Skipped {counted(skipped, 'row')} above the header on line {first[place][0]}."
        )
    return _body(source, chain(first[place + 1 :], lines), top[place], first[place][1])


def find_header(source: Source, top: list[list[str]]) -> int | None:
    """The place of the row that names the columns. Any row above it is a title."""
    asked = [name for name in (source.text, source.label) if name and not name.isdigit()]
    candidates = list(enumerate(top[:MAX_TITLE_ROWS]))
    for place, row in candidates:
        if asked and all(any(same_name(cell, name) for cell in row) for name in asked):
            return place
    roles = [_roles(row) for _, row in candidates]
    # Later rows need exact names: "my last message,wrong category" may well be data.
    for place, row in candidates:
        if _roles([cell for cell in row if " " not in cell]) > 1 and not _is_data(top, place, 2):
            return place
    for place, names in enumerate(roles):
        if names and _under_title(top, place) and not _is_data(top, place, names):
            return place
    return None


def _roles(row: list[str]) -> int:
    """How many of text, label and id the row has a usual name for."""
    return sum(
        any(rank(cell, usual) is not None for cell in row)
        for usual in (TEXT_NAMES, LABEL_NAMES, ID_NAMES)
    )


def _under_title(top: list[list[str]], place: int) -> bool:
    filled = [sum(map(bool, row)) for row in top[: place + 1]]
    narrower = all(count < filled[-1] for count in filled[:-1])
    return narrower or (filled[-1] > 1 and filled[-2] == 0 and place <= 10)


def _is_data(top: list[list[str]], place: int, names: int) -> bool:
    """Whether a row with so many usual names is more like the rows below than like a header."""
    row = top[place]
    others = [other for other in top if other != row]
    recurs = any(a and a == b for other in others for a, b in zip(row, other, strict=False))
    if names > 1:
        return recurs and any(map(any, top[:place])) and len(top[0]) == len(row) and all(top[0])
    return recurs or (not names and any(len(cell.split()) > 2 or len(cell) > 30 for cell in row))


def _headless_width(source: Source, top: list[list[str]]) -> int:
    width = max(map(len, top))
    by_number = any(name and name.isdigit() for name in (source.text, source.label))
    if width > 1 and not by_number and not _is_data(top, 0, 0):
        raise source.error(
            f"cannot tell whether the first row ({listed(top[0])}) is a header. Pass --text and "
            "--label with the columns' names if it is, or with their numbers, from 1, if not."
        )
    source.notes.append("Found no header, so the first row is data. If it is one, pass --text.")
    widths = [len(row) for row in top]
    return max(sorted(set(widths)), key=widths.count)


def _body(
    source: Source, lines: Iterator[Line], names: list[str], header: Sequence[object]
) -> Rows:
    columns = unique(names)
    width = len(columns)

    def stream() -> Iterator[Row]:
        empty = repeated = 0
        for number, cells in lines:
            # In a table of one column, an empty row is a blank text.
            if width > 1 and not _filled(cells):
                empty += 1
            elif width > 1 and cells == header:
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
                source.notes.append(f"Skipped {counted(count, noun)}.")

    padding = [""] * width
    return Rows(columns, stream())


def _filled(cells: Sequence[object]) -> bool:
    for cell in cells:  # noqa: SIM110 (a generator here would double the time to read a file)
        if shown(cell).strip():
            return True
    return False
