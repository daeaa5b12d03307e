"""Predict for the requests that are waiting together, without ever waiting for more."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException

from newkind.errors import InputError
from newkind.items import Id, Item, checking, kind_of
from newkind.model import Model, Predicted
from newkind.server.collector import Batch, Collector
from newkind.server.metrics import Metrics

# Work is counted in characters, with a few more for each item.
WORK_AN_ITEM = 32
WORK_A_PICTURE = 2_000
MOST_QUICK_WORK = 4_000
WORK_A_BATCH = 16_000
MOST_WAITING_BYTES = 128 << 20


@dataclass(slots=True)
class Job:
    items: list[Item]
    ids: list[Id | None]
    times: list[float]
    collect: bool
    work: int
    size: int
    """In bytes, roughly."""
    reply: asyncio.Future[Predicted]
    write: asyncio.Future[None] | None = None
    """The write to the pool that holds its batch's unknown items."""


class Batcher:
    """Long requests have a lane of their own, so that short ones never queue behind them."""

    def __init__(self, model: Model, collector: Collector | None, metrics: Metrics) -> None:
        self._collector = collector
        self._quick, self._bulk = (_Lane(model, collector, metrics) for _ in range(2))

    async def predict(
        self,
        items: Sequence[Any],
        ids: Sequence[object] | None = None,
        times: Sequence[object] | None = None,
        *,
        collect: bool = True,
    ) -> Predicted:
        """Returns once the unknown items are in the file, or the collector is in trouble."""
        # Checked alone, so that one bad request cannot fail its batch.
        checked = checking.as_items(items)
        details = checking.as_ids(ids, len(items)), checking.as_times(times, len(items))
        size = sum(
            len(str(one) if isinstance(one, dict) else one) for one in items
        ) + WORK_AN_ITEM * len(items)
        work = WORK_A_PICTURE * len(items) if kind_of(checked) == "picture" else size
        future = asyncio.get_running_loop().create_future()
        job = Job(checked, *details, collect, work, size, future)
        (self._quick if work <= MOST_QUICK_WORK else self._bulk).add(job)
        predicted = await job.reply
        if self._collector and job.write and _any_unknown(predicted):
            while not job.write.done() and (seconds := self._collector.patience()):
                await asyncio.wait([job.write], timeout=seconds)
        return predicted


class _Lane:
    def __init__(self, model: Model, collector: Collector | None, metrics: Metrics) -> None:
        self._model, self._collector, self._metrics = model, collector, metrics
        self._thread = ThreadPoolExecutor(1, "newkind-predict")
        self._waiting: deque[Job] = deque()
        self._size = 0
        self._task: asyncio.Task[None] | None = None

    def add(self, job: Job) -> None:
        if self._size > MOST_WAITING_BYTES:
            raise HTTPException(429, "too many items are waiting; try again", {"Retry-After": "5"})
        self._waiting.append(job)
        self._size += job.size
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            await self._run(self._take())

    async def _run(self, jobs: Sequence[Job]) -> None:
        done = asyncio.wrap_future(self._thread.submit(self._predict, jobs))
        await asyncio.wait([done])
        failure = done.exception()
        if isinstance(failure, InputError) and len(jobs) > 1:
            # A damaged picture, or the wrong kind of item, must fail only its own request.
            for job in jobs:
                await self._run([job])
            return
        predicted, write = (Predicted([]), None) if failure else done.result()
        rest = iter(predicted.predictions)
        written = asyncio.wrap_future(write) if write else None
        for job in jobs:
            own, job.write = list(islice(rest, len(job.items))), written
            if job.reply.cancelled():
                continue
            if failure:
                job.reply.set_exception(failure)
            else:
                job.reply.set_result(Predicted(own, predicted.revision))

    def _take(self) -> list[Job]:
        """The first jobs that fill a batch. It is collected whole, or not at all."""
        jobs: list[Job] = []
        others: list[Job] = []
        collect, work = self._waiting[0].collect, 0
        while self._waiting and work < WORK_A_BATCH:
            job = self._waiting.popleft()
            (jobs if job.collect == collect else others).append(job)
            work += job.work
        self._waiting.extendleft(reversed(others))
        self._size -= sum(job.size for job in jobs)
        return jobs

    def _predict(self, jobs: Sequence[Job]) -> tuple[Predicted, Future[None] | None]:
        items: list[Any] = [item for job in jobs for item in job.items]
        ids = [one for job in jobs for one in job.ids]
        times = [one for job in jobs for one in job.times]
        collector = self._collector if jobs[0].collect else None
        predicted = self._model.answer(items, ids=ids, times=times, pooling=bool(collector))
        self._metrics.batch(predicted.predictions)
        if not collector:
            return predicted, None
        size = predicted.nbytes + sum(job.size for job in jobs)
        batch = Batch(items, ids, times, size, predicted)
        return predicted, collector.add(batch, urgent=_any_unknown(predicted))


def _any_unknown(predicted: Predicted) -> bool:
    return any(one.label is None for one in predicted.predictions)
