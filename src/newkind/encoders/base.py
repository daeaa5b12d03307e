"""What every encoder offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from newkind.arrays import Arrays, Floats
from newkind.errors import EncoderError
from newkind.items import Kind
from newkind.items.reader import Reader

CHARACTERS_A_CHUNK = 1 << 19
FILTERS = "filters"


@dataclass(frozen=True)
class Identity:
    """What a model file records of its encoder, so that its vectors never meet another's."""

    name: str
    """A Hub name, a folder, "filters" or "function"."""
    fingerprint: str
    """Covers all that shapes a vector: weights, tokenizer, pooling, quantisation and prefix."""
    revision: str | None = None
    """The Hub commit, to fetch the same weights after the Hub's have changed."""
    kind: Kind | None = "text"
    """None for a function, until the model's first items show what it reads."""
    state: Arrays = field(default_factory=dict, compare=False, repr=False)
    """All that an encoder has learned from a model's first items."""
    reader: Reader | None = None
    """What is read of each item. None until the model's first items have come."""

    @property
    def prefix(self) -> str:
        """What the encoder reads before each text. It follows the fingerprint's hash."""
        return self.fingerprint.partition(" ")[2]

    @property
    def settled(self) -> bool:
        """Whether nothing is left for the first items to decide."""
        return bool(self.kind and self.fingerprint and self.reader)


class Encoder(Protocol):
    @property
    def identity(self) -> Identity: ...

    def matches(self, stored: Identity) -> bool:
        """Whether this encoder gives the vectors that the stored one gave."""
        return self.identity.fingerprint == stored.fingerprint

    def fitted_to(self, items: Sequence[Any]) -> "Encoder":
        """The encoder for a model whose first items are these."""
        return self

    def encode(self, items: Sequence[Any]) -> Floats:
        """Unit vectors, (items, width). An item's vector does not depend on the other items."""

    def mended(self, texts: Sequence[str], vectors: Floats) -> Floats:
        """`encode`'s last step, which format 1 lacked: it marks what could not be read."""
        return vectors

    def tokens(self, texts: Sequence[str]) -> list[Floats]:
        """For each text, the last layer's (tokens, width). Of a long text, only its start."""
        raise EncoderError(
            f"the encoder {self.identity.name} gives no vector for each token; use a BERT model"
        )


def chunks(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts that are small enough to work on at once, however long each text is."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 32
        if size >= CHARACTERS_A_CHUNK or end == len(texts):
            yield slice(start, end)
            start, size = end, 0
