"""Suggest a name and keywords for each group of texts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from newkind.arrays import Floats, unit
from newkind.discovery.naming.phrases import phrases
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders.encoded import Encoded

TEXTS_READ = 60
CANDIDATES = 24  # half as many name a few groups in a hundred worse
KEYWORDS = 6


@dataclass(frozen=True)
class Naming:
    name: str
    keywords: list[str]


Encode = Callable[[Sequence[str]], Floats]
Namer = Callable[[Sequence[Encoded], Floats, Iterable[str], Encode], list[Naming]]
"""It gets the groups, each with its most typical item first; the centres of the known classes;
the names that are taken; and the encoder. Its names differ from those and from each other."""


class FreeNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._used = {_plain(name) for name in taken}

    def take(self, ranked: list[str]) -> str:
        """The first of these that is free or, failing that, the first with a number."""
        stem, first = (ranked[0], 2) if ranked else ("group", 1)
        names = chain(ranked, (f"{stem} {number}" for number in count(first)))
        name = next(name for name in names if _plain(name) not in self._used)
        self._used.add(_plain(name))
        return name


def name_by_meaning(
    groups: Sequence[Encoded], rivals: Floats, taken: Iterable[str], encode: Encode
) -> list[Naming]:
    """A good name is made of words that the group uses, means what the group means, and does not
    mean what another group or one of the `rivals` means."""
    counts = [
        Counter(chain.from_iterable(phrases((group.texts or [])[:TEXTS_READ]))) for group in groups
    ]
    shares = [
        {phrase: uses / min(len(group), TEXTS_READ) for phrase, uses in counter.items()}
        for group, counter in zip(groups, counts, strict=True)
    ]
    overall: Counter[str] = Counter()
    for share in shares:
        overall.update(share)
    candidates = [_candidates(share, overall) for share in shares]
    distinct = sorted({phrase for some in candidates for phrase in some})
    vectors = dict(zip(distinct, encode(distinct), strict=True)) if distinct else {}
    centres = unit(np.stack([group.vectors.mean(axis=0) for group in groups]))
    centres = np.concatenate([centres, rivals.reshape(-1, centres.shape[1])])

    names = FreeNames(taken)
    namings = []
    for number, (share, some) in enumerate(zip(shares, candidates, strict=True)):
        ranked = []
        if some:
            cosines = np.stack([vectors[phrase] for phrase in some]) @ centres.T
            rival = np.delete(cosines, number, 1).max(axis=1, initial=0)
            ratings = cosines[:, number] - PARAMETERS.rival_weight * rival
            ratings += PARAMETERS.usage_weight * np.sqrt([share[phrase] for phrase in some])
            ranked = [some[row] for row in np.argsort(-ratings, kind="stable")]
        words = [phrase for phrase in share if " " not in phrase]
        words.sort(key=lambda word: (-_salience(word, share, overall), -len(word), word))
        namings.append(Naming(names.take(ranked), keywords(words)))
    return namings


def _salience(phrase: str, share: dict[str, float], overall: Counter[str]) -> float:
    """How much this group uses the phrase, and how little the others do."""
    return float(share[phrase] * (share[phrase] / overall[phrase]) ** 0.5)


def _candidates(share: dict[str, float], overall: Counter[str]) -> list[str]:
    def weight(phrase: str) -> float:
        words = phrase.split()
        typical = sum(_salience(word, share, overall) for word in words if word in share)
        return float(typical * (share[phrase] / len(words)) ** 0.5)

    return sorted(sorted(share), key=weight, reverse=True)[:CANDIDATES]


def keywords(ranked: Iterable[str]) -> list[str]:
    """The best phrases that have no spaces, and neither hold a better one nor are part of it."""
    chosen: list[str] = []
    for phrase in ranked:
        if " " not in phrase and not any(phrase in other or other in phrase for other in chosen):
            chosen.append(phrase)
            if len(chosen) == KEYWORDS:
                break
    return chosen


def _plain(name: str) -> frozenset[str]:
    """Names that differ only in case, joiners or word order are the same name."""
    return frozenset(name.casefold().replace("_", " ").replace("-", " ").split())
