"""Labels: their type, their spelling, and when two name the same class."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeGuard

from newkind.items.cleaning import tidy

Label = str | int
Labels = list[Label]
"""An item's classes. Empty for no class, and never more than one in a plain model."""

EMPTY = ""
"""The label of a row that nobody has labelled."""


def typed(labels: Sequence[Label | None], classes: Sequence[Label]) -> list[Label | None]:
    """Labels in the type of a model's classes. A CSV file or a form cannot tell 7 from "7"."""
    if {type(label) for label in classes or labels if label not in (None, EMPTY)} != {int}:
        return [label if label is None else str(label) for label in labels]
    return [int(label) if _spells_integer(label) else label for label in labels]


def typed_name(name: Label, classes: Sequence[Label]) -> Label:
    [label] = typed([name], classes)
    return name if label is None else label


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


def _spells_integer(label: Label | None) -> TypeGuard[str]:
    return isinstance(label, str) and bool(re.fullmatch(r"0|-?[1-9][0-9]{0,18}", label.strip()))
