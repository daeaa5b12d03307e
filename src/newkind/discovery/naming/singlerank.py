"""Name groups of texts with SingleRank (Wan and Xiao 2008), as OpenCML does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from newkind.arrays import Floats
from newkind.discovery.naming.meaning import KEYWORDS, Encode, FreeNames, Naming
from newkind.discovery.naming.phrases import Word, spans, words_of
from newkind.encoders.encoded import Encoded

TEXTS_READ = 300
WINDOW = 10  # words
DAMPING = 0.85


def name_by_singlerank(
    groups: Sequence[Encoded], rivals: Floats, taken: Iterable[str], encode: Encode
) -> list[Naming]:
    """It reads each group alone, and needs neither the rivals nor the encoder."""
    names = FreeNames(taken)
    rankings = [list(single_rank((group.texts or [])[:TEXTS_READ])) for group in groups]
    return [Naming(names.take(ranked), _keywords(ranked)) for ranked in rankings]


def single_rank(texts: Iterable[str]) -> dict[str, float]:
    """The texts' phrases, best first. A phrase scores the sum of its words' ranks."""
    worded = [words_of(text) for text in texts]
    ranks = word_ranks(worded)
    scores = {
        phrase: sum(ranks[word.text] for word in part)
        for words in worded
        # Filler ends a phrase. It stands in for the original's part-of-speech filter.
        for (_, topical), run in groupby(words, lambda word: (word.run, word.topical))
        if topical
        for phrase, part in spans(list(run))
    }
    # Rounded, so that a tie goes to the more typical text and not to a last digit.
    return dict(sorted(scores.items(), key=lambda pair: -round(pair[1], 9)))


def word_ranks(texts: Sequence[Sequence[Word]]) -> dict[str, float]:
    """PageRank over a graph whose edges count how often two words share a window."""
    import networkx  # slow to import, and the default naming does without it

    together = Counter(
        (min(word.text, other.text), max(word.text, other.text))
        for words in texts
        for place, word in enumerate(words)
        for other in words[place + 1 : place + WINDOW]
        if word.topical and other.topical and word.text != other.text
    )
    graph: networkx.Graph[str] = networkx.Graph()
    graph.add_nodes_from(word.text for words in texts for word in words if word.topical)
    graph.add_weighted_edges_from((*pair, count) for pair, count in together.items())
    return networkx.pagerank(graph, DAMPING)


def _keywords(ranked: Iterable[str]) -> list[str]:
    """The best phrases that are a single word, or have no spaces, and are no part of a better."""
    keywords: list[str] = []
    for phrase in ranked:
        if " " not in phrase and not any(phrase in other for other in keywords):
            keywords.append(phrase)
            if len(keywords) == KEYWORDS:
                break
    return keywords
