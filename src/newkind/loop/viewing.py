"""Set the pool among a sample of the examples, ready for grouping."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from newkind.arrays import Floats, Ints, blocks, unit
from newkind.discovery.grouping.groups import POOLED, Group, Sample
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.items.checking import tidy
from newkind.loop.core import Core
from newkind.loop.snapshot import Snapshot
from newkind.methods import NO_CLASS, TrainingSet
from newkind.store import pool
from newkind.store.columns import Entry, encoded

EXAMPLES_A_CLASS = (16, 40)  # least and most; many would outweigh a small pool
MOST_DISMISSED = 4000
NAMING_SAMPLE = 2000
LEAST_NOISE = 0.3  # a group whose mean score for "no class" is higher was dismissed before
PICTURE_WIDTH = 256
ROWS_A_BLOCK = 8192


@dataclass(frozen=True)
class View:
    snapshot: Snapshot
    encoder: Identity
    scene: Sample
    copies: list[list[int]]
    """For each row of the scene, the numbers of the pooled items that it stands for."""
    captions: list[str]
    """For each row of the scene, a pooled item's text or file name."""
    noise: Floats | None
    """Where no dismissed example can be in the scene: how much each row is like them."""

    def is_noise(self, group: Group) -> bool:
        if self.noise is None:
            return False
        rival = self.scene.scores[group.rows].mean(axis=0).max(initial=LEAST_NOISE)
        return bool(self.noise[group.rows].mean() > rival)


def look(core: Core, numbers: Sequence[int] | None = None) -> View | None:
    """These pooled items, or all, among a sample of the examples."""
    with core.database.read() as db:
        snapshot, entries = core.snapshot(db), pool.entries(db, numbers)
        if not entries or snapshot.encoder is None:
            return None
        training = core.training(db)
        pooled, copies = _distinct(entries)
        noise = core.keeper.noise(db, pooled)
        classes, (least, most) = max(len(training.classes), 1), EXAMPLES_A_CLASS
        if numbers is None:
            share = np.clip(len(pooled) // classes, least, most)
        else:  # nothing is to be grouped, and the examples only help with names
            share = np.clip(NAMING_SAMPLE // classes, 2, least)
        sample = _sample(training, share)
        shown = training.items[sample]
    shuffle = np.random.default_rng(0).permutation(len(pooled) + len(sample))
    items = (pooled + shown)[shuffle]
    columns = np.concatenate([np.full(len(pooled), POOLED), training.class_indices[sample]])[
        shuffle
    ]
    scores = np.empty((len(items), len(snapshot.classes)), np.float32)
    for block in blocks(len(items), ROWS_A_BLOCK):
        scores[block] = snapshot.scores(items[block])
    unknown = (columns == POOLED) & (scores.max(axis=1, initial=0) < snapshot.threshold)
    copies = [copies[row] if row < len(copies) else [] for row in shuffle.tolist()]
    return View(
        snapshot,
        snapshot.encoder,
        Sample(_narrowed(items), columns, scores, unknown),
        copies,
        [entries[numbers[0]].item if numbers else "" for numbers in copies],
        None if noise is None else np.pad(noise, (0, len(sample)))[shuffle],
    )


def _sample(training: TrainingSet, share: int) -> Ints:
    """The rows of so many examples of each class, and of those of no class."""
    most = {NO_CLASS: MOST_DISMISSED} | dict.fromkeys(range(len(training.classes)), share)
    return np.concatenate(
        [np.flatnonzero(training.class_indices == one)[: most[one]] for one in most]
    )


def _narrowed(items: Encoded) -> Encoded:
    """Grouping costs the cube of the width, and the filters' vectors are thousands wide."""
    if items.texts or items.vectors.shape[1] <= 4 * PICTURE_WIDTH:
        return items
    rows, strengths, _ = randomized_svd(items.vectors, PICTURE_WIDTH, n_iter=2, random_state=0)
    return Encoded(unit(rows * strengths))


def _distinct(entries: dict[int, Entry]) -> tuple[Encoded, list[list[int]]]:
    """Each item once, since its copies make no class, and the numbers of its copies."""
    copies: dict[object, list[int]] = defaultdict(list)
    for number, entry in sorted(entries.items(), key=lambda pair: pair[1].digest):
        key = entry.vector if entry.form else tidy(entry.item).casefold().strip(" .!?")
        copies[key].append(number)
    return encoded([entries[numbers[0]] for numbers in copies.values()]), list(copies.values())
