"""Judge suggested names by whether another encoder leads from them to the true class."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.protocols.data import Rows
from benchmarks.protocols.systems import Remembering
from newkind.results import Proposal
from newkind.values import spoken

JUDGE = "intfloat/e5-small-v2"  # of another family than the model's own encoder
PURE = 0.8
WINDOW = 10


def name_figures(proposals: Sequence[Proposal], train: Rows) -> dict[str, float]:
    truth = dict(zip(train.items, train.labels, strict=True))
    pure = []
    for proposal in proposals:
        [(label, count)] = Counter(truth[item] for item in proposal.items).most_common(1)
        if count >= PURE * proposal.size:
            pure.append((proposal, label))
    if not pure:
        return {}
    classes = _judged([spoken(label) for label in train.classes])
    figures = {}
    for title, names in (
        ("names right", [proposal.name for proposal, _ in pure]),
        ("SingleRank's", [single_rank(proposal.items) for proposal, _ in pure]),
    ):
        firsts = np.array(train.classes)[(_judged(names) @ classes.T).argmax(axis=1)]
        figures[title] = 100 * np.mean(firsts == [label for _, label in pure])
    return figures


def single_rank(texts: Sequence[str]) -> str:
    """Wan and Xiao's SingleRank, with stop words in place of a part-of-speech filter."""
    import networkx

    graph, phrases = networkx.Graph(), set()
    for text in texts:
        words = re.findall(r"\w+(?:'\w+)?", text.lower())
        kept = [(place, word) for place, word in enumerate(words) if not _is_stop(word)]
        for number, (place, word) in enumerate(kept):
            graph.add_node(word)
            for later, other in kept[number + 1 : number + WINDOW]:
                if later - place < WINDOW and other != word:
                    weight = graph.get_edge_data(word, other, {"weight": 0})["weight"]
                    graph.add_edge(word, other, weight=weight + 1)
        phrases |= {tuple(run)[:4] for stop, run in groupby(words, _is_stop) if not stop}
    ranks = networkx.pagerank(graph)
    return " ".join(max(sorted(phrases), key=lambda run: sum(map(ranks.get, run)), default=()))


def _is_stop(word: str) -> bool:
    return word in ENGLISH_STOP_WORDS or "'" in word


def _judged(names: Sequence[str]) -> np.ndarray:
    return Remembering(JUDGE)([f"query: {name}" for name in names])
