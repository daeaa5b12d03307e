"""Labels: their type, their spelling, and when two name the same class."""

import re
from collections.abc import Iterable, Sequence

from newkind.items.cleaning import tidy

Label = str | int
Labels = list[Label]
"""An item's classes. Empty for no class, and never more than one in a plain model."""
Labelling = Label | Labels | None
"""As a file or a request gives them."""

EMPTY = ""
"""The label of a row that nobody has labelled."""


def each(labels: Labelling) -> Labels:
    return labels if isinstance(labels, list) else [] if labels is None else [labels]


def typed(labels: Sequence[Labelling], classes: Sequence[Label]) -> list[Labelling]:
    """Labels in the type of a model's classes. A CSV file or a form cannot tell 7 from "7"."""
    named = classes or [one for some in labels for one in each(some) if one != EMPTY]
    convert = _as_integer if set(map(type, named)) == {int} else str
    return [
        list(map(convert, one)) if isinstance(one, list) else None if one is None else convert(one)
        for one in labels
    ]


def typed_name(name: Label, classes: Sequence[Label]) -> Label:
    return each(typed([name], classes)[0])[0]


def styled_like(name: str, classes: Iterable[Label]) -> str:
    """A suggested name with underscores for spaces, where that is how the classes are named."""
    names = [str(label) for label in classes]
    joined = sum("_" in one and " " not in one for one in names)
    return name.replace(" ", "_") if joined > sum(" " in one for one in names) else name


def folded(label: Label) -> str:
    """Equal for labels that name the same class."""
    return tidy(str(label)).casefold()


def spoken(label: str) -> str:
    """A label as words: "LostCard" and "lost_card" give "lost card"."""
    return tidy(re.sub(r"(?<=[a-z])(?=[A-Z])|[_./-]", " ", label)).lower() or label


def _as_integer(label: Label) -> Label:
    return int(label) if re.fullmatch(r"0|-?[1-9][0-9]{0,18}", str(label).strip()) else label
