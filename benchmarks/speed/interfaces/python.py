"""The steps through `Model`, in a process that has loaded the encoder before."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.speed.interfaces.workloads import Steps, Workload
from benchmarks.speed.rounds import clocked
from newkind import Model, read


def steps(work: Workload, path: Path) -> Steps:
    def on_file(method: Callable[..., object], file: Path, *, labels: bool) -> None:
        rows = read(file)
        method(rows.items, rows.labels) if labels else method(rows.items)

    with Model() as warming:
        first = read(work.examples)
        warming.learn(first.items[:10], first.labels[:10])
    with Model(path) as model:
        yield "learn", clocked(on_file, model.learn, work.examples, labels=True)
    yield "open", clocked(lambda: Model(path).predict([work.item]))
    with Model(path) as model:
        yield "predict", clocked(on_file, model.predict, work.traffic, labels=False)
        yield "collect", clocked(on_file, model.collect, work.traffic, labels=False)
        yield "discover", clocked(model.discover)
        if largest := next(iter(model.proposals), None):
            yield "accept", clocked(model.accept, largest.id)
            yield "undo", clocked(model.undo)
        yield "explain", clocked(model.explain, work.item)
        yield "evaluate", clocked(on_file, model.evaluate, work.traffic, labels=True)
        yield "estimate", clocked(model.evaluate)
