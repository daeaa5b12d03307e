"""Judge suggested names by whether another encoder leads from them to the true class."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from benchmarks.protocols.data import Rows
from benchmarks.protocols.systems import Remembering
from newkind.discovery.naming.singlerank import TEXTS_READ, single_rank
from newkind.items.labels import spoken
from newkind.results import Proposal

JUDGE = "intfloat/e5-small-v2"  # of another family than the model's own encoder
PURE = 0.8


def name_figures(proposals: Sequence[Proposal], train: Rows) -> dict[str, float]:
    truth = dict(zip(train.items, train.labels, strict=True))
    pure = []
    for proposal in proposals:
        [(label, count)] = Counter(truth[item] for item in proposal.items).most_common(1)
        if count >= PURE * proposal.size:
            pure.append((proposal, label))
    if not pure:
        return {}
    figures = {}
    for title, names in (
        ("names right", [proposal.name for proposal, _ in pure]),
        ("SingleRank's", [_single_rank(proposal.items) for proposal, _ in pure]),
    ):
        firsts = classes_named(names, train.classes)
        figures[title] = 100 * np.mean(firsts == [label for _, label in pure])
    return figures


def classes_named(names: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """For each name, the class whose own name is most like it."""
    likeness = _judged(names) @ _judged([spoken(label) for label in classes]).T
    return np.array(classes)[likeness.argmax(axis=1)]


def _single_rank(texts: Sequence[str]) -> str:
    return next(iter(single_rank(texts[:TEXTS_READ])), "")


def _judged(names: Sequence[str]) -> np.ndarray:
    return Remembering(JUDGE)([f"query: {name}" for name in names])
