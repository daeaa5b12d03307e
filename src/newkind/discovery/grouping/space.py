"""The space in which the pool is grouped: what the known classes teach about what matters."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from newkind.arrays import Floats, Ints, blocks, unit
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders.encoded import Encoded
from newkind.encoders.sessions import on_all_cores

TOPIC_SAMPLE = 6000
ROWS_A_BLOCK = 1024


def embed(items: Encoded, scores: Floats, class_indices: Ints) -> Floats:
    """Unit rows that join meaning, wording and class scores.

    The items must be in a shuffled order. `class_indices` is negative without a class.
    """
    mean, known = items.vectors.mean(axis=0), class_indices >= 0
    whitening = None
    if known.any():
        whitening = _whitening(unit(items.vectors[known] - mean), class_indices[known])
    topics = topics_of(items)
    points = np.empty((len(items), len(mean) + scores.shape[1] + topics.shape[1]), np.float32)

    def place(block: slice) -> None:
        meaning = unit(items.vectors[block] - mean)
        if whitening is not None:
            meaning = unit(meaning @ whitening)
        classes = PARAMETERS.score_weight * scores[block].clip(0, 1)
        wording = PARAMETERS.ngram_weight * unit(items[block].ngrams @ topics)
        points[block] = unit(np.hstack([meaning, classes, wording]))

    on_all_cores(place, blocks(len(items), ROWS_A_BLOCK))
    return points


def nearest(points: Floats, centres: Floats) -> Ints:
    """Each point's nearest centre, renumbered so that no number is left unused."""
    return np.unique(nearest_row(points, centres), return_inverse=True)[1]


def nearest_row(points: Floats, centres: Floats) -> Ints:
    directions = unit(centres).T
    groups = [(points[block] @ directions).argmax(axis=1) for block in blocks(len(points), 4096)]
    return np.concatenate(groups)


def group_sums(points: Floats, groups: Ints) -> Floats:
    """(groups, width)."""
    rows = np.arange(len(groups))
    sums: Floats = csr_array((np.ones(len(rows), np.float32), (groups, rows))) @ points
    return sums


def _whitening(vectors: Floats, class_indices: Ints) -> Floats:
    """Shrinks the directions in which members of one class differ."""
    means = group_sums(vectors, class_indices) / np.maximum(np.bincount(class_indices), 1)[:, None]
    spread = vectors - means[class_indices]
    variances, directions = np.linalg.eigh(spread.T @ spread)
    strength = min(PARAMETERS.most_whitening, len(vectors) / (len(vectors) + vectors.shape[1]))
    relative = variances / max(variances.mean(), 1e-6)
    whitening: Floats = (directions / np.sqrt(strength * relative + 1 - strength)).astype(
        np.float32
    )
    return whitening


def topics_of(items: Encoded) -> Floats:
    """(buckets, topics): latent semantic analysis of the wording."""
    ngrams = items[:TOPIC_SAMPLE].ngrams
    count = min(PARAMETERS.most_topics, ngrams.shape[0] // 6)
    uses = np.bincount(ngrams.indices, minlength=ngrams.shape[1])
    shared = uses > 1
    if not 2 <= count <= shared.sum():
        return np.zeros((ngrams.shape[1], 0), np.float32)
    rarity = np.log(ngrams.shape[0] / uses[shared], dtype=np.float32)
    weighted = ngrams[:, shared].multiply(rarity).tocsr()
    *_, directions = randomized_svd(weighted, count, n_iter=1, random_state=0)
    topics = np.zeros((len(uses), count - 1), np.float32)
    topics[shared] = (directions[1:] * rarity).T  # the first is what all texts share
    return topics
