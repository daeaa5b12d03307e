"""A model as it predicted at one moment, to be sent to other processes."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import UUID, uuid4

from newkind.items.checking import as_items
from newkind.items.labels import Label
from newkind.loop.encoding import Encoders, check_device
from newkind.loop.predict import Predicted, for_the_pool, predict
from newkind.loop.snapshot import Snapshot
from newkind.results import Prediction
from newkind.store.checkpoint import Checkpoint

_loading = threading.Lock()


@dataclass(frozen=True)
class Replica:
    """It can be pickled, and needs no file. A process loads it once, however often it arrives."""

    _checkpoint: Checkpoint = field(compare=False, repr=False)
    _encoders: Encoders = field(compare=False, repr=False)
    _key: UUID = field(default_factory=uuid4, repr=False)

    @property
    def classes(self) -> list[Label]:
        return list(self._checkpoint.labels.values())

    @property
    def multi_label(self) -> bool:
        return bool(self._checkpoint.mode["multi_label"])

    @property
    def settled(self) -> bool:
        """False until the model's first items have chosen its encoder, which no replica may do."""
        return bool(self._checkpoint.encoder and self._checkpoint.encoder.settled)

    def predict(self, items: Iterable[Any]) -> list[Prediction]:
        return predict(self._snapshot(), as_items(items)).predictions

    def answer(
        self, items: Iterable[Any], *, ids: Iterable[object] | None, times: Iterable[Any] | None
    ) -> Predicted:
        """What the model's own `pool.add` takes."""
        return for_the_pool(self._snapshot(), items, ids, times)

    def _snapshot(self) -> Snapshot:
        with _loading:  # a worker's threads all start at once
            return _load(self)


@lru_cache(maxsize=4)
def _load(replica: Replica) -> Snapshot:
    encoders = replica._encoders.portable(None)  # a copy, so that the replica stays unloaded
    check_device(encoders.device)
    if replica._checkpoint.encoder:
        encoders.get(replica._checkpoint.encoder)
    return Snapshot.of(replica._checkpoint, encoders)
