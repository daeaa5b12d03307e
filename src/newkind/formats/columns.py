"""Which column holds the texts, and which the labels."""

import re

from newkind.errors import Option, Step
from newkind.formats.rows import Rows, listed, shown
from newkind.formats.source import Source

# Usual names, in ranks. The best rank wins; two columns of that rank are ambiguous.
TEXT_NAMES = (
    "text",
    "utterance sentence query question message body content description example phrase input"
    " comment review tweet document prompt texte texto testo tekst",
    "subject title summary headline ticket",
)
LABEL_NAMES = (
    "label",
    "intent class",
    "category topic target classification kategorie catégorie categoria categoría etiqueta",
    "tag type queue department sentiment",
)
ID_NAMES = ("id index key number no date time timestamp",)


def rank(name: str, usual: tuple[str, ...]) -> int | None:
    """Where a name stands among the usual ones: `Text` and `texts` first, `ticket_text` after."""
    terms = _terms(name) if len(name) <= 40 else []
    if len(terms) > 1 and terms[-1] == "name":
        terms.pop()
    if not 0 < len(terms) <= 3:
        return None
    forms = {terms[-1], terms[-1].removesuffix("s")}
    for place, names in enumerate(usual):
        if not forms.isdisjoint(names.split()):
            return place if len(terms) == 1 else len(usual) + place
    return None


def same_name(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def resolve(source: Source, columns: list[str], name: str) -> str:
    """The column that a user means by a name in any letter case, or by a number from 1."""
    if name in columns:
        return name
    matches = [column for column in columns if same_name(column, name)]
    if len(matches) == 1:
        return matches[0]
    if name in (numbers := [str(place + 1) for place in range(len(columns))]):
        return columns[numbers.index(name)]
    raise source.error(f"has no column {name!r}. Its columns are {listed(columns)}.")


def text_column(source: Source, rows: Rows) -> str:
    if source.text is not None:
        return resolve(source, rows.columns, source.text)
    taken = source.label and resolve(source, rows.columns, source.label)
    free = [column for column in rows.columns if column != taken]
    if len(rows.columns) == 1 and not taken:
        return free[0]
    found = best_named(free, TEXT_NAMES) or _like_texts(_cells(rows, free, LABEL_NAMES))
    return only(source, rows, found, "text")


def label_column(source: Source, rows: Rows, text: str) -> str:
    if len(rows.columns) == 1:
        raise source.error(
            "has texts but no labels. Add a label column, or use ", Step("discover"), "."
        )
    if source.label is not None:
        if (label := resolve(source, rows.columns, source.label)) == text:
            raise source.error(
                Option("text"), " and ", Option("label"), f" both name {text!r}. Name two columns."
            )
        return label
    free = [column for column in rows.columns if column != text]
    found = best_named(free, LABEL_NAMES) or _like_labels(_cells(rows, free, TEXT_NAMES))
    return only(source, rows, found, "label")


def _terms(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def best_named(columns: list[str], usual: tuple[str, ...]) -> list[str]:
    # "text (2)" is the second column called "text", and as good a candidate as the first.
    ranks = {column: rank(re.sub(r" \(\d+\)$", "", column), usual) for column in columns}
    best = min((place for place in ranks.values() if place is not None), default=-1)
    return [column for column in columns if ranks[column] == best]


def _cells(rows: Rows, columns: list[str], other: tuple[str, ...]) -> dict[str, list[str]]:
    """The first filled cells of each column whose name does not give it another role."""
    sample = rows.sample()
    cells = {
        column: [cell for row in sample if (cell := shown(row.get(column)).strip())]
        for column in columns
        if rank(column, other + ID_NAMES) is None
    }
    return {column: filled for column, filled in cells.items() if filled}


def _like_texts(cells: dict[str, list[str]]) -> list[str]:
    """Texts have letters, mostly have spaces and seldom repeat. The signs must agree."""
    worded = [column for column in cells if _worded(cells[column])]
    spaced = [c for c in worded if sum(" " in cell for cell in cells[c]) > len(cells[c]) / 2]
    varied = [c for c in worded if len(set(cells[c])) > 0.8 * len(cells[c])]
    return [column for column in spaced or worded if column in (varied or worded)]


def _like_labels(cells: dict[str, list[str]]) -> list[str]:
    """Labels vary and repeat, except in a file of a few rows, where being words has to do."""
    return [
        column
        for column, filled in cells.items()
        if 1 < len(set(filled)) <= 0.8 * len(filled) or (len(filled) <= 20 and _worded(filled))
    ]


def _worded(cells: list[str]) -> bool:
    return any(character.isalpha() for cell in cells for character in cell)


def only(source: Source, rows: Rows, found: list[str], role: str) -> str:
    if len(found) != 1:
        unlabelled = ", or use ", Step("discover"), " if there are none."
        raise source.error(
            f"cannot tell which column has the {role}s, among {listed(rows.columns)}. ",
            *("Pass ", Option(role), " with its name or number"),
            *(unlabelled if role == "label" else (".",)),
        )
    return found[0]
