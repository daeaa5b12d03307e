"""Let a record's categories rank the classes, while its text alone decides whether it is known."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from newkind.arrays import Floats, Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.methods.kernel.fields import FieldWeights
from newkind.methods.kernel.similarity import Expansion


@dataclass(frozen=True)
class Ranking:
    """The same fit once more, with the categories in its kernel."""

    expansion: Annotated[Expansion, Key("expansion")]
    values: Annotated[Ints, Key("values")]
    """The hashes of the categories' values that two examples or more have."""
    leave_one_out: Annotated[Floats, Key("leave_one_out")]
    familiarity: Annotated[Floats, Key("familiarity")]
    """Both for the base's validation examples."""


def familiarity(fields: FieldWeights, values: Ints, items: Encoded) -> Floats:
    """(items,): what share of the categories, by weight, has one of these values."""
    if not items.fields:
        return np.zeros(len(items), np.float32)
    parts = items.parts
    weights = fields.spread(fields.value, parts, 0) * np.isin(parts.hashes, values)
    return np.asarray(parts.summing(weights).sum(axis=1) / fields.value.sum(), np.float32)


def reranked(scores: Floats, ranks: Floats, familiar: Floats) -> Floats:
    """Each row keeps its top score, and takes the proportions of `ranks` as far as is familiar."""
    tops, top_ranks = scores.max(axis=1, keepdims=True), ranks.max(axis=1, keepdims=True)
    rows = np.flatnonzero((familiar > 0) & (tops[:, 0] > 0) & (top_ranks[:, 0] > 0))
    share = familiar[rows, None]
    mixed = (1 - share) * scores[rows] / tops[rows] + share * ranks[rows] / top_ranks[rows]
    scores = scores.copy()
    scores[rows] = mixed / np.maximum(mixed.max(axis=1, keepdims=True), 0.1) * tops[rows]
    return scores
