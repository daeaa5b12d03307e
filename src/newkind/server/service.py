"""What the routes share: the model, and the helpers around it."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request

from newkind.model import Model
from newkind.results import Island
from newkind.server.access import Tokens
from newkind.server.batcher import Batcher
from newkind.server.bodies import Trial
from newkind.server.collector import Collector
from newkind.server.entities import EntityServer
from newkind.server.metrics import Metrics
from newkind.server.replies import Report

Value = TypeVar("Value")

READERS_PATIENCE = 0.25  # seconds; a reader would rather miss the last items than wait for a writer


class Remembered(Generic[Value]):
    """The last result of slow work. Callers that come during the work share it."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._last: tuple[Hashable, Value] | None = None

    def at(self, state: Callable[[], Hashable]) -> Value:
        with self._lock:
            key = state()  # only now, since the model may have changed during the wait
            if self._last is None or self._last[0] != key:
                self._last = key, self._work()
            return self._last[1]


class Service:
    def __init__(
        self,
        model: Model,
        name: str,
        tokens: Tokens,
        *,
        collect: bool,
        keep: timedelta | None,
        entity_server: EntityServer | None,
    ) -> None:
        self.model, self.name, self.tokens, self.collects = model, name, tokens, collect
        self.entity_server = entity_server
        self.metrics = Metrics(model)
        self.collector = Collector(model, self.metrics, keep)
        self.batcher = Batcher(model, self.collector if collect else None, self.metrics)
        self.discovering = threading.Lock()
        self.estimate: Remembered[Report] = Remembered(lambda: Report.of(model.evaluate()))
        self.map: Remembered[list[Island]] = Remembered(model.map)

    def flushed(self) -> Model:
        """The model, with the items that were predicted a moment ago in its pool."""
        self.collector.flush(READERS_PATIENCE)
        return self.model

    @contextmanager
    def changing(self, dry_run: bool) -> Iterator[Model]:
        """The model to change, on the route's own thread. It holds all that was predicted."""
        self.collector.flush()
        with self.model.trial() if dry_run else nullcontext():
            yield self.model


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(service_of)]


async def _changing(
    service: Served, query: Annotated[Trial, Query()]
) -> AbstractContextManager[Model]:
    return service.changing(query.dry_run)


Changing = Annotated[AbstractContextManager[Model], Depends(_changing)]
