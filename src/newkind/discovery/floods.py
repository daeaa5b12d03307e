"""Find floods: many texts that fill in one template with another number, name or date."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import regex
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.discovery.naming.phrases import UNSPACED
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders.encoded import Encoded

NO_FLOOD = -1
SEED_SIZE = 3  # texts
BANDS, HASHES_A_BAND = 8, 3

_WORD = regex.compile(
    rf"(?V1)[{UNSPACED}]|[\w--[{UNSPACED}]](?:[-./:@#=?&]*[\w--[{UNSPACED}]])*|\p{{So}}"
)
_CODE = regex.compile(r"[\d@]|://")


def find_floods(items: Encoded) -> Ints:
    """A number for each item's flood, or NO_FLOOD. Pictures make none."""
    floods = np.full(len(items), NO_FLOOD)
    tried = np.zeros(len(items), bool)
    words = _Words(items.texts or [])
    for seed in words.seeds():
        if tried[seed].any():
            continue
        # A few copies can share a name by chance, so the template is taken again from all.
        holders, filled = words.holders(words.template(seed))
        holders, filled = words.holders(words.template(np.union1d(holders[filled < np.inf], seed)))
        is_copy = (filled < np.inf) & (floods[holders] == NO_FLOOD)
        copies = holders[is_copy]
        tried[seed] = tried[copies] = True
        # A signature or a stock phrase is mostly found in texts that go on to say more.
        if len(copies) < max(PARAMETERS.least_copy_share * np.sum(floods[holders] == NO_FLOOD), 1):
            continue
        # People also write alike, but not in such numbers.
        if (
            len(copies)
            >= PARAMETERS.least_flood * PARAMETERS.flood_growth ** filled[is_copy].mean()
        ):
            floods[copies] = copies[0]
            tried = floods != NO_FLOOD  # it may have hidden one with a part of its template
    return floods


class _Words:
    """Which words each text has. All numbers, codes and addresses are one word."""

    def __init__(self, texts: Sequence[str]) -> None:
        vocabulary: dict[str, int] = {}

        @cache
        def numbers(token: str) -> list[int]:
            words = ("0" if _CODE.search(word) else word for word in _WORD.findall(token))
            return [vocabulary.setdefault(word, len(vocabulary)) for word in words]

        rows = [{n for token in text.split() for n in numbers(token)} for text in texts]
        self._sizes = np.array([len(row) for row in rows], np.int64)
        indices = np.array([number for row in rows for number in row], np.int64)
        self._rows = csr_array(
            (np.ones(len(indices), np.float32), indices, np.append(0, self._sizes.cumsum())),
            (len(texts), len(vocabulary)),
        )
        self._columns = self._rows.T.tocsr()
        capitals = np.array([word[0].isupper() for word in vocabulary], bool)
        self._weights = np.where(capitals, PARAMETERS.name_weight, 1).astype(np.float32)
        self._totals = self._rows @ self._weights

    def seeds(self) -> Iterator[Ints]:
        """A few texts that fit one template. MinHash sorts such texts next to each other."""
        random, rows = np.random.default_rng(0), np.flatnonzero(self._sizes)
        for _ in range(BANDS if len(rows) else 0):
            hashes = random.integers(1 << 20, size=(HASHES_A_BAND, self._rows.shape[1]))
            keys = [
                np.minimum.reduceat(h[self._rows.indices], self._rows.indptr[rows]) for h in hashes
            ]
            order = rows[np.lexsort(keys)]
            seeds = order[: len(order) - len(order) % SEED_SIZE].reshape(-1, SEED_SIZE)
            shared = self._rows[seeds[:, 0]]
            for others in seeds.T[1:]:
                shared = shared * self._rows[others]
            size, weight = shared.sum(axis=1)[:, None], (shared @ self._weights)[:, None]
            yield from seeds[(self._filled(seeds, size, weight) < np.inf).all(axis=1)]

    def template(self, rows: Ints) -> Ints:
        words, uses = np.unique(self._rows[rows].indices, return_counts=True)
        return words[uses > 0.75 * len(rows)]

    def holders(self, template: Ints) -> tuple[Ints, Floats]:
        """The texts that have nearly all of the template's words, and what each fills in."""
        columns = self._columns[template]
        size, weight = columns.sum(axis=0), self._weights[template] @ columns
        rows = np.flatnonzero(size >= max(0.85 * len(template), 1))
        return rows, self._filled(rows, size[rows], weight[rows])

    def _filled(self, rows: Ints, size: Ints, weight: Floats) -> Floats:
        """The weight of the texts' words outside a template; infinite if they are no copies."""
        filled = self._totals[rows] - weight
        fits = size >= PARAMETERS.least_template_share * self._sizes[rows]
        return np.where(fits & (filled <= PARAMETERS.most_filled), filled, np.inf)
