"""Turn the pool into proposals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from newkind import progress
from newkind.arrays import unit
from newkind.discovery.groups import POOLED, Group, Scene, find_groups, split_in_two
from newkind.discovery.naming import name_groups
from newkind.discovery.space import group_sums
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.loop.core import Core
from newkind.loop.snapshot import Snapshot
from newkind.methods import NO_CLASS
from newkind.results import Proposal
from newkind.store import pool, proposals
from newkind.store.columns import Entry, unpack
from newkind.store.proposals import Draft
from newkind.values import Label, tidy

EXAMPLES_A_CLASS = 16  # more would outweigh a small new class
MOST_DISMISSED = 4000


@dataclass(frozen=True)
class View:
    snapshot: Snapshot
    encoder: Identity
    scene: Scene
    copies: list[list[int]]
    """For each row of the scene, the numbers of the pooled items that it stands for."""


def discover(core: Core, granularity: float) -> list[Proposal]:
    if not 0.1 <= granularity <= 10:
        raise InputError(f"granularity must be between 0.1 and 10, not {granularity}")
    drafts: list[Draft] = []
    verdicts: list[tuple[bool, int]] = []
    with progress.task("Discovering"):
        if view := _look(core):
            drafts = _drafts(core, view, find_groups(view.scene, granularity=granularity), taken=[])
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
    view = _look(core, [member.number for member in proposal.members])
    groups = split_in_two(view.scene) if view else []
    if view is None or len(groups) < 2:
        raise InputError(f"proposal {proposal.id} has too few different items to split")
    return _drafts(core, view, groups, taken=taken)


def _look(core: Core, numbers: Sequence[int] | None = None) -> View | None:
    """These pooled items, or all, among a sample of the examples."""
    with core.database.read() as db:
        snapshot, entries = core.snapshot(db), pool.entries(db, numbers)
        if not entries or snapshot.encoder is None:
            return None
        lesson = core.lesson(db)
    pooled, copies = _distinct(entries)
    sample = np.concatenate(
        [np.flatnonzero(lesson.columns == NO_CLASS)[:MOST_DISMISSED]]
        + [
            np.flatnonzero(lesson.columns == column)[:EXAMPLES_A_CLASS]
            for column in range(len(lesson.classes))
        ]
    )
    shuffle = np.random.default_rng(0).permutation(len(pooled) + len(sample))
    items = (pooled + lesson.items[sample])[shuffle]
    columns = np.concatenate([np.full(len(pooled), POOLED), lesson.columns[sample]])[shuffle]
    scores = snapshot.scores(items)
    unknown = (columns == POOLED) & (scores.max(axis=1, initial=0) < snapshot.threshold)
    return View(
        snapshot,
        snapshot.encoder,
        Scene(items, columns, scores, unknown, lesson.sizes),
        [copies[row] if row < len(copies) else [] for row in shuffle.tolist()],
    )


def _distinct(entries: dict[int, Entry]) -> tuple[Encoded, list[list[int]]]:
    """Each message once, since its copies make no class, and the numbers of its copies."""
    copies = defaultdict(list)
    for number, entry in sorted(entries.items(), key=lambda pair: pair[1].digest):
        copies[tidy(entry.item).casefold().strip(" .!?")].append(number)
    firsts = [entries[numbers[0]] for numbers in copies.values()]
    vectors = unpack([entry.vector for entry in firsts])
    return Encoded(vectors, [tidy(entry.item) for entry in firsts]), list(copies.values())


def _drafts(core: Core, view: View, groups: list[Group], *, taken: Sequence[Label]) -> list[Draft]:
    """Name the groups. Largest first."""
    if not groups:
        return []
    scene, labels = view.scene, view.snapshot.labels
    taken = [*labels.values(), *taken]
    known = scene.columns >= 0
    rivals = scene.items.vectors[:0]
    if known.any():
        rivals = unit(group_sums(scene.items.vectors[known], scene.columns[known]))
    # New groups choose first, since the others take their class's name in the end.
    groups = sorted(groups, key=lambda group: (not group.new, -len(group.rows)))
    texts = [scene.items[group.rows] for group in groups]
    namings = name_groups(texts, rivals, map(str, taken), core.encoder(view.encoder).encode)

    integers = [label for label in taken if isinstance(label, int)]
    free_integers = count(max(integers, default=0) + 1)
    drafts = []
    for group, naming in zip(groups, namings, strict=True):
        nearest = None if group.nearest is None else list(labels)[group.nearest]
        name: Label = naming.name
        if not group.new and nearest is not None:
            name = labels[nearest]
        elif integers:
            name = next(free_integers)
        members = [number for row in group.rows for number in view.copies[row]]
        drafts.append(Draft(name, naming.keywords, group.new, nearest, members))
    return sorted(drafts, key=lambda draft: -len(draft.members))
