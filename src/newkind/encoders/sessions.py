"""Run ONNX graphs, one single-threaded stream a core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_alone = ContextVar("alone", default=False)


def session(graph: Path | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a stream a core beats cores that share a stream
    options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def on_all_cores(run: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    if len(jobs) <= 1 or _alone.get():
        return [run(job) for job in jobs]
    with ThreadPoolExecutor(_cores()) as threads:
        return list(threads.map(run, jobs))


@contextmanager
def one_core() -> Iterator[None]:
    """Start no threads inside this. It is for a caller that keeps every core busy itself."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


@cache
def _cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it knows a container's quota

    return int(cpu_count())
