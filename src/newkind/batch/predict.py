"""Predict or collect many files. Workers take a file each, or else the batches of one."""

import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from newkind import progress
from newkind.batch import notes, paths
from newkind.batch.tables import Batch, Outcome, Reading, answer_table, ask, label_type_of
from newkind.errors import InputError
from newkind.formats.table import Location
from newkind.loop.answering import Answers
from newkind.loop.gathering import Gathering
from newkind.loop.replica import Replica
from newkind.loop.workers import Workers
from newkind.model import Model
from newkind.plurals import counted
from newkind.results import Prediction


@dataclass(frozen=True)
class Totals:
    files: int
    rows: int
    unknown: int

    def __str__(self) -> str:
        files = f" of {self.files:,} files" if self.files > 1 else ""
        return f"{counted(self.rows, 'row')}{files}; {self.unknown:,} unknown"


def answer_files(
    model: Model,
    sources: paths.Sources,
    reading: Reading,
    *,
    output: Location | None = None,
    collect: bool = False,
    show: Callable[[Prediction], None] | None = None,
    workers: Workers | None = None,
) -> Totals:
    """Write the rows with their answers to `output`, a file or a folder, and `show` each answer.

    Files are finished in their order, so that the pool is the same whoever does the work.
    """
    files = paths.expand(sources)
    if (reading.id or reading.time) and not collect:
        raise InputError("ids and times are kept only when collecting")
    whole_files = len(files) > 1 and paths.are_shared(files) and not show
    with ExitStack() as stack:
        targets: Sequence[Location | None] = [output] * len(files)
        folder = Path(output) if output is not None and paths.is_folder(output, files) else None
        if folder:
            targets = paths.targets(files, folder)
        if len(files) > 1:  # find a mistake in the last file before starting on the first
            named = [Path(file) for file in files if paths.are_shared([file])]
            list((workers.map if workers and whole_files else map)(reading.check, named))
        if folder:
            _make({Path(target).parent for target in targets if target})

        run = _Run(model, reading, collect, show, stack.enter_context(progress.task("Rows", 0)))
        jobs = list(zip(files, targets, strict=True))
        outcomes: list[Outcome] = []
        for done, (file, target) in enumerate(jobs):
            if workers and whole_files and (replica := run.replica(workers)).settled:
                drafts = stack.enter_context(_drafts(folder)) if folder else None
                outcomes += run.elsewhere(jobs[done:], replica, workers, drafts)
                break
            outcomes.append(run.here(file, target, workers))
    notes.say(files, (outcome.notes for outcome in outcomes))
    return Totals(len(files), sum(o.rows for o in outcomes), sum(o.unknown for o in outcomes))


@dataclass(frozen=True)
class _Run:
    model: Model
    reading: Reading
    collect: bool
    show: Callable[[Prediction], None] | None
    advance: progress.Advance

    def replica(self, workers: Workers) -> Replica:
        return self.model.replica(device=workers.device)

    def here(self, file: str, target: Location | None, workers: Workers | None) -> Outcome:
        """Read and write in this process."""
        asking = partial(ask, collect=self.collect)

        def answer(batches: Iterator[Batch]) -> Iterator[Answers]:
            # The first items choose the encoder, which must happen once, and so here.
            while workers is None or not (replica := self.replica(workers)).settled:
                if (batch := next(batches, None)) is None:
                    return
                yield asking(self.model, batch)
            yield from workers.map(partial(asking, replica), batches)

        def take(answers: Answers) -> None:
            self.model.pool.add(answers)
            if self.show:
                for prediction in answers.predictions:
                    self.show(prediction)
            self.advance(len(answers.predictions))

        label_type = label_type_of(self.model.classes)
        return answer_table(file, target, self.reading, label_type, answer, take)

    def elsewhere(
        self,
        jobs: Sequence[tuple[str, Location | None]],
        replica: Replica,
        workers: Workers,
        drafts: Path | None,
    ) -> Iterator[Outcome]:
        """A task may run twice, so it leaves only a draft. This process pools and renames, once."""
        parts = [
            (Path(file), drafts / f"{n}-{Path(to).name}" if drafts and to else None)
            for n, (file, to) in enumerate(jobs)
        ]
        job = partial(_answer_file, replica, self.reading, self.collect, self.model.relearns)
        results = workers.map(job, parts)
        for (outcome, answers), (_, draft), (_, target) in zip(results, parts, jobs, strict=True):
            if draft and target:
                with _writing(target):
                    draft.replace(target)
            self.model.pool.add(answers)
            self.advance(outcome.rows)
            yield outcome


def _answer_file(
    replica: Replica, reading: Reading, collect: bool, known: bool, part: tuple[Path, Path | None]
) -> tuple[Outcome, Answers]:
    source, draft = part
    if draft and not draft.parent.is_dir():
        raise InputError(
            f"a worker cannot see {draft.parents[1]}; write to storage that all of them share"
        )
    gathering = Gathering(known=known)
    answer = partial(map, partial(ask, replica, collect=collect))
    label_type = label_type_of(replica.classes)
    outcome = answer_table(source, draft, reading, label_type, answer, gathering.add)
    if gathering.dropped:
        outcome.notes.append(
            f"Dropped the first {gathering.dropped:,} unknown items: the pool cannot hold them all."
        )
    return outcome, gathering.answers()


@contextmanager
def _drafts(folder: Path) -> Iterator[Path]:
    """It takes with it whatever a killed worker left half written."""
    drafts = folder / f".newkind-{secrets.token_hex(4)}"
    _make({drafts})  # not a TemporaryDirectory, which workers of another account cannot enter
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _make(folders: set[Path]) -> None:
    for folder in folders:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _writing(path: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
