"""Look at proposals, reshape them, and decide them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from numbers import Integral
from sqlite3 import Connection
from typing import TypeVar

from newkind.errors import InputError, NotFoundError
from newkind.items.checking import Label, folded
from newkind.loop.core import Core, Edit
from newkind.loop.labels import check_one_type, class_name, ensure_classes
from newkind.loop.retention.base import Rows
from newkind.plurals import counted
from newkind.results import Change, Proposal
from newkind.store import classes, pool, proposals
from newkind.store.proposals import Draft

Part = TypeVar("Part")


class Proposals:
    """The undecided proposals of the last `discover`, largest first.

    Reshaping them changes no answer, so it is no part of the history.
    """

    def __init__(self, core: Core) -> None:
        self._core = core

    def __iter__(self) -> Iterator[Proposal]:
        return iter(self.summaries(members=None))

    def __len__(self) -> int:
        return len(self.summaries(members=0))

    def summaries(self, *, members: int | None) -> list[Proposal]:
        """All of them, each with only its most typical `members`."""
        with self._core.database.read() as db:
            return proposals.select(db, members=members)

    def get(self, proposal: int) -> Proposal:
        with self._core.database.read() as db:
            return _find(db, proposal)[0]

    def rename(self, proposal: int, name: Label) -> Proposal:
        """Change the name that `accept` will use."""
        label = class_name(name)
        with self._core.database.write() as db:
            check_one_type([*classes.labels(db).values(), label])
            proposals.rename(db, _find(db, proposal)[0].id, label)
            return _find(db, proposal)[0]

    def drop(self, proposal: int, numbers: Iterable[int]) -> Proposal:
        """Leave these members out of the proposal. They stay in the pool."""
        with self._core.database.write() as db:
            proposals.release(db, _strays(_find(db, proposal), numbers))
            return _find(db, proposal)[0]

    def merge(self, ids: Iterable[int]) -> Proposal:
        """One new proposal in place of these, under the name of the first."""
        with self._core.database.write() as db:
            first, *_ = parts = _find(db, ids)
            numbers = {label: number for number, label in classes.labels(db).items()}
            draft = Draft(
                first.name,
                _in_turn(part.keywords for part in parts)[: max(len(first.keywords), 6)],
                first.new,
                None if first.nearest is None else numbers[first.nearest],
                _in_turn([member.number for member in part.members] for part in parts),
            )
            return _replace(db, parts, [draft])[0]

    def split(self, proposal: int) -> list[Proposal]:
        """Two new proposals in place of this one."""
        from newkind.loop.discovering import halves

        taken = [other.name for other in self.summaries(members=0) if other.id != proposal]
        drafts = halves(self._core, self.get(proposal), taken=taken)
        with self._core.database.write() as db:
            return _replace(db, _find(db, proposal), drafts)


def accept(
    core: Core, ids: int | Iterable[int], name: Label | None, without: Iterable[int]
) -> Change:
    label = None if name is None else class_name(name)
    with core.change("accept") as edit:
        chosen = _find(edit.db, ids)
        strays = _strays(chosen, without)
        members: dict[Label, list[int]] = defaultdict(list)
        for proposal in chosen:
            kept = [member.number for member in proposal.members if member.number not in strays]
            members[_suggestion(edit, proposal, members) if label is None else label] += kept
        numbers = ensure_classes(edit, members)
        labels = classes.labels(edit.db)
        rows = [
            row for key, some in members.items() for row in _take(edit, some, numbers[folded(key)])
        ]
        added = core.keeper.add(edit.db, edit.number, rows)
        proposals.decide(edit.db, edit.number, [proposal.id for proposal in chosen])
        edit.counts = {"examples": added, "new_classes": len(labels) - len(edit.before.labels)}
        names = [repr(labels[numbers[folded(key)]]) for key in members]
        target = ", ".join(names) if len(names) <= 3 else counted(len(names), "class")
        edit.summary = f"Accepted {counted(added, 'item')} as {target}."
    return edit.result


def dismiss(core: Core, ids: int | Iterable[int]) -> Change:
    with core.change("dismiss") as edit:
        chosen = _find(edit.db, ids)
        members = [member.number for proposal in chosen for member in proposal.members]
        added = core.keeper.add(edit.db, edit.number, _take(edit, members, None))
        proposals.decide(edit.db, edit.number, [proposal.id for proposal in chosen])
        edit.counts = {"examples": added}
        edit.summary = f"Dismissed {counted(added, 'item')} as none of the classes."
    return edit.result


def _find(db: Connection, ids: int | Iterable[int]) -> list[Proposal]:
    given = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    if not given or not all(isinstance(one, Integral) for one in given):
        raise InputError("give one or more proposal ids, which are integers")
    wanted = list(dict.fromkeys(map(int, given)))
    found = {proposal.id: proposal for proposal in proposals.select(db, wanted)}
    if missing := [one for one in wanted if one not in found]:
        raise NotFoundError(
            f"there is no proposal {missing[0]}; an id ends when its proposal is decided "
            "or discover runs again"
        )
    return [found[one] for one in wanted]


def _strays(chosen: Sequence[Proposal], numbers: Iterable[int]) -> set[int]:
    strays = set(numbers)
    members = {member.number for proposal in chosen for member in proposal.members}
    if outside := strays - members:
        raise NotFoundError(f"the proposal has no item number {min(outside)}")
    if strays == members:
        raise InputError("that would leave the proposal with no item; dismiss it instead")
    return strays


def _suggestion(edit: Edit, proposal: Proposal, taken: Iterable[Label]) -> Label:
    if not proposal.new and proposal.nearest is None:
        raise NotFoundError(
            f"proposal {proposal.id} suggested the class {proposal.name!r}, which is gone; "
            "give a name"
        )
    if proposal.new and isinstance(proposal.name, int) and proposal.name in edit.before.classes:
        # The integer was free when it was suggested, and says nothing about the items.
        names = [
            *edit.before.classes,
            *taken,
            *(p.name for p in proposals.select(edit.db, members=0)),
        ]
        return 1 + max(name for name in names if isinstance(name, int))
    return proposal.name


def _take(edit: Edit, pooled: Sequence[int], class_number: int | None) -> Rows:
    entries = pool.entries(edit.db, pooled).values()
    pool.remove(edit.db, edit.number, pooled)
    return [(entry, class_number) for entry in entries]


def _replace(db: Connection, old: Sequence[Proposal], new: Sequence[Draft]) -> list[Proposal]:
    proposals.delete(db, [proposal.id for proposal in old])
    return proposals.select(db, [proposals.add(db, draft) for draft in new])


def _in_turn(lists: Iterable[list[Part]]) -> list[Part]:
    """The first of each list, then the second of each, and so on, without repeats."""
    rounds = zip_longest(*lists)
    return list(dict.fromkeys(part for parts in rounds for part in parts if part is not None))
