"""What every encoder offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from newkind.arrays import Floats

CHARACTERS_A_CHUNK = 1 << 19


@dataclass(frozen=True)
class Identity:
    """What a model file records of its encoder, so that its vectors never meet another's."""

    name: str
    """A Hub name, a folder, or "function"."""
    fingerprint: str
    """Covers all that shapes a vector: weights, tokenizer, pooling and quantisation."""
    revision: str | None = None
    """The Hub commit, to fetch the same weights after the Hub's have changed."""


class Encoder(Protocol):
    @property
    def identity(self) -> Identity: ...

    def matches(self, stored: Identity) -> bool:
        """Whether this encoder gives the vectors that the stored one gave."""
        return self.identity.fingerprint == stored.fingerprint

    def encode(self, items: Sequence[str]) -> Floats:
        """Unit vectors, (items, width). An item's vector does not depend on the other items."""


def chunks(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts that are small enough to work on at once, however long each text is."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 32
        if size >= CHARACTERS_A_CHUNK or end == len(texts):
            yield slice(start, end)
            start, size = end, 0
