"""Look at proposals, reshape them, and decide them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from numbers import Integral
from typing import TypeVar

import numpy as np

from newkind.errors import InputError, NotFoundError
from newkind.items.labels import Label, folded
from newkind.loop.change import Edit, change
from newkind.loop.labels import check_one_type, class_name
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change, Proposal
from newkind.store import Transaction, classes, examples, items, pool, proposals
from newkind.store.entries import encoded
from newkind.store.proposals import Draft

Part = TypeVar("Part")


class Proposals:
    """The undecided proposals of the last `discover`, largest first.

    Reshaping them changes no answer, so it is no part of the history.
    """

    def __init__(self, state: Callable[[], State]) -> None:
        self._state = state

    def __iter__(self) -> Iterator[Proposal]:
        return iter(self.summaries(members=None))

    def __len__(self) -> int:
        return len(self.summaries(members=0))

    def summaries(self, *, members: int | None) -> list[Proposal]:
        """All of them, each with only its most typical `members`."""
        with self._state().store.read() as tx:
            return proposals.select(tx, members=members)

    def get(self, proposal: int) -> Proposal:
        """The proposal with this id."""
        with self._state().store.read() as tx:
            return _find(tx, [proposal])[0]

    def rename(self, proposal: int, name: Label) -> Proposal:
        """Change the name that `accept` will use."""
        label = class_name(name)
        with self._state().store.write() as tx:
            proposals.rename(tx, _find(tx, [proposal])[0].id, label, _class_named(tx, label))
            return _find(tx, [proposal])[0]

    def drop(self, proposal: int, numbers: Iterable[int]) -> Proposal:
        """Leave these members out of the proposal. They stay in the pool."""
        with self._state().store.write() as tx:
            proposals.release(tx, _left_out(_find(tx, [proposal]), numbers))
            return _find(tx, [proposal])[0]

    def merge(self, ids: Iterable[int]) -> Proposal:
        """One new proposal in place of these, under the name of the first."""
        with self._state().store.write() as tx:
            first, *_ = parts = _find(tx, _listed(ids))
            draft = Draft(
                first.name,
                _in_turn(part.keywords for part in parts)[: max(len(first.keywords), 6)],
                first.new,
                None if first.nearest is None else _class_named(tx, first.nearest),
                _in_turn([member.number for member in part.members] for part in parts),
            )
            return _replace(tx, parts, [draft])[0]

    def split(self, proposal: int) -> list[Proposal]:
        """Two new proposals in place of this one."""
        from newkind.loop.discover import halves

        taken = [other.name for other in self.summaries(members=0) if other.id != proposal]
        drafts = halves(self._state(), self.get(proposal), taken=taken)
        with self._state().store.write() as tx:
            return _replace(tx, _find(tx, [proposal]), drafts)


def propose(
    state: State, pooled: Iterable[int], name: Label, keywords: Iterable[str], nearest: Label | None
) -> Proposal:
    label, members = class_name(name), list(dict.fromkeys(pooled))
    if not members:
        raise InputError("a proposal needs at least one pooled item")
    with state.store.write() as tx:
        own = _class_named(tx, label)
        if not pool.entries(tx, members):
            raise NotFoundError("none of these items is in the pool")
        numbers = {folded(one): number for number, one in classes.labels(tx).items()}
        near = own or (None if nearest is None else numbers.get(folded(nearest)))
        draft = Draft(label, list(keywords), own is None, near, members)
        return proposals.select(tx, [proposals.add(tx, draft)])[0]


def accept(
    state: State, ids: int | Iterable[int], name: Label | None, without: Iterable[int]
) -> Change:
    wanted, label, unticked = _listed(ids), None if name is None else class_name(name), set(without)

    def step(edit: Edit) -> None:
        chosen = _find(edit.tx, wanted)
        left_out = _left_out(chosen, unticked)
        members: dict[Label, list[int]] = defaultdict(list)
        for proposal in chosen:
            kept = [member.number for member in proposal.members if member.number not in left_out]
            members[_suggestion(edit, proposal, members) if label is None else label] += kept
        numbers = edit.ensure_classes(members)
        labels = classes.labels(edit.tx)
        by_class = {n: numbers[folded(key)] for key, some in members.items() for n in some}
        added = _decide(edit, chosen, by_class)
        edit.counts = {"examples": added, "new_classes": len(labels) - len(edit.before.labels)}
        names = [repr(labels[numbers[folded(key)]]) for key in members]
        target = ", ".join(names) if len(names) <= 3 else counted(len(names), "class")
        edit.summary = f"Accepted {counted(added, 'item')} as {target}."

    return change(state, "accept", step)


def dismiss(state: State, ids: int | Iterable[int]) -> Change:
    wanted = _listed(ids)

    def step(edit: Edit) -> None:
        chosen = _find(edit.tx, wanted)
        added = _decide(edit, chosen, {one.number: None for each in chosen for one in each.members})
        edit.counts = {"examples": added}
        edit.summary = f"Dismissed {counted(added, 'item')} as none of the classes."

    return change(state, "dismiss", step)


def _decide(edit: Edit, chosen: Sequence[Proposal], by_class: Mapping[int, int | None]) -> int:
    """Learn pooled items, each under its class's number. Returns how many were new."""
    entries = pool.entries(edit.tx, by_class)
    items.remove(edit.tx, "pool", edit.number, by_class.keys() - pool.checked(edit.tx, by_class))
    rows = [(entry, by_class[number]) for number, entry in entries.items()]
    if (before := edit.before).retention.multi_label and entries:
        # Or the items would teach that the classes which they already have do not apply.
        held, numbers = list(entries.values()), list(before.labels)
        pairs = np.argwhere(before.given(before.scores(encoded(held)))).tolist()
        rows += [(held[row], numbers[index]) for row, index in pairs]
    added = edit.learn(rows)
    examples.inherit_ids(edit.tx, edit.number)
    proposals.remove(edit.tx, edit.number, [proposal.id for proposal in chosen])
    return added


def _listed(ids: int | Iterable[int]) -> list[int]:
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]


def _find(tx: Transaction, ids: Sequence[int]) -> list[Proposal]:
    if not ids or not all(isinstance(one, Integral) for one in ids):
        raise InputError("give one or more proposal ids, which are integers")
    wanted = list(dict.fromkeys(map(int, ids)))
    found = {proposal.id: proposal for proposal in proposals.select(tx, wanted)}
    if missing := [one for one in wanted if one not in found]:
        raise NotFoundError(
            f"there is no proposal {missing[0]}; an id ends when its proposal is decided, "
            "its class is forgotten or discover runs again"
        )
    return [found[one] for one in wanted]


def _class_named(tx: Transaction, label: Label) -> int | None:
    labels = classes.labels(tx)
    check_one_type([*labels.values(), label])
    return next((number for number, one in labels.items() if folded(one) == folded(label)), None)


def _left_out(chosen: Sequence[Proposal], numbers: Iterable[int]) -> set[int]:
    left_out = set(numbers)
    members = {member.number for proposal in chosen for member in proposal.members}
    if outside := left_out - members:
        raise NotFoundError(f"the proposal has no item number {min(outside)}")
    if left_out == members:
        raise InputError("that would leave the proposal with no item; dismiss it instead")
    return left_out


def _suggestion(edit: Edit, proposal: Proposal, taken: Iterable[Label]) -> Label:
    if proposal.new and isinstance(proposal.name, int) and proposal.name in edit.before.classes:
        # The integer was free when it was suggested, and says nothing about the items.
        others = [other.name for other in proposals.select(edit.tx, members=0)]
        return 1 + max(n for n in [*edit.before.classes, *taken, *others] if isinstance(n, int))
    return proposal.name


def _replace(tx: Transaction, old: Sequence[Proposal], new: Sequence[Draft]) -> list[Proposal]:
    proposals.delete(tx, [proposal.id for proposal in old])
    return proposals.select(tx, [proposals.add(tx, draft) for draft in new])


def _in_turn(lists: Iterable[list[Part]]) -> list[Part]:
    """The first of each list, then the second of each, and so on, without repeats."""
    rounds = zip_longest(*lists)
    return list(dict.fromkeys(part for parts in rounds for part in parts if part is not None))
