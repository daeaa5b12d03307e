"""Choose the examples that best stand for their classes, when only so many may be kept."""

import numpy as np

from newkind.arrays import Flags, Floats, Ints, blocks
from newkind.methods.kernel.similarity import Similarity

MOST_TARGETS = 2048  # a sample this large shows where a class lies

meaning = Similarity(ngram_weight=0).meaning


def choose(vectors: Floats, class_indices: Ints, memory: int) -> Flags:
    """Which examples to keep. They must be in a shuffled order."""
    groups, sizes = np.unique(class_indices, return_counts=True)
    kept = np.ones(len(class_indices), bool)
    for group, size, quota in zip(groups, sizes, quotas(sizes, memory), strict=True):
        if quota < size:
            rows = np.flatnonzero(class_indices == group)
            kept[rows] = False
            kept[rows[herd(vectors[rows], quota)]] = True
    return kept


def quotas(sizes: Ints, memory: int) -> Ints:
    """Equal shares of the memory. What a small class leaves over goes to the larger ones."""
    shares = np.zeros_like(sizes)
    for done, group in enumerate(np.argsort(sizes, kind="stable")):
        shares[group] = min(sizes[group], (memory - shares.sum()) // (len(sizes) - done))
    return shares


def herd(vectors: Floats, count: int) -> Ints:
    """Rows, each chosen to bring the mean of those chosen nearest to the mean of all.

    The means are taken in the kernel's space, where they match only if the spread does too.
    """
    targets = vectors[:MOST_TARGETS]
    attraction = np.concatenate(
        [meaning(vectors[block], targets).mean(axis=1) for block in blocks(len(vectors), 4096)]
    )
    repulsion = np.zeros(len(vectors), np.float32)
    chosen = np.empty(count, np.int64)
    for step in range(count):
        chosen[step] = row = np.argmax(attraction - repulsion / (step + 1))
        repulsion += meaning(vectors[row : row + 1], vectors)[0]
        repulsion[row] = np.inf
    return chosen
