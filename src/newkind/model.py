"""The loop: learn, predict or say unknown, collect, discover, accept, and learn again."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from newkind import encoders, methods
from newkind.errors import InputError
from newkind.evaluation.metrics import Evaluation
from newkind.items import checking
from newkind.items.checking import Id, Label
from newkind.loop import (
    answering,
    editing,
    learning,
    mapping,
    proposing,
    rebuilding,
    review,
    showing,
    understanding,
)
from newkind.loop.core import Core
from newkind.loop.labels import find_class
from newkind.loop.latest import Latest
from newkind.loop.pool import Pool
from newkind.loop.replica import Replica
from newkind.loop.retention import Mode
from newkind.loop.workers import Workers
from newkind.results import Change, Example, Explanation, Prediction, Proposal
from newkind.store import classes, examples, history

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

PathLike = str | os.PathLike[str]
Given: TypeAlias = "str | Path | bytes | Image | NDArray[Any]"
"""An item. A str is always a text, and any of the others is a picture."""
Reference: TypeAlias = "Given | int"


class Model:
    """A classifier for an open world, kept in one file or, without a path, in memory.

    A change is in the file when its call returns, or the call raises and the file is as it was.
    Threads may share a model, and processes may share its file.

    Args:
        path: The file to open, or to start.
        encoder: A Hub name, a folder, "filters" or a function. By default the first items decide.
        method: How classes are learned: "kernel" (the default), "opencml" or "negotiated".
        settings: The method's own, by name, such as {"epochs": 20, "seed": 1}.
        memory: The most examples to keep. By default, all are kept.
        keep_examples: False keeps only summed statistics of what is learned.
        device: A PyTorch device, such as "cuda", to encode and train on. It is not stored.
        create: False makes a missing file an error.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        encoder: encoders.Choice | None = None,
        method: str | None = None,
        settings: Mapping[str, Any] | None = None,
        memory: int | None = None,
        keep_examples: bool | None = None,
        device: str | None = None,
        create: bool = True,
    ) -> None:
        mode = Mode(method, memory, keep_examples, settings)
        file = None if path is None else Path(path)
        self._core = Core(file, encoder, mode, device=device, create=create)
        self._latest = Latest(self._core)
        self.pool = Pool(self._core)
        self.proposals = review.Proposals(self._core)

    # The loop

    def learn(
        self,
        items: Iterable[Given],
        labels: Iterable[Label | None],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
        workers: Workers | None = None,
    ) -> Change:
        """Add examples, of old classes or new. A label of None means "none of the classes".

        `workers` do the encoding elsewhere; `newkind.cluster.learn` supplies them.
        """
        checked = checking.as_items(items)
        return learning.learn(
            self._core,
            checked,
            checking.as_labels(labels, len(checked)),
            checking.as_ids(ids, len(checked)),
            checking.as_times(times, len(checked)),
            workers,
        )

    def predict(self, items: Iterable[Given]) -> list[Prediction]:
        """One prediction for each item, in order. Changes nothing."""
        return answering.answer(self._core, checking.as_items(items), self._latest()).predictions

    def collect(
        self,
        items: Iterable[Given],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
    ) -> list[Prediction]:
        """Predict, and add the items to the pool. Never changes later answers."""
        answers = self.answer(items, ids=ids, times=times)
        self.pool.add(answers)
        return answers.predictions

    def answer(
        self,
        items: Iterable[Given],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
    ) -> answering.Answers:
        """The half of `collect` that never waits for a writer. `pool.add` is the other half."""
        checked = checking.as_items(items)
        details = zip(
            checking.as_ids(ids, len(checked)), checking.as_times(times, len(checked)), strict=True
        )
        return answering.answer(self._core, checked, self._latest(), list(details))

    def discover(
        self, *, granularity: float = 1, grouping: str | None = None, naming: str | None = None
    ) -> list[Proposal]:
        """Group the pool into proposals, largest first, in place of any earlier ones.

        A granularity of 2 looks for twice as many groups, and 0.5 for half as many. `grouping`
        is "ward" or "birch", and `naming` "meaning" or "singlerank"; the method chooses by default.
        """
        from newkind.loop.discovering import discover  # scikit-learn is slow to import

        usual = self._core.mode.learner
        return discover(self._core, granularity, grouping or usual.grouping, naming or usual.naming)

    def propose(
        self,
        pooled: Iterable[int],
        name: Label,
        *,
        keywords: Iterable[str] = (),
        nearest: Label | None = None,
    ) -> Proposal:
        """Make a proposal of the pooled items with these numbers. They leave any other."""
        return proposing.propose(self._core, pooled, name, keywords, nearest)

    def accept(
        self,
        proposal: int | Iterable[int],
        name: Label | None = None,
        *,
        without: Iterable[int] = (),
    ) -> Change:
        """Learn one proposal or several, under `name` or else each under its suggested name.

        An existing name adds to that class. Members numbered in `without` stay in the pool.
        """
        return review.accept(self._core, proposal, name, without)

    def dismiss(self, proposal: int | Iterable[int]) -> Change:
        """Learn the items as none of the classes, so that their like is not proposed again."""
        return review.dismiss(self._core, proposal)

    # What it holds

    @property
    def classes(self) -> list[Label]:
        """The labels, sorted."""
        return list(self._latest().classes)

    @property
    def sizes(self) -> dict[Label, int]:
        """The number of examples of each class."""
        with self._core.database.read() as db:
            sizes = self._core.keeper.sizes(db)
            return {label: sizes[number] for number, label in classes.labels(db).items()}

    @property
    def encoder(self) -> str | None:
        """The encoder's name, or None until it has been chosen."""
        identity = self._core.now().encoder
        return identity.name if identity else None

    @property
    def kind(self) -> checking.Kind | None:
        """Whether it is for texts or pictures, or None until that has been settled."""
        identity = self._latest().encoder
        return identity.kind if identity else None

    @property
    def method(self) -> str:
        return self._core.mode.method or methods.DEFAULT

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self._core.mode.settings or {})

    @property
    def relearns(self) -> bool:
        """Whether it learns from kept examples alone, so that it can take one back or estimate."""
        return self._core.keeper.relearns

    @property
    def memory(self) -> int | None:
        return self._core.mode.memory

    @property
    def keep_examples(self) -> bool:
        return self._core.keeper.keeps_examples

    @property
    def revision(self) -> str | None:
        """Differs after every change and undo, so it can key a cache."""
        return self._latest().revision

    @property
    def threshold(self) -> float:
        """The score below which an item is unknown."""
        return self._core.now().threshold

    @property
    def reject_share(self) -> float | None:
        return self._core.now().reject_share

    def examples(
        self,
        label: Label | None = None,
        *,
        search: str = "",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Example]:
        """The examples of one class, or all, that contain `search`. Oldest first."""
        with self._core.database.read() as db:
            only = None if label is None else [find_class(classes.labels(db), label)]
            return examples.select(db, classes=only, search=search, limit=limit, offset=offset)

    def thumbnail(self, number: int, *, pooled: bool = False) -> bytes:
        """A small JPEG of the example, or the pooled item, that has this number."""
        return showing.thumbnail(self._core, "pool" if pooled else "examples", number)

    def history(self) -> list[Change]:
        """Every change, oldest first."""
        with self._core.database.read() as db:
            return history.changes(db)

    # Changing one's mind

    def rename(self, old: Label, new: Label) -> Change:
        return editing.rename(self._core, old, new)

    def merge(self, names: Iterable[Label], into: Label) -> Change:
        """Join classes, as if they had never been learned apart. `into` may be a new name."""
        return editing.merge(self._core, checking.as_keys(names, "name"), into)

    def relabel(self, examples: Iterable[Reference], label: Label | None) -> Change:
        """Give examples, or their numbers, another label. None means no class."""
        return editing.relabel(self._core, checking.as_references(examples, "example"), label)

    def forget(
        self,
        name: Label | None = None,
        *,
        examples: Iterable[Reference] = (),
        pooled: Iterable[Reference] = (),
        ids: Iterable[Id] = (),
        erase: bool = False,
    ) -> Change:
        """Forget a class, examples or pooled items (or their numbers), or all that has these ids.

        The model then answers as if it had never learned them. `erase` also wipes them, and all
        that was forgotten before, from the file; no change up to this one can then be undone.
        """
        return editing.forget(
            self._core,
            name,
            {
                "examples": checking.as_references(examples, "example"),
                "pool": checking.as_references(pooled, "item"),
            },
            checking.as_keys(ids, "id"),
            erase=erase,
        )

    def set_reject_share(self, share: float | None) -> Change:
        """Move the threshold to reject this share of known items. None lets the model choose."""
        return editing.set_reject_share(self._core, share)

    def rebuild(self, encoder: encoders.Choice) -> Change:
        """Learn everything again on another encoder. Earlier changes can then not be undone."""
        return rebuilding.rebuild(self._core, encoder)

    def undo(self, change: int | None = None) -> Change:
        """Take back the last change that still stands; given a number, only if it is that one."""
        return editing.undo(self._core, change)

    # Understanding

    def explain(self, item: Given) -> Explanation:
        return understanding.explain(self._core, checking.as_items([item])[0])

    def evaluate(
        self, items: Iterable[Given] | None = None, labels: Iterable[Label | None] | None = None
    ) -> Evaluation:
        """Score the model on these items; labels that it lacks count as unknown.

        With no items, estimate from its own examples, each answered as if it had not been learned.
        """
        if items is None and labels is None:
            return understanding.estimate(self._core)
        if items is None or labels is None:
            raise InputError("give both items and labels, or neither")
        checked = checking.as_items(items)
        return understanding.test(self._core, checked, checking.as_labels(labels, len(checked)))

    def map(self) -> list[mapping.Island]:
        """The classes, the proposals and the latest other unknowns, placed on a plane."""
        return mapping.draw(self._core)

    # The file

    def export(self, target: PathLike, *, none: str | None = None) -> int:
        """Write the examples in the format of the target's suffix. Returns how many."""
        return showing.export(self._core, target, none)

    def backup(self, target: PathLike) -> None:
        """Copy the model to a new file, safely while others use it."""
        self._core.database.back_up(Path(target))

    def replica(self, *, device: str | None = None) -> Replica:
        """The model as it answers now, to be pickled for other processes. It holds no item."""
        return Replica.of(self._core, device)

    def close(self) -> None:
        self._core.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        path = self._core.database.path
        return f"Model({str(path)!r})" if path else "Model()"
