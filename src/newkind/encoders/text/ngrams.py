"""A text's wording as a sparse vector, for what a meaning vector blurs: names, codes and jargon.

The features are hashed runs of UTF-8 bytes, so they need no vocabulary, suit any script, and
depend on nothing but the text. Model files hold weights for them: the hash must never change.
"""

import re
import string
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from newkind.encoders.base import chunks

BUCKETS = 1 << 14
RUN_LENGTHS = (3, 4, 5)

_MARKS = string.punctuation.encode() + b"\0"
_MARKS_TO_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))
# Unlike emoji share most of their bytes. A text's vector tells them apart.
_EMOJI = re.compile(r"[\u2600-\u27bf\U0001f000-\U0001faff][\ufe0f\u200d]*")


def ngram_vectors(texts: Sequence[str]) -> csr_array:
    """Rows of unit length, (texts, BUCKETS); zeros for a text of punctuation and emoji."""
    parts = [_hash(texts[chunk]) for chunk in chunks(texts)]
    return parts[0] if len(parts) == 1 else vstack(parts, format="csr")


def _hash(texts: Sequence[str]) -> csr_array:
    texts = [text if text.isascii() else _EMOJI.sub(" ", text) for text in texts]
    cleaned = [
        b" %b " % b" ".join(text.casefold().encode().translate(_MARKS_TO_SPACES).split())
        for text in texts
    ]
    octets = np.frombuffer(b"".join(cleaned), np.uint8).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), [len(text) for text in cleaned])

    keys, runs = [], octets
    for length in range(2, max(RUN_LENGTHS) + 1):
        runs = runs[:-1] * np.uint64(0x100000001B3) + octets[length - 1 :]
        if length in RUN_LENGTHS:
            hashes = (runs * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
            starts = owners[: len(runs)]
            keys.append((starts << np.uint64(32) | hashes)[starts == owners[length - 1 :]])
    ordered = np.sort(np.concatenate(keys)).view(np.int64)
    distinct = ordered[np.diff(ordered, prepend=-1) != 0]

    bounds = np.searchsorted(distinct, np.arange(len(texts) + 1) << 32).astype(np.int32)
    counts = np.diff(bounds)
    # Signs make runs that share a bucket cancel on average, rather than look alike.
    signs = (distinct & 1).astype(np.float32) * 2 - 1
    values = signs / np.repeat(np.sqrt(counts, dtype=np.float32), counts)
    buckets = ((distinct & 0xFFFFFFFF) * BUCKETS >> 32).astype(np.int32)
    return csr_array((values, buckets, bounds), shape=(len(texts), BUCKETS))
