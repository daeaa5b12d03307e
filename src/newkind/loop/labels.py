"""Match the labels that a caller writes to a model's classes."""

import difflib
from collections.abc import Iterable
from typing import Any

from newkind.errors import InputError, NotFoundError
from newkind.items.checking import as_label
from newkind.items.labels import EMPTY, Label, folded


def find_class(labels: dict[int, Label], name: Label) -> int:
    numbers = {folded(label): number for number, label in labels.items()}
    if (number := numbers.get(folded(name))) is None:
        close = difflib.get_close_matches(folded(name), numbers, n=1)
        hint = f"; did you mean {labels[numbers[close[0]]]!r}?" if close else ""
        raise NotFoundError(f"there is no class {name!r}{hint}")
    return number


def class_name(name: Any) -> Label:
    if (label := as_label(name)) == EMPTY:
        raise InputError("a class's name cannot be empty")
    return label


def check_one_type(labels: Iterable[Label]) -> None:
    samples = {type(label): label for label in labels}
    if len(samples) > 1:
        raise InputError(
            "a model's labels are all strings or all integers, "
            f"but it would have both {samples[str]!r} and {samples[int]!r}"
        )
