"""Choose the pooled items whose labels would teach the model most."""

import numpy as np

from newkind.arrays import Flags, Floats, Ints
from newkind.discovery.floods import NO_FLOOD, find_floods
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders.encoded import Encoded
from newkind.methods.kernel.similarity import Kernel, Similarity

CANDIDATES = (500, 1500)  # least and most at a time; the cost is their square
FLOOD_STAND_INS = 10  # enough for a flood to be asked about, too few to crowd out the rest
NEAR_COPY = 0.9  # of an item's similarity to itself


def choose(
    items: Encoded,
    scores: Floats,
    threshold: float,
    count: int,
    dismissed: Encoded | None = None,
    *,
    multi_label: bool = False,
) -> Ints:
    """So many rows, most useful first; fewer where the rest are near-copies of these.

    `scores` is (items, classes). Among the items that the model is least sure of, each question
    is the one that is like the most others which no earlier one is like. Low scores cannot show
    what was answered with "no class" before, so `dismissed` does.
    """
    shuffle = np.random.default_rng(0).permutation(len(items))  # with no class, all margins tie
    margins = (_nearest if multi_label and scores.size else _margins)(scores, threshold)
    order = shuffle[np.argsort(margins[shuffle], kind="stable")]
    size = int(np.clip(PARAMETERS.candidates_a_question * count, *CANDIDATES))
    order, floods = _thinned(items, order, size + 2 * count)

    chosen = order[:0]
    while len(chosen) < count and len(order):
        answered = items[chosen] + dismissed if dismissed else items[chosen]
        rows, most = order[:size], min(count - len(chosen), size // 3)
        picks, spent = _cover(items[rows], floods[:size], answered, most)
        chosen = np.append(chosen, rows[picks])
        left = np.append(~spent, np.ones(len(order) - len(rows), bool))
        left &= ~np.isin(floods, floods[picks][floods[picks] != NO_FLOOD])
        order, floods = order[left], floods[left]
    return chosen


def _margins(scores: Floats, threshold: float) -> Floats:
    """The top score's lead. Where no class fits, all scores are low, so it is small there too."""
    if scores.shape[1] < 2:
        top, rival = scores.sum(axis=1), np.float32(threshold)
    else:
        rival, top = np.partition(scores, -2)[:, -2:].T
    margins: Floats = (top - rival).clip(0)
    return margins


def _nearest(scores: Floats, threshold: float) -> Floats:
    """With several labels, how near any class is to the threshold. Small too where none fits."""
    return np.asarray(
        np.minimum(np.abs(scores - threshold).min(axis=1), scores.max(axis=1).clip(0))
    )


def _thinned(items: Encoded, order: Ints, needed: int) -> tuple[Ints, Ints]:
    """The first rows, at least so many, with only a few from each flood; and their floods."""
    read = needed
    while True:
        floods = find_floods(items[order[:read]])
        kept = floods == NO_FLOOD
        for flood in np.unique(floods[~kept]):
            kept[np.flatnonzero(floods == flood)[:FLOOD_STAND_INS]] = True
        if kept.sum() >= needed or read >= len(order):
            return order[:read][kept], floods[kept]
        read *= 4


def _cover(items: Encoded, floods: Ints, answered: Encoded, count: int) -> tuple[Ints, Flags]:
    """Greedy facility location. Returns the rows chosen, and which are these or near-copies."""
    kernel = Kernel(items, Similarity(PARAMETERS.question_ngram_weight))
    similarity = kernel.among_centres()
    covered = np.zeros(len(items), np.float32)
    if len(answered):
        covered = kernel(answered).max(axis=0).clip(0)
    copy_from = NEAR_COPY * similarity.diagonal()
    spent = covered >= copy_from
    weights = np.linspace(1, 0, len(items) + 1, dtype=np.float32)[:-1]  # the least sure come first
    gains = np.where(spent, -1, (similarity - covered).clip(0) @ weights)

    picks: list[int] = []
    while len(picks) < count and not spent.all():
        # Gains only fall, so a row that still leads once its own is renewed is the best.
        row = int(gains.argmax())
        gains[row] = (similarity[row] - covered).clip(0) @ weights
        if gains.argmax() == row:
            picks.append(row)
            covered = np.maximum(covered, similarity[row])
            spent |= (covered >= copy_from) | ((floods == floods[row]) & (floods != NO_FLOOD))
            gains[spent] = -1
    return np.array(picks, np.int64), spent
