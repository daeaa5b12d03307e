"""Run jobs on Dask's workers."""

import io
import logging
import operator
import pickle
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from newkind.encoders.sessions import one_core
from newkind.errors import NewkindError
from newkind.extras import needing
from newkind.loop.encoding import Part, Result

with needing("dask", "working on a cluster"):
    import cloudpickle
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError, resolve_address

log = logging.getLogger("newkind")

TASKS_A_THREAD = 3  # enough that none idles behind a slow task, and few enough to bound memory
PATIENCE = 10  # seconds, to reach the scheduler


@dataclass(frozen=True)
class DaskWorkers:
    client: Any
    device: str | None = None

    def map(self, job: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        """Jobs and parts travel as bytes, so the scheduler needs no newkind and opens nothing."""
        name = f"newkind-{uuid4().hex}"
        unread: list[NewkindError] = []

        def readable() -> Iterator[Part]:
            try:
                yield from parts
            except NewkindError as error:  # raised in its turn, after the results before it
                unread.append(error)

        numbered = enumerate(readable())
        running: deque[Any] = deque()
        with _explained(self.client):
            # A task and not scattered data: the scheduler can then make up for any worker's death.
            shared = self._submit(f"{name}-job", pickle.loads, pickle.dumps(_Job.of(job)))
            if not self._threads():
                log.warning("The cluster has no worker yet; waiting for one.")
        try:
            while True:
                with _explained(self.client):
                    room = TASKS_A_THREAD * max(1, self._threads()) - len(running)
                for number, part in islice(numbered, max(0, room)):
                    with _explained(self.client):
                        task = operator.call, shared, _dumps(part)
                        running.append(self._submit((name, number), *task, priority=-number))
                if not running:
                    break
                with _explained(self.client):
                    result = running[0].result()
                running.popleft().release()
                if isinstance(result, NewkindError):
                    raise result
                yield pickle.loads(result)
        finally:
            for future in (*running, shared):
                future.release()
        if unread:
            raise unread[0]

    def _submit(self, key: object, *task: object, priority: int = 0) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(*task, key=key, priority=priority)

    def _threads(self) -> int:
        return sum(self.client.nthreads().values())


@contextmanager
def dask_workers(cluster: Any, device: str | None) -> Iterator[DaskWorkers]:
    """`cluster` is a client, which stays open, or a scheduler's address."""
    with ExitStack() as stack:
        if isinstance(cluster, str):
            try:
                resolve_address(cluster)  # a client is slow and loud to give up on a malformed one
                client = Client(cluster, timeout=PATIENCE, set_as_default=False)
            except (OSError, ValueError) as error:
                raise NewkindError(
                    f"cannot reach a Dask scheduler at {cluster} ({error}); "
                    "give the address that `dask scheduler` prints, such as tcp://HOST:8786"
                ) from error
            cluster = stack.enter_context(client)
        elif not isinstance(cluster, Client):
            raise NewkindError(
                f"give a Dask Client or a scheduler's address, not a {type(cluster).__name__}"
            )
        yield DaskWorkers(cluster, device)


class _Job:
    """A job that each worker unpickles once, and passes on without what it has loaded since."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled, self._lock = pickled, threading.Lock()
        self._job: Callable[[Any], Any] | None = None

    @classmethod
    def of(cls, job: Callable[[Any], Any]) -> "_Job":
        try:
            return cls(_dumps(job))
        except (TypeError, pickle.PicklingError) as error:
            raise NewkindError(
                f"the encoder function cannot be sent to workers ({error}); "
                "let it make what it needs when it is first called"
            ) from error

    def __reduce__(self) -> tuple[type["_Job"], tuple[bytes]]:
        return _Job, (self._pickled,)

    def __call__(self, part: bytes) -> bytes | NewkindError:
        with self._lock:
            job = self._job = self._job or pickle.loads(self._pickled)
        try:
            with one_core():  # Dask gives a worker one task for each of its cores
                return pickle.dumps(job(pickle.loads(part)))
        except NewkindError as error:  # raised here, it would be logged as a crash
            return error


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Path) and not value.is_absolute():
            return _path_from, (str(Path.cwd()), str(value))
        return super().reducer_override(value)


def _dumps(value: object) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


def _path_from(start: str, relative: str) -> Path:
    """A worker may have another working folder. Where it has not, the path stays as written."""
    return Path(relative) if Path.cwd() == Path(start) else Path(start, relative)


@contextmanager
def _explained(client: Any) -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise NewkindError(
            "one task ended several workers in turn, most likely for lack of memory; "
            "give them more, or split the largest file"
        ) from error
    except ImportError as error:
        raise NewkindError(
            f"a worker cannot import {error.name}; install there what is installed here"
        ) from error
    except Exception as error:  # a client without its scheduler raises all sorts
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        raise NewkindError(
            "the cluster dropped the work, or its scheduler is gone; check it, and run this again"
        ) from error
