"""Suggest a name and keywords for each group of texts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from newkind.arrays import Floats, unit
from newkind.discovery.naming.phrases import phrases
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
        name = next(name for name in _or_numbered(ranked) if _plain(name) not in self._used)
        self._used.add(_plain(name))
        return name


def name_by_meaning(
    groups: Sequence[Encoded], rivals: Floats, taken: Iterable[str], encode: Encode
) -> list[Naming]:
    """A good name is made of words that the group uses, means what the group means, and does not
    mean what another group or one of the `rivals` means."""
    counts = [
        Counter(phrase for text in (group.texts or [])[:TEXTS_READ] for phrase in phrases(text))
        for group in groups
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
            fits = np.stack([vectors[phrase] for phrase in some]) @ centres.T
            merits = fits[:, number] - 0.5 * np.delete(fits, number, 1).max(axis=1, initial=0)
            merits += 0.1 * np.sqrt([share[phrase] for phrase in some])
            ranked = [some[row] for row in np.argsort(-merits, kind="stable")]
        namings.append(Naming(names.take(ranked), _keywords(share, overall)))
    return namings


def _salience(phrase: str, share: dict[str, float], overall: Counter[str]) -> float:
    """How much this group uses the phrase, and how little the others do."""
    return float(share[phrase] * (share[phrase] / overall[phrase]) ** 0.5)


def _candidates(share: dict[str, float], overall: Counter[str]) -> list[str]:
    def promise(phrase: str) -> float:
        words = phrase.split()
        typical = sum(_salience(word, share, overall) for word in words if word in share)
        return float(typical * (share[phrase] / len(words)) ** 0.5)

    return sorted(sorted(share), key=promise, reverse=True)[:CANDIDATES]


def _keywords(share: dict[str, float], overall: Counter[str]) -> list[str]:
    words = sorted((phrase for phrase in share if " " not in phrase), key=lambda w: (-len(w), w))
    keywords: list[str] = []
    for word in sorted(words, key=lambda word: _salience(word, share, overall), reverse=True):
        if not any(word in other or other in word for other in keywords):
            keywords.append(word)
            if len(keywords) == KEYWORDS:
                break
    return keywords


def _or_numbered(names: list[str]) -> Iterable[str]:
    yield from names
    yield from (f"{names[0] if names else 'group'} {number}" for number in count(1))


def _plain(name: str) -> frozenset[str]:
    """Names that differ only in case, joiners or word order are the same name."""
    return frozenset(name.casefold().replace("_", " ").replace("-", " ").split())
