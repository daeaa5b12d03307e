"""What every method offers. A method sees arrays, and knows classes only by number."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar, Protocol, Self

import numpy as np

from newkind.arrays import Arrays, Flags, Floats, Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.methods.calibration import Calibration

NO_CLASS = -1


class Method:
    """What a method asks of the rest of the loop. The defaults are the default method's."""

    reads: ClassVar[tuple[str, ...]] = ("text", "picture")
    picture_encoder: ClassVar[str | None] = None
    """In place of the usual one, when the user names none."""
    grouping: ClassVar[str] = "ward"
    naming: ClassVar[str] = "meaning"


class LazyItems(Protocol):
    """Items that may be slow to fetch, so that whoever needs few takes only those."""

    def __getitem__(self, rows: Ints | slice) -> Encoded: ...


@dataclass(frozen=True)
class Names:
    """The names and descriptions of classes, each of which counts as one more example."""

    items: Encoded
    class_indices: Ints


@dataclass(frozen=True)
class TrainingSet:
    """All that a model holds to learn from, shuffled: in the order of digests, then of classes."""

    items: LazyItems
    numbers: Ints
    """(examples,). A number is never reused, and its example never changes."""
    class_indices: Ints
    """(examples,): each example's place in `classes`, or NO_CLASS."""
    classes: Ints
    """(classes,): each class's lasting number. A described class needs no example."""
    names: Callable[[], Names | None] = lambda: None
    """Encodes the classes' names, where they are texts."""
    digests: Ints | None = None
    """(examples,). Equal for equal items, which shows that an example was only relabelled."""
    described: Flags | None = None
    """(classes,): those whose names count in a model of any size."""

    def __len__(self) -> int:
        return len(self.numbers)

    def likeliest(self, scores: Floats, count: int) -> Ints:
        """The rows of so many examples, from the classes that score highest."""
        # Examples of no class have no score, so a bounded number of them comes first.
        ranks = np.append(-scores, np.inf)[self.class_indices]
        ranks[np.flatnonzero(self.class_indices == NO_CLASS)[: count // 4]] = -np.inf
        return np.sort(np.argsort(ranks, kind="stable")[:count])

    @property
    def sizes(self) -> Ints:
        return np.bincount(
            self.class_indices[self.class_indices != NO_CLASS], minlength=len(self.classes)
        )


@dataclass(frozen=True)
class HeldOut:
    """Examples, each scored as if it had not been learned."""

    numbers: Annotated[Ints, Key("numbers")]
    class_indices: Annotated[Ints, Key("columns")]
    scores: Annotated[Floats, Key("scores")]
    """(examples, classes)."""

    @classmethod
    def empty(cls, classes: int) -> Self:
        nobody = np.zeros(0, np.int64)
        return cls(nobody, nobody, np.zeros((0, classes), np.float32))


class Classifier(Protocol):
    """What a method has learned. It never changes, so threads can share it."""

    @property
    def classes(self) -> Ints:
        """The class number of each column of scores."""

    @property
    def calibration(self) -> Calibration: ...

    @property
    def held_out(self) -> HeldOut:
        """A sample of the examples, for quick estimates."""

    @property
    def known_scores(self) -> Floats:
        """Top scores to expect of new items of known classes. Empty if it cannot tell."""

    def scores(self, items: Encoded) -> Floats:
        """(items, classes). Higher is likelier; an item unlike any example scores low in all."""


class Refitting(Method, ABC):
    """A `Classifier` that learns from examples that are kept. It is a dataclass of arrays."""

    @classmethod
    @abstractmethod
    def learn(
        cls, training: TrainingSet, previous: Self | None = None, recipe: Arrays | None = None
    ) -> Classifier:
        """Learn the whole training set, reusing what still holds of `previous`.

        With the `recipe` of a classifier of this same training set, it gives that very classifier.
        """

    @abstractmethod
    def recipe(self) -> Arrays:
        """What this classifier owes to the order of learning. It holds no vector or text."""

    @abstractmethod
    def hold_out_all(self, training: TrainingSet) -> HeldOut:
        """All the examples of the training set that it learned."""
