"""Hold collected items far from the pool, and no more of them than it could take."""

from collections import Counter, OrderedDict

from newkind.encoders import Identity
from newkind.items.checking import Id
from newkind.loop import pool
from newkind.loop.answering import Answers
from newkind.store.columns import Entry
from newkind.store.pool import DAY


class Gathering:
    """Like the pool, it keeps an item once, and lets the oldest make way."""

    def __init__(self, *, known: bool) -> None:
        """`known` says whether the pool keeps a sample of the items that were given a class."""
        self._limits = {True: pool.MOST_UNKNOWN, False: pool.MOST_KNOWN if known else 0}
        self._held: dict[bool, OrderedDict[tuple[int, Id | None], tuple[int, Entry]]] = {
            unknown: OrderedDict() for unknown in (True, False)
        }
        self._left_out: Counter[tuple[float, bool]] = Counter()
        self._encoder: Identity | None = None
        self._seen = 0
        self.dropped = 0
        """How many unknown items had to make way."""

    def add(self, answers: Answers) -> None:
        self._encoder = answers.encoder or self._encoder
        for entry, unknown in answers.entries:
            held, key = self._held[unknown], (entry.digest, entry.id)
            if key in held:
                self._left_out[entry.time // DAY, unknown] += 1
                continue
            held[key], self._seen = (self._seen, entry), self._seen + 1
            if len(held) > self._limits[unknown]:
                _, (_, oldest) = held.popitem(last=False)
                self._left_out[oldest.time // DAY, unknown] += 1
                self.dropped += unknown

    def answers(self) -> Answers:
        """For `Pool.add`, in the order in which they came."""
        rows = sorted(
            (*row, unknown) for unknown, held in self._held.items() for row in held.values()
        )
        entries = [(entry, unknown) for _, entry, unknown in rows]
        return Answers([], entries, self._encoder, self._left_out)
