"""The kernel, and weighted sums of it.

    k(a, b) = exp(falloff * (a.vector . b.vector - 1)) + ngram_weight * (a.ngrams . b.ngrams)

Both terms vanish between unlike items, so far from every example all scores fall to zero.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newkind.arrays import Floats, Key, blocks
from newkind.encoders.encoded import Encoded
from newkind.encoders.sessions import on_all_cores
from newkind.methods.kernel.fields import FieldWeights

FALLOFF = 3.0
ROWS_A_BLOCK = 1024


@dataclass(frozen=True)
class Similarity:
    """One kernel of that form."""

    ngram_weight: Annotated[float, Key("ngram_weight")]
    falloff: Annotated[float, Key("falloff")] = FALLOFF
    fields: Annotated[FieldWeights, Key("fields")] = field(default_factory=FieldWeights.none)

    def flat(self, items: Encoded) -> tuple[Floats, csr_array]:
        """The items' vectors and n-grams, with the fields of records weighed."""
        if not any(items.fields or ()):
            return items.vectors, items.ngrams
        return self.fields.vectors(items.parts), self.fields.ngrams(items.parts)

    def meaning(self, vectors: Floats, centres: Floats) -> Floats:
        values: Floats = vectors @ centres.T
        values -= 1
        values *= np.float32(self.falloff)
        return np.exp(values, out=values)


class Kernel:
    """k(item, centre) for fixed centres."""

    def __init__(self, centres: Encoded, similarity: Similarity) -> None:
        self._similarity = similarity
        self._ngram_weight = np.float32(similarity.ngram_weight)
        self._vectors, self._ngrams = _, ngrams = similarity.flat(centres)
        # A few buckets hold most of the overlap between texts, and are far quicker dense.
        uses = np.bincount(ngrams.indices, minlength=ngrams.shape[1])
        self._common = uses > len(centres) / 25
        self._common_ngrams = ngrams[:, self._common].toarray()
        self._rare_ngrams = ngrams[:, ~self._common].T.tocsr()

    def among_centres(self) -> Floats:
        """(centres, centres). BLAS does half the work where it sees an array twice."""
        values = self._similarity.meaning(self._vectors, self._vectors)
        values += self._overlap(self._common_ngrams, self._rare_ngrams.T.tocsr())
        return values

    def __call__(self, items: Encoded) -> Floats:
        """(items, centres)."""
        vectors, all_ngrams = self._similarity.flat(items)
        values = self._similarity.meaning(vectors, self._vectors)
        for block in blocks(len(items), ROWS_A_BLOCK):
            ngrams = all_ngrams[block]
            values[block] += self._overlap(
                ngrams[:, self._common].toarray(), ngrams[:, ~self._common]
            )
        return values

    def _overlap(self, common_ngrams: Floats, rare_ngrams: csr_array) -> Floats:
        overlap: Floats = common_ngrams @ self._common_ngrams.T
        overlap += (rare_ngrams @ self._rare_ngrams).toarray()
        overlap *= self._ngram_weight
        return overlap

    def expansion(self, weights: Floats) -> "Expansion":
        ngram_weights = self._ngrams.T @ (self._ngram_weight * weights)
        return Expansion(
            self._similarity,
            self._vectors.astype(np.float16),
            np.ascontiguousarray(weights),
            ngram_weights.astype(np.float16),
        )


@dataclass(frozen=True)
class Expansion:
    """The function `item -> sum over centres of k(item, centre) * weights[centre]`.

    The n-gram term is linear, so it is summed once into a weight for each bucket.
    """

    similarity: Annotated[Similarity, Key("similarity")]
    centres: Annotated[NDArray[np.float16], Key("centres")]
    """(centres, width)."""
    weights: Annotated[Floats, Key("weights")]
    """(centres, classes)."""
    ngram_weights: Annotated[NDArray[np.float16], Key("word_weights")]
    """(buckets, classes)."""

    @cached_property
    def _widened(self) -> tuple[Floats, Floats]:
        return self.centres.astype(np.float32), self.ngram_weights.astype(np.float32)

    @property
    def background(self) -> Floats:
        """(classes,): its value for an item that has nothing in common with any centre."""
        return np.asarray(self.weights.sum(axis=0) * np.exp(-self.similarity.falloff), np.float32)

    def __call__(self, items: Encoded) -> Floats:
        """(items, classes)."""
        centres, ngram_weights = self._widened
        vectors, ngrams = self.similarity.flat(items)
        parts = blocks(len(items), ROWS_A_BLOCK)
        if len(parts) > 1:  # a sparse product takes one core, and with many classes it is slow
            scores: Floats = np.vstack(
                on_all_cores(lambda rows: ngrams[rows] @ ngram_weights, parts)
            )
        else:
            scores = ngrams @ ngram_weights
        for block in parts:
            scores[block] += self.similarity.meaning(vectors[block], centres) @ self.weights
        return scores
