"""Which row of a CSV file or a sheet names the columns, if any does."""

from collections import Counter

from newkind.errors import Option
from newkind.formats.columns import ID_NAMES, LABEL_NAMES, TEXT_NAMES, rank, same_name
from newkind.formats.rows import listed
from newkind.formats.source import Source

MAX_TITLE_ROWS = 30


def find(source: Source, top: list[list[str]]) -> int | None:
    """The place of the header among the first rows. Any row above it is a title."""
    asked = [name for name in (*source.text, *source.label) if not name.isdigit()]
    candidates = list(enumerate(top[: MAX_TITLE_ROWS + 1]))
    for place, row in candidates:
        if asked and all(any(same_name(cell, name) for cell in row) for name in asked):
            return place
        if sum(any(same_name(cell, name) for cell in row) for name in source.fields) > 1:
            return place
        # Two usual names are enough, unless the row fits in with a table that is under way.
        if _roles(unspaced(row)) > 1 and not (place and all(top[0]) and _recurs(top, row)):
            return place
    for place, row in candidates:
        if _is_named(row) and _under_title(top, place) and not _recurs(top, row):
            return place
    return None


def doubtful(source: Source, top: list[list[str]]) -> int | None:
    """With no usual name in it, the first row may be a header all the same. Refuse to guess."""
    first = next((row for row in top if sum(map(bool, row)) > 1), None)
    spaced = [cell for cell in first or () if " " in cell]  # such as "Customer support message"
    by_number = any(name.isdigit() for name in (*source.text, *source.label))
    if not first or by_number or _recurs(top, first):
        return None
    if _has_sentence(first) and not _named(spaced) and not _stands_apart(top, first):
        return None
    if source.assume_header:
        return top.index(first)
    raise source.error(
        f"cannot tell whether the first row ({listed(first)}) is a header. ",
        *("Pass ", Option("text"), " and ", Option("label")),
        " with the columns' names if it is, or with their numbers, from 1, if not.",
    )


def unspaced(row: list[str]) -> list[str]:
    """`new_message` is surely a column's name, but `new message` may be a text."""
    return [cell for cell in row if " " not in cell]


def has_name(row: list[str], usual: tuple[str, ...]) -> bool:
    return any(rank(cell, usual) is not None for cell in row)


def _is_named(row: list[str]) -> bool:
    """`weather_query` ends in a usual name, but beside a sentence it is a label."""
    alphabetic = [cell for cell in row if cell.isalpha()]
    plain = _named(alphabetic) or has_name(unspaced(row), ("text label",))
    return plain or _roles(row) > 1 or (_named(row) and not _has_sentence(row))


def _named(row: list[str]) -> bool:
    return has_name(row, TEXT_NAMES + LABEL_NAMES)


def _roles(row: list[str]) -> int:
    return sum(has_name(row, usual) for usual in (TEXT_NAMES, LABEL_NAMES, ID_NAMES))


def _has_sentence(row: list[str]) -> bool:
    # Bytes, since a script with no spaces says as much in a third of the characters.
    return any(len(cell.split()) > 2 or len(cell.encode(errors="replace")) > 30 for cell in row)


def _recurs(top: list[list[str]], row: list[str]) -> bool:
    """Whether a cell comes again in its column, as a label does and a column's name does not."""
    others = (other for other in top if other != row)
    return any(a and a == b for other in others for a, b in zip(row, other, strict=False))


def _stands_apart(top: list[list[str]], row: list[str]) -> bool:
    """Whether one of its cells stands over a column of labels, each of which comes again."""
    below = zip(*(other for other in top if other != row and len(other) == len(row)), strict=True)
    counts = (Counter(cells).values() for cells in below if all(cells))
    return any(len(some) > 1 and min(some) > 1 for some in counts)


def _under_title(top: list[list[str]], place: int) -> bool:
    """Whether the rows above are narrower than this one, or set off from it by an empty row."""
    *above, width = (sum(map(bool, row)) for row in top[: place + 1])
    return all(count < width for count in above) or (width > 1 and above[-1] == 0)
