"""A model as it answered at one moment, to be sent to other processes."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self
from uuid import UUID, uuid4

from newkind import encoders
from newkind.items import checking
from newkind.loop import answering
from newkind.loop.core import Core
from newkind.loop.retention import Mode
from newkind.loop.snapshot import Snapshot
from newkind.loop.workers import portable
from newkind.results import Prediction
from newkind.store import classes, excerpt, settings

_loading = threading.Lock()


@dataclass(frozen=True)
class Replica:
    """It can be pickled, and needs no file. A process loads it once, however often it arrives."""

    classes: list[checking.Label] = field(compare=False)
    settled: bool = field(compare=False)
    """False until the model's first items have chosen its encoder, which no replica may do."""
    _mode: Mode = field(compare=False, repr=False)
    _choice: encoders.Choice | None = field(compare=False, repr=False)
    _device: str | None = field(compare=False)
    _rows: excerpt.Excerpt = field(compare=False, repr=False)
    _key: UUID = field(default_factory=uuid4, repr=False)

    @classmethod
    def of(cls, core: Core, device: str | None) -> Self:
        with core.database.read() as db:
            identity = settings.encoder(db, state=False)
            return cls(
                list(classes.labels(db).values()),
                bool(identity and identity.settled),
                core.mode,
                portable(core.encoding.choice),
                device or core.encoding.device,
                excerpt.take(db),
            )

    def predict(self, items: Iterable[Any]) -> list[Prediction]:
        return self._answer(checking.as_items(items), None).predictions

    def answer(
        self, items: Iterable[Any], *, ids: Iterable[object] | None, times: Iterable[Any] | None
    ) -> answering.Answers:
        """What the model's own `pool.add` takes."""
        checked = checking.as_items(items)
        details = checking.as_ids(ids, len(checked)), checking.as_times(times, len(checked))
        return self._answer(checked, list(zip(*details, strict=True)))

    def _answer(
        self, items: list[checking.Item], details: list[tuple[checking.Id | None, float]] | None
    ) -> answering.Answers:
        with _loading:  # a worker's threads all start at once
            core, snapshot = _load(self)
        return answering.answer(core, items, snapshot, details)


@lru_cache(maxsize=4)
def _load(replica: Replica) -> tuple[Core, Snapshot]:
    core = Core(None, replica._choice, replica._mode, device=replica._device, create=True)
    with core.database.write() as db:
        excerpt.put(db, replica._rows)
    snapshot = core.now()
    core.database.close()
    if snapshot.encoder:
        core.encoding.encoder(snapshot.encoder)
    return core, snapshot
