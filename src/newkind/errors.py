"""The errors that a user can act on. Each message is one line: the cause, then the remedy.

A message keeps apart whatever the ways in word differently: an option, a step of the loop, a file.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Self


@dataclass(frozen=True)
class Option:
    """An option by its Python name, perhaps with a value."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"{self.name}=" + ("" if self.value is None else repr(self.value))


@dataclass(frozen=True)
class Step:
    """A call of `Model` that the user could make, perhaps with an option."""

    name: str
    option: Option | None = None

    def __str__(self) -> str:
        return f"{self.name}({self.option or ''})"


@dataclass(frozen=True)
class ForPython:
    """Advice that only a caller in Python can follow."""

    text: str

    def __str__(self) -> str:
        return self.text


Term = Option | Step | ForPython | PurePath
Wording = Callable[[Term], str]


class Message(str):
    """Text in Python's terms, which keeps its parts so that another way in can word it anew."""

    parts: tuple[str | Term, ...]

    def __new__(cls, *parts: "str | Term") -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message


def worded(message: object, wording: Wording) -> str:
    """A message, a note or an error, with its terms as `wording` gives them."""
    if isinstance(message, NewkindError):
        message = message.message
    if not isinstance(message, Message):
        return str(message)
    return "".join(
        worded(part, wording) if isinstance(part, str) else wording(part) for part in message.parts
    )


class NewkindError(Exception):
    """Base of every error that newkind raises on purpose."""

    def __init__(self, *parts: str | Term) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.message.parts


class InputError(NewkindError, ValueError):
    """The items, labels, options or data file are not usable."""


class NotFoundError(InputError):
    """A class, example or proposal that the call names is not in the model."""


class ManyClassesError(InputError):
    """The labels would make so many tiny classes that they are most likely the wrong column."""


class OutdatedError(InputError):
    """The model has changed since the caller last looked."""


class ModelFileError(NewkindError):
    """The model file cannot be opened, read or written."""


class EncoderError(NewkindError):
    """The encoder cannot be had, or is not the one that the model learned with."""
