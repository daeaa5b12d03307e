"""Name groups of texts with SingleRank (Wan and Xiao 2008), as OpenCML does."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats
from newkind.discovery.naming.meaning import Encode, FreeNames, Naming, keywords
from newkind.discovery.naming.phrases import Word, spans, topical_runs, words_of
from newkind.encoders.encoded import Encoded

TEXTS_READ = 300
WINDOW = 10  # words
DAMPING = 0.85
STEPS = 100  # leave an error of DAMPING ** STEPS


def name_by_singlerank(
    groups: Sequence[Encoded], rivals: Floats, taken: Iterable[str], encode: Encode
) -> list[Naming]:
    """It reads each group alone, and needs neither the rivals nor the encoder."""
    names = FreeNames(taken)
    rankings = [list(single_rank((group.texts or [])[:TEXTS_READ])) for group in groups]
    return [Naming(names.take(ranked), keywords(ranked)) for ranked in rankings]


def single_rank(texts: Iterable[str]) -> dict[str, float]:
    """The texts' phrases, best first. A phrase scores the sum of its words' ranks."""
    worded = [words_of(text) for text in texts]
    ranks = word_ranks(worded)
    scores = {
        phrase: sum(ranks[word.text] for word in part)
        for words in worded
        # Filler ends a phrase. It stands in for the original's part-of-speech filter.
        for run in topical_runs(words)
        for phrase, part in spans(run)
    }
    # Rounded, so that a tie goes to the more typical text and not to a last digit.
    return dict(sorted(scores.items(), key=lambda pair: -round(pair[1], 9)))


def word_ranks(texts: Sequence[Sequence[Word]]) -> dict[str, float]:
    """PageRank over a graph whose edges count how often two words share a window."""
    vocabulary = dict.fromkeys(word.text for words in texts for word in words if word.topical)
    nodes = {word: node for node, word in enumerate(vocabulary)}
    pairs = [
        (nodes[word.text], nodes[other.text])
        for words in texts
        for place, word in enumerate(words)
        for other in words[place + 1 : place + WINDOW]
        if word.topical and other.topical and word.text != other.text
    ]
    ends = np.array(pairs, np.int64).reshape(-1, 2).T
    edges = csr_array((np.ones(len(pairs)), tuple(ends)), (len(nodes), len(nodes)))
    edges += edges.T
    ranks, degrees = np.ones(len(nodes)), np.maximum(edges.sum(axis=0), 1)
    for _ in range(STEPS):
        ranks = 1 - DAMPING + DAMPING * (edges @ (ranks / degrees))
    return dict(zip(nodes, (ranks / ranks.sum()).tolist(), strict=True))
