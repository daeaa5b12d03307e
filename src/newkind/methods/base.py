"""What every method offers. A method sees arrays, and knows classes only by number."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar, Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Arrays, Flags, Floats, Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.methods.calibration import Calibration

NO_CLASS = -1


def truths_of(class_indices: Ints, classes: int) -> Flags:
    """(rows, classes). A row of no class has no flag."""
    return np.asarray(class_indices[:, None] == np.arange(classes))


def one_hot(class_indices: Ints, classes: int) -> csr_array:
    """The same as numbers, for more rows than would fit otherwise."""
    rows = np.flatnonzero(class_indices != NO_CLASS)
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, class_indices[rows])), shape=(len(class_indices), classes))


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
class Rows:
    """Some of them, no sooner fetched."""

    items: LazyItems
    rows: Ints

    def __getitem__(self, rows: Ints | slice) -> Encoded:
        return self.items[self.rows[rows]]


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
    multi_label: bool = False
    """Whether rows of equal digests are one item, to which all their classes apply."""
    unions: csr_array | None = None
    """See `by_item`."""

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def targets(self) -> csr_array:
        """(examples, classes): 1 where a class applies."""
        return (
            one_hot(self.class_indices, len(self.classes)) if self.unions is None else self.unions
        )

    def by_item(self) -> Self:
        """With several labels, one row an item: under its lowest number and its rarest class."""
        if not self.multi_label or self.digests is None or self.unions is not None:
            return self
        digests, owners = np.unique(self.digests, return_inverse=True)
        rarity = np.append(self.sizes, len(self) + 1)[self.class_indices]
        order = np.lexsort([rarity, owners])
        starts = np.searchsorted(owners[order], np.arange(len(digests)))
        return replace(
            self,
            items=Rows(self.items, order[starts]),
            numbers=np.minimum.reduceat(self.numbers[order], starts),
            class_indices=self.class_indices[order[starts]],
            digests=digests,
            unions=(one_hot(owners, len(digests)).T @ self.targets).sign().tocsr(),
        )

    def likeliest(self, scores: Floats, count: int) -> Ints:
        """The rows of so many examples, from the classes that score highest."""
        # Examples of no class have no score, so a bounded number of them comes first.
        ranks = np.append(-scores, np.inf)[self.class_indices]
        ranks[np.flatnonzero(self.class_indices == NO_CLASS)[: count // 4]] = -np.inf
        return np.sort(np.argsort(ranks, kind="stable")[:count])

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.targets.indices, minlength=len(self.classes))


@dataclass(frozen=True)
class HeldOut:
    """Examples, each scored as if it had not been learned."""

    numbers: Annotated[Ints, Key("numbers")]
    class_indices: Annotated[Ints, Key("columns")]
    """With several labels, only one of each example's classes."""
    scores: Annotated[Floats, Key("scores")]
    """(examples, classes)."""
    unions: Annotated[Flags | None, Key("unions")] = None
    """With several labels, all of them."""

    @property
    def truths(self) -> Flags:
        """(examples, classes): which apply."""
        if self.unions is None:
            return truths_of(self.class_indices, self.scores.shape[1])
        return self.unions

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
