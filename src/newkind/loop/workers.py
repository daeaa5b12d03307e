"""What the loop asks of other machines, and encoding examples on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from newkind import encoders, progress
from newkind.arrays import blocks
from newkind.encoders import Identity
from newkind.items.checking import Item, Kind, kind_of
from newkind.loop.core import Core
from newkind.loop.encoding import Encoding
from newkind.store.columns import pack

Part = TypeVar("Part")
Result = TypeVar("Result")

ITEMS_A_TASK: dict[Kind | None, int] = {"text": 1024, "picture": 64, None: 1}


class Workers(Protocol):
    @property
    def device(self) -> str | None:
        """Where they run the encoder."""

    def map(self, job: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        """One result for each part, in order. A part may be run twice, so the job keeps nothing."""


def packed_vectors(
    core: Core, identity: Identity, items: Sequence[Item], workers: Workers | None
) -> list[bytes]:
    """The vectors of items that are tidied and not blank, as the model file holds them."""
    if workers is None:
        return _encode(core.encoding, identity, items)
    theirs = Encoding(
        portable(core.encoding.choice), None, core.mode, workers.device or core.encoding.device
    )
    parts = (items[block] for block in blocks(len(items), ITEMS_A_TASK[kind_of(items)]))
    vectors: list[bytes] = []
    with progress.task("Encoding", len(items)) as advance:
        for some in workers.map(partial(_encode, theirs, identity), parts):
            vectors += some
            advance(len(some))
    return vectors


def portable(choice: encoders.Choice | None) -> encoders.Choice | None:
    """The same encoder, for a process that has another working folder."""
    if choice is None or callable(choice) or choice in encoders.BUILT_IN:
        return choice
    return Path(choice).resolve() if Path(choice).is_dir() else choice


def _encode(encoding: Encoding, identity: Identity, items: Sequence[Item]) -> list[bytes]:
    return [one for _, some in encoding.blocks(identity, items) for one in pack(some.vectors)]
