"""Which columns hold the texts, and which the labels."""

import re
from collections.abc import Iterable, Sequence

from newkind.errors import Option, Step
from newkind.formats.rows import Rows, listed, shown
from newkind.formats.source import Source
from newkind.items.records import field_name

# Usual names, in ranks. The best rank wins; two columns of that rank are ambiguous.
TEXT_NAMES = (
    "text",
    "utterance sentence query question message body content description example phrase input"
    " comment review tweet document prompt texte texto testo tekst",
    "subject title summary headline ticket",
)
BODY_NAMES = TEXT_NAMES[:2]
SUBJECT_NAMES = ("subject title", "summary headline")
LABEL_NAMES = (
    "label",
    "intent class",
    "category topic target classification kategorie catégorie categoria categoría etiqueta",
    "tag type queue department sentiment",
)
ID_NAMES = ("id index key number no date time timestamp",)
MARKED, UNMARKED = {"1", "1.0", "true"}, {"0", "0.0", "false", ""}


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


def text_columns(source: Source, rows: Rows) -> dict[str, str]:
    """The column of each field, by the field's name."""
    if source.text:
        return {column: column for column in _resolved(source, rows, source.text)}
    taken = _resolved(source, rows, source.label)
    free = [column for column in rows.columns if column not in taken]
    if len(rows.columns) == 1 and not taken:
        return of_fields(source.fields, free) or {free[0]: free[0]}
    if found := of_fields(source.fields, free):
        return found
    named = best_named(free, TEXT_NAMES) or _like_texts(_cells(rows, free, LABEL_NAMES))
    text = only(source, rows, named, "text")
    subjects = [c for c in best_named(free, SUBJECT_NAMES) if _like_subjects(rows, c)]
    bodies = best_named(free, BODY_NAMES)
    both = subjects + bodies if len(subjects) == len(bodies) == 1 else [text]
    return {column: column for column in both}


def of_fields(fields: Sequence[str], free: Sequence[str]) -> dict[str, str]:
    """A `Title` can stand for a model's `subject`. No field counts if the texts are elsewhere."""
    by_name = {field_name(column): column for column in free}
    found = {name: by_name[field_name(name)] for name in fields if field_name(name) in by_name}
    spare = [column for column in free if column not in found.values()]
    for role in (SUBJECT_NAMES, BODY_NAMES):
        wanted, offered = best_named(fields, role), best_named(spare, role)
        # A lone `text` is a whole message, and not a record that lacks its subject.
        if len(wanted) == 1 and offered and (found or not same_name(offered[0], "text")):
            found.setdefault(wanted[0], offered[0])
    if best_named(spare, TEXT_NAMES) and not best_named(list(found), TEXT_NAMES):
        return {}
    return {name: found[name] for name in fields if name in found}


def label_columns(source: Source, rows: Rows, texts: list[str]) -> list[str]:
    if set(rows.columns) <= set(texts):
        raise source.error(
            "has texts but no labels. Add a label column, or use ", Step("discover"), "."
        )
    if named := _resolved(source, rows, source.label):
        if both := [column for column in named if column in texts]:
            raise source.error(
                Option("text"),
                " and ",
                Option("label"),
                f" both name {both[0]!r}. Name two columns.",
            )
        # Jira repeats a column for each label.
        given = "|".join(map(re.escape, source.label))
        again = re.compile(rf"({given}) \(\d+\)", re.IGNORECASE)
        return named + [c for c in rows.columns if again.fullmatch(c) and c not in named + texts]
    free = [column for column in rows.columns if column not in texts]
    if found := best_named(free, LABEL_NAMES):
        return [only(source, rows, found, "label")]
    cells = _cells(rows, free, TEXT_NAMES)
    marks = [column for column in cells if are_marks(cells[column])]
    found = _like_labels(cells)
    if len(marks) > 1 and set(found) <= set(marks):
        return marks
    return [only(source, rows, found, "label")]


def are_marks(cells: Iterable[str]) -> bool:
    return {cell.strip().casefold() for cell in cells} <= MARKED | UNMARKED


def _resolved(source: Source, rows: Rows, names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(resolve(source, rows.columns, name) for name in names))


def _like_subjects(rows: Rows, column: str) -> bool:
    """A `subject` may also be a label, and a `title` a form of address: a word that repeats."""
    cells = _cells(rows, [column], ()).get(column, [])
    is_varied = len(set(cells)) > len(cells) / 2 or any(" " in cell for cell in cells)
    return is_varied and _worded(cells)


def _terms(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def best_named(columns: Sequence[str], usual: tuple[str, ...]) -> list[str]:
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
