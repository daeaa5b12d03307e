"""The space in which the pool is grouped: what the known classes teach about what matters."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from newkind.arrays import Floats, Ints, blocks, unit
from newkind.encoders.encoded import Encoded

SCORE_WEIGHT = 0.7
WORD_WEIGHT = 0.5
MOST_TOPICS = 128


def embed(items: Encoded, scores: Floats, columns: Ints) -> Floats:
    """Unit rows that join meaning, wording and class scores. `columns` is -1 without a class."""
    meaning = unit(items.vectors - items.vectors.mean(axis=0))
    if (columns >= 0).any():
        meaning = unit(meaning @ _whitening(meaning[columns >= 0], columns[columns >= 0]))
    parts = [meaning, SCORE_WEIGHT * scores.clip(0, 1), WORD_WEIGHT * _topics(items.words)]
    return unit(np.hstack(parts, dtype=np.float32))


def nearest(points: Floats, centres: Floats) -> Ints:
    """Each point's nearest centre, renumbered so that no number is left unused."""
    directions = unit(centres).T
    groups = [(points[block] @ directions).argmax(axis=1) for block in blocks(len(points), 4096)]
    return np.unique(np.concatenate(groups), return_inverse=True)[1]


def group_sums(points: Floats, groups: Ints) -> Floats:
    """(groups, width)."""
    rows = np.arange(len(groups))
    sums: Floats = csr_array((np.ones(len(rows), np.float32), (groups, rows))) @ points
    return sums


def _whitening(vectors: Floats, columns: Ints) -> Floats:
    """Shrinks the directions in which members of one class differ."""
    means = group_sums(vectors, columns) / np.maximum(np.bincount(columns), 1)[:, None]
    spread = vectors - means[columns]
    variances, directions = np.linalg.eigh(spread.T @ spread)
    trust = min(0.5, len(vectors) / (len(vectors) + vectors.shape[1]))
    relative = variances / max(variances.mean(), 1e-6)
    whitening: Floats = (directions / np.sqrt(trust * relative + 1 - trust)).astype(np.float32)
    return whitening


def _topics(words: csr_array) -> Floats:
    """Latent semantic analysis of the wording, as unit rows."""
    count = min(MOST_TOPICS, words.shape[0] // 6, words.shape[1])
    if count < 2:
        return np.zeros((words.shape[0], 0), np.float32)
    uses = np.bincount(words.indices, minlength=words.shape[1])
    rarity = np.log(words.shape[0] / np.maximum(uses, 1), dtype=np.float32)
    weighted = words.multiply(rarity).tocsr()[:, uses > 1]
    if weighted.shape[1] < count:
        return np.zeros((words.shape[0], 0), np.float32)
    rows, strengths, _ = randomized_svd(weighted, count, n_iter=1, random_state=0)
    return unit((rows * strengths)[:, 1:])  # the first is what all texts share
