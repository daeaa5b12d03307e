"""The loop: learn, predict or say unknown, collect, discover, accept, and learn again."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from newkind import encoders
from newkind.errors import InputError
from newkind.evaluation.metrics import Evaluation
from newkind.items import Id, Kind, checking
from newkind.items.labels import Label
from newkind.loop import (
    edit,
    evaluate,
    explain,
    export,
    forget,
    learn,
    policy,
    predict,
    proposals,
    rebuild,
    undo,
)
from newkind.loop.checks import Checks
from newkind.loop.describe import describe
from newkind.loop.encoding import Workers
from newkind.loop.labels import find_class
from newkind.loop.map import draw
from newkind.loop.pool import Pool
from newkind.loop.predict import Predicted
from newkind.loop.replica import Replica
from newkind.loop.retention import Mode
from newkind.loop.state import State
from newkind.loop.status import Status, status
from newkind.results import Change, Example, Explanation, Island, Prediction, Promise, Proposal
from newkind.store import Transaction, classes, examples, history, settings
from newkind.store.items import field_names

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

__all__ = ["Model", "Predicted", "Replica", "Workers"]

Result = TypeVar("Result")
PathLike = str | os.PathLike[str]
Given: TypeAlias = "str | Mapping[str, Any] | Path | bytes | Image | NDArray[Any]"
"""An item. A str is always a text, a mapping is a record, and any of the others is a picture."""
Labelling = Label | Iterable[Label] | None
"""A label, a list of them for a model of several labels, or None for no class."""
Reference: TypeAlias = "Given | int"

_trials: ContextVar[Mapping[State, State]] = ContextVar("trials", default=MappingProxyType({}))


class Model:
    """A classifier for an open world, kept in one file or, without a path, in memory.

    A change is in the file when its call returns, or the call raises and the file is as it was.
    Threads may share a model, and processes may share its file.

    In the examples below, `shop` has learned and collected the sample of `newkind demo`.

    >>> model = Model()
    >>> print(model.learn(["my parcel is late", "I want a refund"], ["delivery", "refund"]))
    Learned 2 examples; 2 classes, 2 of them new.

    Args:
        path: The file to open, or to start.
        encoder: A Hub name, a folder, "filters" or a function. By default the first items decide.
        method: How classes are learned: "kernel" (the default), "opencml" or "negotiated".
        settings: The method's own, by name, such as {"epochs": 20, "seed": 1}.
        memory: The most examples to keep. By default, all are kept.
        keep_examples: False keeps only summed statistics of what is learned.
        multi_label: True lets an item have several classes. A label is then a list.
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
        multi_label: bool | None = None,
        device: str | None = None,
        create: bool = True,
    ) -> None:
        mode = Mode(method, memory, keep_examples, settings, multi_label)
        file = None if path is None else Path(path)
        real = self._real = State.open(file, encoder, mode, device=device, create=create)
        self._in_context: Callable[[], State] = lambda: _trials.get().get(real, real)
        self.pool = Pool(self._in_context)
        self.checks = Checks(self._in_context)
        self.proposals = proposals.Proposals(self._in_context)

    # The loop

    def learn(
        self,
        items: Iterable[Given],
        labels: Iterable[Labelling],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
        closed: bool = False,
        many_classes: bool = False,
        workers: Workers | None = None,
    ) -> Change:
        """Add examples, of old classes or new. A label of None means "none of the classes".

        An item that comes again under the same id with another label is corrected. `closed` says
        that the classes cover everything, so that nothing is rejected. `many_classes` allows
        a thousand or more new classes of one or two examples, which is usually a wrong column.
        `workers` do the encoding elsewhere; `newkind.cluster.learn` supplies them.
        """
        checked = checking.as_items(items)
        return learn.learn(
            self._state,
            checked,
            checking.as_labels(labels, len(checked), several=self.multi_label),
            checking.as_ids(ids, len(checked)),
            checking.as_times(times, len(checked)),
            workers,
            closed=closed,
            many_classes=many_classes,
        )

    def describe(self, classes: Mapping[Label, str | None] | Iterable[Label]) -> Change:
        """Make classes from their names, each with an optional description, or describe old ones.

        >>> _ = shop.describe({"jobs": "asks about working here", "opening_hours": None})
        >>> shop.predict(["what are your opening hours?"])[0].label
        'opening_hours'
        """
        return describe(self._state, classes)

    def predict(self, items: Iterable[Given]) -> list[Prediction]:
        """One prediction for each item, in order. Changes nothing.

        >>> [one.label for one in shop.predict(["my parcel never came", "are you hiring?"])]
        ['late_delivery', None]
        """
        return self.answer(items, pooling=False).predictions

    def collect(
        self,
        items: Iterable[Given],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
    ) -> list[Prediction]:
        """Predict, and add the items to the pool. Never changes later answers.

        >>> _ = shop.collect(["are you hiring?"], ids=["T-1"])
        >>> [(one.id, one.unknown) for one in shop.pool][-1]
        ('T-1', True)
        """
        predicted = self.answer(items, ids=ids, times=times)
        self.pool.add(predicted)
        return predicted.predictions

    def answer(
        self,
        items: Iterable[Given],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
        pooling: bool = True,
    ) -> Predicted:
        """The half of `collect` that writes nothing. `pool.add` is the other half.

        Without `pooling` it gives only the predictions and the revision that made them.
        """
        if not pooling:
            return predict.predict(self._state.current(), checking.as_items(items))
        return predict.for_the_pool(self._state.current(), items, ids, times)

    def discover(
        self, *, granularity: float = 1, grouping: str | None = None, naming: str | None = None
    ) -> list[Proposal]:
        """Group the pool into proposals, largest first, in place of any earlier ones.

        A granularity of 2 looks for twice as many groups, and 0.5 for half as many. `grouping`
        is "ward" or "birch", and `naming` "meaning" or "singlerank"; the method chooses by default.

        >>> [proposal.name for proposal in shop.discover()][:2]
        ['cancel_subscription', 'discount_code']
        """
        from newkind.loop.discover import discover  # scikit-learn is slow to import

        return discover(self._state, granularity, grouping, naming)

    def propose(
        self,
        pooled: Iterable[int],
        name: Label,
        *,
        keywords: Iterable[str] = (),
        nearest: Label | None = None,
    ) -> Proposal:
        """Make a proposal of the pooled items with these numbers. They leave any other."""
        return proposals.propose(self._state, pooled, name, keywords, nearest)

    def accept(
        self,
        proposal: int | Iterable[int],
        name: Label | None = None,
        *,
        without: Iterable[int] = (),
    ) -> Change:
        """Learn one proposal or several, under `name` or else each under its suggested name.

        An existing name adds to that class. Members numbered in `without` stay in the pool.

        >>> _ = shop.accept(shop.discover()[0].id, name="cancel")
        >>> shop.predict(["please end my membership"])[0].label
        'cancel'
        """
        return proposals.accept(self._state, proposal, name, without)

    def dismiss(self, proposal: int | Iterable[int]) -> Change:
        """Learn the items as none of the classes, so that their like is not proposed again."""
        return proposals.dismiss(self._state, proposal)

    # What it holds

    @property
    def classes(self) -> list[Label]:
        """The labels, sorted."""
        return list(self._read(classes.labels).values())

    @property
    def sizes(self) -> dict[Label, int]:
        """The number of examples of each class."""
        with self._state.store.read() as tx:
            sizes = self._state.retention(tx).sizes(tx)
            return {label: sizes.get(number, 0) for number, label in classes.labels(tx).items()}

    @property
    def descriptions(self) -> dict[Label, str | None]:
        """Of the classes that were described."""
        with self._state.store.read() as tx:
            labels, held = classes.labels(tx), classes.descriptions(tx)
        return {label: held[number] or None for number, label in labels.items() if number in held}

    @property
    def encoder(self) -> str | None:
        """The encoder's name, or None until it has been chosen."""
        identity = self._read(settings.encoder)
        return identity.name if identity else None

    @property
    def kind(self) -> Kind | None:
        """Whether it is for texts or pictures, or None until its first items have shown that."""
        identity = self._state.current().encoder
        return identity.kind if identity else None

    @property
    def fields(self) -> list[str]:
        """The names of the fields of its latest records, as they were given."""
        return self._read(field_names)

    @property
    def method(self) -> str:
        """How it learns classes."""
        return self._read(self._state.retention).name

    @property
    def settings(self) -> dict[str, Any]:
        """The method's own, each with its value."""
        return dict(self._read(settings.mode)["settings"])

    @property
    def relearns(self) -> bool:
        """Whether it learns from kept examples alone, so that it can take one back or estimate."""
        return self._read(self._state.retention).relearns

    @property
    def memory(self) -> int | None:
        """The most examples that it keeps, or None without a bound."""
        return Mode.stored(self._read(settings.mode)).memory

    @property
    def keep_examples(self) -> bool:
        """Whether it keeps any example."""
        return self._read(self._state.retention).keeps_examples

    @property
    def multi_label(self) -> bool:
        """Whether an item can have several classes."""
        return self._read(self._state.retention).multi_label

    @property
    def revision(self) -> str | None:
        """Differs after every change and undo, so it can key a cache."""
        return self._state.snapshot().revision

    @property
    def threshold(self) -> float:
        """The score below which an item is unknown."""
        return self._state.current().threshold

    @property
    def reject_share(self) -> float | None:
        """The share of known items that the threshold was set to reject, if it was."""
        return self._read(settings.policy).reject_share

    @property
    def promise(self) -> Promise:
        """What its confidence is calibrated to, the precision it keeps, and the share answered."""
        return self._state.current().promise

    def examples(
        self,
        label: Label | None = None,
        *,
        search: str = "",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Example]:
        """The examples of one class, or all, that contain `search`. Oldest first."""
        with self._state.store.read() as tx:
            only = None if label is None else [find_class(classes.labels(tx), label)]
            return examples.select(tx, classes=only, search=search, limit=limit, offset=offset)

    def thumbnail(self, number: int, *, pooled: bool = False, check: bool = False) -> bytes:
        """A small JPEG of the example, the pooled item or the check that has this number."""
        return export.thumbnail(
            self._state, "pool" if pooled else "checks" if check else "examples", number
        )

    def history(self) -> list[Change]:
        """Every change, oldest first."""
        return self._read(history.select)

    # Changing one's mind

    def rename(self, old: Label, new: Label) -> Change:
        """Give a class another name."""
        return edit.rename(self._state, old, new)

    def merge(self, names: Iterable[Label], into: Label) -> Change:
        """Join classes, as if they had never been learned apart. `into` may be a new name."""
        return edit.merge(self._state, checking.as_keys(names, "name"), into)

    def relabel(self, examples: Iterable[Reference], label: Labelling) -> Change:
        """Give examples, or their numbers, another label. None means no class."""
        return edit.relabel(self._state, checking.as_references(examples, "example"), label)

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

        >>> print(shop.forget("refund").summary)
        Forgot 'refund': 14 examples and 0 pooled items.
        >>> _ = shop.undo()
        >>> shop.sizes["refund"]
        14
        """
        return forget.forget(
            self._state,
            name,
            {
                "examples": checking.as_references(examples, "example"),
                "pool": checking.as_references(pooled, "item"),
            },
            checking.as_keys(ids, "id"),
            erase=erase,
        )

    def set_reject_share(self, share: float | None) -> Change:
        """Move the threshold to reject this share of known items. None lets the model choose.

        Either way, it no longer keeps a precision. None also ends calibrating.
        """
        return policy.set_reject_share(self._state, share)

    def calibrate(
        self, precision: float | None = None, *, classes: Mapping[Label, float] | None = None
    ) -> Change:
        """Fit confidence and threshold to the checks or else the pool, now and at every change.

        With a `precision`, it answers only as much as the checks show to keep it. `classes` gives
        some a precision of their own. Each of the two stands until it is given again.

        >>> _ = shop.calibrate()
        >>> shop.promise.source
        'pool'
        """
        return policy.calibrate(self._state, precision, classes)

    @contextmanager
    def trial(self) -> Iterator[Self]:
        """Inside, this thread or task works on a copy in memory, which is then dropped.

        >>> with shop.trial():
        ...     _ = shop.forget("refund")
        ...     "refund" in shop.classes
        False
        >>> "refund" in shop.classes
        True
        """
        copy = self._state.copy()
        token = _trials.set({**_trials.get(), self._real: copy})
        try:
            yield self
        finally:
            _trials.reset(token)
            copy.store.close()

    def rebuild(self, encoder: encoders.Choice) -> Change:
        """Learn everything again on another encoder. Earlier changes can then not be undone."""
        return rebuild.rebuild(self._state, encoder)

    def undo(self, change: int | None = None) -> Change:
        """Take back the last change that still stands; given a number, only if it is that one."""
        return undo.undo(self._state, change)

    # Understanding

    def explain(self, item: Given) -> Explanation:
        """The prediction, with the words and the examples behind it."""
        return explain.explain(self._state, checking.as_items([item])[0])

    def evaluate(
        self, items: Iterable[Given] | None = None, labels: Iterable[Labelling] | None = None
    ) -> Evaluation:
        """Score the model on these items; labels that it lacks count as unknown.

        With no items, estimate from its own examples, each predicted as if it had not been learned.
        """
        if items is None and labels is None:
            return evaluate.estimate(self._state)
        if items is None or labels is None:
            raise InputError("give both items and labels, or neither")
        checked = checking.as_items(items)
        return evaluate.on_items(
            self._state, checked, checking.as_labels(labels, len(checked), several=self.multi_label)
        )

    def status(self) -> Status:
        """What has moved in the traffic since the week before, and what to do next."""
        return status(self._state)

    def map(self) -> list[Island]:
        """The classes, the proposals and the latest other unknowns, placed on a plane."""
        return draw(self._state)

    # The file

    def export(self, target: PathLike, *, none: str | None = None) -> int:
        """Write the examples in the format of the target's suffix. Returns how many.

        The suffix .nk gives a model for others: it has no undo, and nothing that was forgotten.
        """
        if Path(target).suffix.lower() == ".nk":
            return export.export_model(self._state, Path(target))
        return export.export_examples(self._state, target, none)

    def backup(self, target: PathLike) -> None:
        """Copy the whole model, with its undo, to a new file, safely while others use it."""
        self._state.store.back_up(Path(target))

    def replica(self, *, device: str | None = None) -> Replica:
        """The model as it predicts now, to be pickled for other processes. It holds no item."""
        return Replica(self._state.snapshot().checkpoint, self._state.encoders.portable(device))

    def close(self) -> None:
        """Release the file."""
        self._real.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        path = self._state.store.path
        return f"Model({str(path)!r})" if path else "Model()"

    @property
    def _state(self) -> State:
        return self._in_context()

    def _read(self, query: Callable[[Transaction], Result]) -> Result:
        with self._state.store.read() as tx:
            return query(tx)
