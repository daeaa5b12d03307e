"""What the loop asks of whatever keeps its examples."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from sqlite3 import Connection

from newkind.arrays import Floats
from newkind.encoders.encoded import Encoded
from newkind.items.checking import Label
from newkind.methods import Classifier, TrainingSet
from newkind.store.columns import Entry

Rows = Sequence[tuple[Entry, int | None]]
"""Entries, each with its class's number, or None for no class."""


class Keeper(ABC):
    """`change` is always the number of the change under way."""

    keeps_examples: bool
    relearns: bool
    """Whether it learns from its examples alone, so that one of them can be taken back."""
    undo_depth: int

    def need_examples(self, deed: str) -> None:  # noqa: B027 (most keepers have them)
        """Refuse the deed unless it relearns."""

    def check_new_classes(self, sizes: Mapping[Label, int]) -> None:  # noqa: B027
        """Refuse to start a class with too few different examples."""

    def noise(self, db: Connection, items: Encoded) -> Floats | None:
        """How much each item is like what was dismissed. None where examples show that."""
        return None

    @abstractmethod
    def add(self, db: Connection, change: int, rows: Rows) -> int:
        """Returns how many rows were learned."""

    @abstractmethod
    def merge(self, db: Connection, change: int, sources: Collection[int], target: int) -> int:
        """Returns how many examples moved."""

    @abstractmethod
    def forget(self, db: Connection, change: int, number: int) -> int:
        """Forget a class. Returns how many examples it had."""

    @abstractmethod
    def sizes(self, db: Connection) -> Mapping[int | None, int]:
        """How many examples each class has, by its number."""

    def settle(self, db: Connection, change: int) -> int:
        """Runs at the end of each change. Returns how many examples it let go."""
        return 0

    @abstractmethod
    def fit(
        self, db: Connection, training: Callable[[], TrainingSet], previous: Classifier | None
    ) -> Classifier:
        """Learn all that is kept now, and store the result. There is at least one class."""

    @abstractmethod
    def load(self, db: Connection) -> Classifier:
        """What `fit` last gave. There is at least one class."""


def distinct(rows: Rows) -> Rows:
    return list({(entry.digest, number): (entry, number) for entry, number in rows}.values())
