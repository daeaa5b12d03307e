"""Predict or collect many files, in this process or on workers."""

import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from newkind import progress
from newkind.batch import notes, paths
from newkind.batch.tables import (
    Outcome,
    Reading,
    Task,
    added_types,
    predict_batch,
    predict_tables,
)
from newkind.errors import InputError
from newkind.formats import Location
from newkind.formats.replacing import DRAFT_PREFIX, writing_to
from newkind.model import Model, Predicted, Replica, Workers
from newkind.plurals import counted
from newkind.results import Prediction


@dataclass(frozen=True)
class Totals:
    files: int
    rows: int
    unknown: int
    blank: int = field(default=0, compare=False)
    """Among the rows. They have no prediction and are not pooled, so they are not unknown."""

    def __str__(self) -> str:
        files = f" of {self.files:,} files" if self.files > 1 else ""
        skipped = f"; skipped {counted(self.blank, 'blank row')}" if self.blank else ""
        return f"{counted(self.rows - self.blank, 'row')}{files}; {self.unknown:,} unknown{skipped}"


def predict_files(
    model: Model,
    sources: paths.Sources,
    reading: Reading,
    *,
    output: Location | None = None,
    collect: bool = False,
    show: Callable[[Prediction], None] | None = None,
    workers: Workers | None = None,
) -> Totals:
    """Write the rows with their predictions to `output`, a file or a folder, and `show` each.

    Files are finished in their order, so that the pool is the same whoever does the work.
    Workers take whole files, unless this process must see every row: then they take batches.
    """
    files, reading = paths.expand(sources), replace(reading, fields=model.fields)
    if (reading.id or reading.time) and not collect:
        raise InputError("ids and times are kept only when collecting")
    targets: Sequence[Location | None] = [output] * len(files)
    folder = Path(output) if output is not None and paths.is_folder(output, files) else None
    if folder:
        targets = paths.targets(files, folder)
    delegated = workers if folder and len(files) > 1 and not (collect or show) else None
    if len(files) > 1:  # find a mistake in the last file before starting on the first
        named = [Path(file) for file in files if paths.are_shared([file])]
        list((delegated.map if delegated else map)(reading.check, named))
    if folder:
        _make({Path(target).parent for target in targets if target})

    with progress.task("Rows", 0) as advance:

        def take(answers: Predicted) -> None:
            model.pool.add(answers)
            if show:
                for prediction in answers.predictions:
                    show(prediction)
            advance(len(answers.predictions))

        jobs = list(zip(files, targets, strict=True))
        if delegated and folder:
            outcomes = list(_by_file(model, jobs, reading, delegated, folder, advance))
        else:
            predict = partial(_by_batch, model, collect, workers)
            outcomes = list(predict_tables(jobs, reading, added_types(model), predict, take))
    notes.say(files, (outcome.notes for outcome in outcomes))
    counts = ((one.rows, one.unknown, one.blank) for one in outcomes)
    return Totals(len(files), *map(sum, zip(*counts, strict=True)))


def _by_batch(
    model: Model, collect: bool, workers: Workers | None, tasks: Iterator[Task]
) -> Iterator[Predicted]:
    # The first items choose the encoder, which must happen once, and so here.
    while workers is None or not (replica := model.replica(device=workers.device)).settled:
        if (task := next(tasks, None)) is None:
            return
        yield predict_batch(model, task, collect=collect)
    yield from workers.map(partial(predict_batch, replica, collect=collect), tasks)


def _by_file(
    model: Model,
    jobs: Sequence[tuple[str, Any]],
    reading: Reading,
    workers: Workers,
    folder: Path,
    advance: progress.Advance,
) -> Iterator[Outcome]:
    """A task may run twice, so it leaves only a draft. This process renames it, once."""
    job = partial(_predict_file, model.replica(device=workers.device), reading)
    with _drafts(folder) as drafts:
        parts = [(Path(file), drafts / f"{n}-{to.name}") for n, (file, to) in enumerate(jobs)]
        results = workers.map(job, parts)
        for outcome, (_, draft), (_, target) in zip(results, parts, jobs, strict=True):
            with writing_to(target):
                draft.replace(target)
            advance(outcome.rows)
            yield outcome


def _predict_file(replica: Replica, reading: Reading, job: tuple[Path, Path]) -> Outcome:
    _, draft = job
    if not draft.parent.is_dir():
        raise InputError(
            "a worker cannot see ", draft.parents[1], "; write to storage that all of them share"
        )
    predict = partial(map, partial(predict_batch, replica, collect=False))
    [outcome] = predict_tables([job], reading, added_types(replica), predict)
    return outcome


@contextmanager
def _drafts(folder: Path) -> Iterator[Path]:
    """A hidden folder that goes when the run ends or, if the run is killed, with the next one."""
    from filelock import FileLock

    for stale in folder.glob(f"{DRAFT_PREFIX}*/"):
        with suppress(OSError), FileLock(stale / "lock", timeout=0):
            shutil.rmtree(stale, ignore_errors=True)
    drafts = folder / f"{DRAFT_PREFIX}{secrets.token_hex(4)}"
    try:
        _make({drafts})  # not a TemporaryDirectory, which workers of another account cannot enter
        with FileLock(drafts / "lock"):
            yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _make(folders: set[Path]) -> None:
    for folder in folders:
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
