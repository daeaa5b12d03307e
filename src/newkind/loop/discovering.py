"""Turn the pool into proposals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from sklearn.utils.extmath import randomized_svd

from newkind import progress
from newkind.arrays import Floats, unit
from newkind.discovery.file_names import name_by_files
from newkind.discovery.groups import POOLED, Group, Scene, find_groups, split_in_two
from newkind.discovery.naming import Naming, name_groups
from newkind.discovery.space import group_sums
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.loop.core import Core
from newkind.loop.snapshot import Snapshot
from newkind.methods import NO_CLASS
from newkind.results import Proposal
from newkind.store import pool, proposals
from newkind.store.columns import Entry, encoded
from newkind.store.proposals import Draft
from newkind.values import Label, tidy

EXAMPLES_A_CLASS = 16  # more would outweigh a small new class
MOST_DISMISSED = 4000
LEAST_NOISE = 0.3  # a group whose mean score for "no class" is higher was dismissed before
PICTURE_WIDTH = 256


@dataclass(frozen=True)
class View:
    snapshot: Snapshot
    encoder: Identity
    scene: Scene
    copies: list[list[int]]
    """For each row of the scene, the numbers of the pooled items that it stands for."""
    captions: list[str]
    """For each row of the scene, a pooled item's text or file name."""
    noise: Floats | None
    """Where no dismissed example can be in the scene: how much each row is like them."""


def discover(core: Core, granularity: float) -> list[Proposal]:
    if not 0.1 <= granularity <= 10:
        raise InputError(f"granularity must be between 0.1 and 10, not {granularity}")
    drafts: list[Draft] = []
    verdicts: list[tuple[bool, int]] = []
    with progress.task("Discovering"):
        if view := _look(core):
            groups = find_groups(view.scene, granularity=granularity)
            drafts = _drafts(core, view, [g for g in groups if not _is_noise(view, g)], taken=[])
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
        lesson, sizes = core.lesson(db), core.keeper.sizes(db)
        pooled, copies = _distinct(entries)
        noise = core.keeper.noise(db, pooled)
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
    class_sizes = np.array([sizes[number] for number in snapshot.labels], np.int64)
    copies = [copies[row] if row < len(copies) else [] for row in shuffle.tolist()]
    return View(
        snapshot,
        snapshot.encoder,
        Scene(_narrowed(items), columns, scores, unknown, class_sizes),
        copies,
        [entries[numbers[0]].item if numbers else "" for numbers in copies],
        None if noise is None else np.pad(noise, (0, len(sample)))[shuffle],
    )


def _narrowed(items: Encoded) -> Encoded:
    """Grouping costs the cube of the width, and the filters' vectors are thousands wide."""
    if items.texts or items.vectors.shape[1] <= 4 * PICTURE_WIDTH:
        return items
    rows, strengths, _ = randomized_svd(items.vectors, PICTURE_WIDTH, n_iter=2, random_state=0)
    return Encoded(unit(rows * strengths))


def _is_noise(view: View, group: Group) -> bool:
    if view.noise is None:
        return False
    rival = view.scene.scores[group.rows].mean(axis=0).max(initial=LEAST_NOISE)
    return bool(view.noise[group.rows].mean() > rival)


def _distinct(entries: dict[int, Entry]) -> tuple[Encoded, list[list[int]]]:
    """Each item once, since its copies make no class, and the numbers of its copies."""
    copies: dict[object, list[int]] = defaultdict(list)
    for number, entry in sorted(entries.items(), key=lambda pair: pair[1].digest):
        key = entry.vector if entry.form else tidy(entry.item).casefold().strip(" .!?")
        copies[key].append(number)
    return encoded([entries[numbers[0]] for numbers in copies.values()]), list(copies.values())


def _drafts(core: Core, view: View, groups: list[Group], *, taken: Sequence[Label]) -> list[Draft]:
    """Name the groups. Largest first."""
    if not groups:
        return []
    labels = view.snapshot.labels
    taken = [*labels.values(), *taken]
    # New groups choose first, since the others take their class's name in the end.
    groups = sorted(groups, key=lambda group: (not group.new, -len(group.rows)))
    namings = _namings(core, view, groups, [str(label) for label in taken])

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


def _namings(core: Core, view: View, groups: list[Group], taken: list[str]) -> list[Naming]:
    scene = view.scene
    if view.encoder.kind == "picture":
        paths = [[view.captions[row] for row in group.rows] for group in groups]
        pooled = [view.captions[row] for row in np.flatnonzero(scene.columns == POOLED)]
        return name_by_files(paths, pooled, taken)
    known = scene.columns >= 0
    rivals = scene.items.vectors[:0]
    if known.any():
        rivals = unit(group_sums(scene.items.vectors[known], scene.columns[known]))
    texts = [scene.items[group.rows] for group in groups]
    return name_groups(texts, rivals, taken, core.encoding.encoder(view.encoder).encode)
