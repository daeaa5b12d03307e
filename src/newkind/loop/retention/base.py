"""All that differs between modes. What a mode cannot do, it refuses with its reason."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from newkind.arrays import Arrays, Floats
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError, Message
from newkind.items import Item
from newkind.items.labels import Label
from newkind.loop.encoding import Encoders, files_to_keep
from newkind.methods import Classifier, HeldOut, Method, TrainingSet
from newkind.store import Transaction
from newkind.store.arrays import Part
from newkind.store.checkpoint import Checkpoint
from newkind.store.entries import Entry
from newkind.store.examples import Rows

Likeness = Callable[[Encoded], Floats]


@dataclass
class Delta:
    """What a change teaches, for the modes whose examples do not show it."""

    learned: list[tuple[Entry, int | None]] = field(default_factory=list)
    moved: dict[int, int | None] = field(default_factory=dict)
    """The classes that it merges, each with its target, or forgets."""

    def __bool__(self) -> bool:
        return bool(self.learned or self.moved)

    def classes_after(self, before: Iterable[int | None]) -> set[int | None]:
        alive = {*before, *(number for _, number in self.learned), *self.moved.values()}
        return alive - self.moved.keys()


@dataclass(frozen=True)
class Problem:
    """All that a fit needs. It holds no transaction."""

    checkpoint: Checkpoint
    """After the edit, with the arrays of the last fit."""
    training: TrainingSet
    delta: Delta
    previous: Classifier | None
    inputs: Arrays | None
    """What `Retention.inputs` read."""


@dataclass(frozen=True)
class Fit:
    classifier: Classifier | None
    arrays: Mapping[Part, Arrays] = field(default_factory=dict)
    """The parts to replace."""
    surplus: Sequence[int] = ()
    """The examples that do not fit in the memory."""


class Retention(ABC):
    """The defaults suit a mode that cannot go back to its examples."""

    keeps_examples = False
    relearns = False
    """Whether it learns from its examples alone, so that one of them can be taken back."""
    keeps_checks = True
    multi_label = False
    undo_depth: int
    reason: Message
    """Why it cannot do all that the default does."""

    def __init__(self, name: str, method: type[Method], encoders: Encoders) -> None:
        self.name, self.method, self.encoders = name, method, encoders

    def refusal(self, deed: str) -> InputError:
        return InputError(f"cannot {deed}: ", self.reason)

    def require_relearning(self, deed: str) -> None:
        if not self.relearns:
            raise self.refusal(deed)

    def require_examples(self, deed: str) -> None:
        if not self.keeps_examples:
            raise self.refusal(deed)

    def require_checks(self, deed: str = "keep checks") -> None:
        if not self.keeps_checks:
            raise self.refusal(deed)

    def require_undo(self) -> None:
        if not self.undo_depth:
            raise self.refusal("undo")

    def encoder_for(self, items: Sequence[Item], stored: Identity | None) -> Identity:
        return self.encoders.identity_for(items, stored, self.method, self.name)

    def files(self, items: Sequence[Item]) -> Sequence[bytes | None]:
        """For each item that is to be learned, the picture's file to keep."""
        return files_to_keep(items) if self.keeps_examples else [None] * len(items)

    def known_sample(self, most: int) -> int:
        """How many of the items that were given a class the pool keeps."""
        return most if self.relearns else 0

    def learned_already(
        self, tx: Transaction, digests: Iterable[int]
    ) -> list[tuple[int, int | None]]:
        """(digest, class) of those that need not be learned again."""
        return []

    def check_new_classes(self, sizes: Mapping[Label, int]) -> None:  # noqa: B027 (any will do)
        """Refuse to start a class with too few different examples."""

    def hold_out_all(self, classifier: Classifier, training: TrainingSet) -> HeldOut:
        raise self.refusal("estimate without items to test on")

    def dismissed(self, tx: Transaction, checkpoint: Checkpoint) -> Likeness | None:
        """Tells how much items are like what was dismissed. None where examples show that."""
        return None

    def inputs(self, tx: Transaction, *, undoing: bool = False) -> Arrays | None:
        """What a fit needs from the store, besides the checkpoint and the examples."""
        return None

    @abstractmethod
    def add(self, tx: Transaction, change: int, rows: Rows) -> int:
        """Returns how many rows are to be learned."""

    @abstractmethod
    def move(
        self, tx: Transaction, change: int, sources: Collection[int], target: int | None
    ) -> int:
        """Merge classes into `target` or, for None, forget them. Returns how many examples."""

    @abstractmethod
    def sizes(self, tx: Transaction) -> Mapping[int | None, int]:
        """How many examples each class has, by its number."""

    @abstractmethod
    def fit(self, problem: Problem) -> Fit: ...

    @abstractmethod
    def load(self, checkpoint: Checkpoint) -> Classifier:
        """What `fit` last gave. There is at least one class."""


def distinct(rows: Rows) -> Rows:
    return list({(entry.digest, number): (entry, number) for entry, number in rows}.values())
