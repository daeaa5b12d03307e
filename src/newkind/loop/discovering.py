"""Turn the pool into proposals."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from newkind import progress
from newkind.arrays import unit
from newkind.discovery.grouping.birch import birch_groups
from newkind.discovery.grouping.groups import POOLED, Group, find_groups, split_in_two
from newkind.discovery.grouping.space import group_sums
from newkind.discovery.naming.file_names import name_by_files
from newkind.discovery.naming.meaning import Namer, Naming, name_by_meaning
from newkind.discovery.naming.singlerank import name_by_singlerank
from newkind.errors import InputError
from newkind.items.checking import Label, styled_like
from newkind.loop.core import Core
from newkind.loop.viewing import View, look
from newkind.results import Proposal
from newkind.store import pool, proposals
from newkind.store.proposals import Draft

GROUPINGS = {"ward": find_groups, "birch": birch_groups}
NAMINGS: dict[str, Namer] = {"meaning": name_by_meaning, "singlerank": name_by_singlerank}

Choice = TypeVar("Choice")


def discover(core: Core, granularity: float, grouping: str, naming: str) -> list[Proposal]:
    group, namer = _chosen("grouping", grouping, GROUPINGS), _chosen("naming", naming, NAMINGS)
    if not 0.1 <= granularity <= 10:
        raise InputError(f"granularity must be between 0.1 and 10, not {granularity}")
    drafts: list[Draft] = []
    verdicts: list[tuple[bool, int]] = []
    with progress.task("Discovering"):
        if view := look(core):
            if view.encoder.kind == "picture" and namer is not name_by_meaning:
                raise InputError(f"{naming} names only texts; leave naming out for pictures")
            groups = [g for g in group(view.scene, granularity=granularity) if not view.is_noise(g)]
            drafts = _drafts(core, view, groups, namer, taken=[])
            unknown = view.scene.unknown.tolist()
            verdicts = [(unknown[row], n) for row, some in enumerate(view.copies) for n in some]
    with core.database.write() as db:
        pool.set_verdicts(db, verdicts)
        proposals.delete(db)
        for draft in drafts:
            proposals.add(db, draft)
        return proposals.select(db)


def halves(core: Core, proposal: Proposal, *, taken: Sequence[Label]) -> list[Draft]:
    """The proposal as two, with names other than `taken`."""
    view = look(core, [member.number for member in proposal.members])
    groups = split_in_two(view.scene) if view else []
    if view is None or len(groups) < 2:
        raise InputError(f"proposal {proposal.id} has too few different items to split")
    return _drafts(core, view, groups, name_by_meaning, taken=taken)


def _chosen(what: str, name: str, table: Mapping[str, Choice]) -> Choice:
    if name not in table:
        raise InputError(f"there is no {what} {name!r}; choose from {', '.join(table)}")
    return table[name]


def _drafts(
    core: Core, view: View, groups: list[Group], namer: Namer, *, taken: Sequence[Label]
) -> list[Draft]:
    """Name the groups. Largest first."""
    if not groups:
        return []
    labels = view.snapshot.labels
    taken = [*labels.values(), *taken]
    # New groups choose first, since the others take their class's name in the end.
    groups = sorted(groups, key=lambda group: (not group.new, -len(group.rows)))
    namings = _namings(core, view, groups, namer, [str(label) for label in taken])

    integers = [label for label in taken if isinstance(label, int)]
    free_integers = count(max(integers, default=0) + 1)
    drafts = []
    for group, naming in zip(groups, namings, strict=True):
        nearest = None if group.nearest is None else list(labels)[group.nearest]
        name: Label = styled_like(naming.name, labels.values())
        if not group.new and nearest is not None:
            name = labels[nearest]
        elif integers:
            name = next(free_integers)
        members = [number for row in group.rows for number in view.copies[row]]
        drafts.append(Draft(name, naming.keywords, group.new, nearest, members))
    return sorted(drafts, key=lambda draft: -len(draft.members))


def _namings(
    core: Core, view: View, groups: list[Group], namer: Namer, taken: list[str]
) -> list[Naming]:
    scene = view.scene
    if view.encoder.kind == "picture":
        paths = [[view.captions[row] for row in group.rows] for group in groups]
        pooled = [view.captions[row] for row in np.flatnonzero(scene.class_indices == POOLED)]
        return name_by_files(paths, pooled, taken)
    known = scene.class_indices >= 0
    rivals = scene.items.vectors[:0]
    if known.any():
        rivals = unit(group_sums(scene.items.vectors[known], scene.class_indices[known]))
    texts = [scene.items[group.rows] for group in groups]
    return namer(texts, rivals, taken, core.encoding.encoder(view.encoder).encode)
