"""Features whose products stand in for a kernel, since sums cannot keep a kernel's centres.

Every feature is a whole number, and so is every step on the way to one but the cosine. Sums of
them are therefore exact, and come out the same to the bit in any order and any batches.
Model files hold such sums: nothing here may change without a new file format.
"""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats
from newkind.encoders.encoded import Encoded

LEVELS = 512  # a feature of 1 is stored as this
WAVES = 2688
FALLOFF = 1.5
NGRAM_BUCKETS = 1024
WIDE = 2048  # vectors this wide tell classes apart by themselves

_HALF = np.float32(0.5)
_VECTOR_LEVELS = 4096
_DIRECTION_LEVELS = 8


def features(items: Encoded) -> Floats:
    """(items, features), LEVELS times too large."""
    vectors = items.vectors
    parts = [vectors] if vectors.shape[1] >= WIDE else [vectors * _HALF, _waves(vectors)]
    if items.texts:
        parts.append(_folded(items.ngrams) * _HALF)
    levels: Floats = np.rint(np.hstack(parts, dtype=np.float32) * np.float32(LEVELS))
    return levels


def _waves(vectors: Floats) -> Floats:
    """Random Fourier features, less their mean, so that unlike items have a product of zero."""
    phases = np.rint(vectors * _VECTOR_LEVELS) @ _directions(vectors.shape[1])
    phases *= np.float32(FALLOFF**0.5 / (_VECTOR_LEVELS * _DIRECTION_LEVELS))
    waves: Floats = np.cos(phases, out=phases) - np.float32(np.exp(-FALLOFF / 2))
    return waves * np.float32((2 / WAVES) ** 0.5)


@lru_cache(maxsize=2)
def _directions(width: int) -> Floats:
    # Unlike Generator's, RandomState's numbers are promised never to change.
    normal = np.random.RandomState(0).standard_normal((width, WAVES))
    return np.rint(normal * _DIRECTION_LEVELS).astype(np.float32)


def _folded(ngrams: csr_array) -> Floats:
    narrow = (ngrams.data, ngrams.indices % NGRAM_BUCKETS, ngrams.indptr)
    folded: Floats = csr_array(narrow, shape=(ngrams.shape[0], NGRAM_BUCKETS)).toarray()
    return folded
