"""Stream one table's rows through a model, and write them out with their answers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from newkind import formats
from newkind.errors import InputError
from newkind.formats import Table
from newkind.formats.pictures import writable
from newkind.formats.rows import Row
from newkind.formats.table import Location
from newkind.loop.answering import Answers
from newkind.results import Prediction

if TYPE_CHECKING:
    from newkind.loop.replica import Replica
    from newkind.model import Model

ROWS_A_BATCH = 8192
PICTURES_A_BATCH = 512
ADDED_COLUMNS = ("predicted", "best", "confidence")

Write = Callable[[list[Row], list[Prediction]], None]


@dataclass(frozen=True)
class Reading:
    """The columns and the sheet that a user names."""

    text: str | None = None
    sheet: str | None = None
    id: str | None = None
    time: str | None = None

    @contextmanager
    def open(self, source: Location) -> Iterator[tuple[Table, str | None, str | None]]:
        """The table, with its column of ids and its column of times."""
        with formats.open_table(source, text=self.text, sheet=self.sheet) as table:
            ids, times = (table.column(name) if name else None for name in (self.id, self.time))
            yield table, ids, times

    def check(self, source: Location) -> None:
        with self.open(source):
            pass


@dataclass(frozen=True)
class Batch:
    items: list[Any]
    ids: list[Any] | None
    times: list[Any] | None
    place: str
    """Where it starts, for messages."""


@dataclass
class Outcome:
    rows: int = 0
    unknown: int = 0
    notes: list[str] = field(default_factory=list)


def ask(model: "Model | Replica", batch: Batch, *, collect: bool) -> Answers:
    try:
        if collect:
            return model.answer(batch.items, ids=batch.ids, times=batch.times)
        return Answers(model.predict(batch.items))
    except InputError as error:
        raise InputError(f"{batch.place}{error}") from None


def answer_table(
    source: Location,
    target: Location | None,
    reading: Reading,
    label_type: type,
    answer: Callable[[Iterator[Batch]], Iterable[Answers]],
    take: Callable[[Answers], None],
) -> Outcome:
    """`answer` keeps the order of the batches, and may read ahead. `take` sees each result."""
    outcome = Outcome()
    waiting: deque[list[Row]] = deque()
    with ExitStack() as stack:
        table, ids, times = stack.enter_context(reading.open(source))
        write = None
        if target is not None:
            write = stack.enter_context(writing(target, table, label_type, outcome.notes))

        def batches() -> Iterator[Batch]:
            name, done = "" if os.fspath(source) == "-" else f"{os.fspath(source)}: ", 0
            for rows in table.batches(PICTURES_A_BATCH if table.holds_pictures else ROWS_A_BATCH):
                waiting.append(rows)
                yield Batch(
                    [table.item(row, number) for number, row in enumerate(rows, done + 1)],
                    [row.get(ids) for row in rows] if ids else None,
                    [row.get(times) for row in rows] if times else None,
                    f"{name}after row {done:,}, " if done else name,
                )
                done += len(rows)

        for answers in answer(batches()):
            rows = waiting.popleft()
            take(answers)
            if write:
                write(rows, answers.predictions)
            outcome.rows += len(rows)
            outcome.unknown += sum(one.label is None for one in answers.predictions)
    outcome.notes[:0] = table.notes
    return outcome


@contextmanager
def writing(
    target: Location, rows_of: Table | str, label_type: type, notes: list[str]
) -> Iterator[Write]:
    """`rows_of` is the table that the rows come from, or the name of their only column."""
    table, items = (None, rows_of) if isinstance(rows_of, str) else (rows_of, rows_of.text)
    columns = table.columns if table else [items]
    added = added_columns(columns)
    if added != ADDED_COLUMNS:
        notes.append(
            f"The input has such columns already, so the answers are in {', '.join(added)}."
        )
    whole = formats.holds_pictures(target)
    types = dict(zip(added, (label_type, label_type, float), strict=True))
    with formats.write_table(target, [*columns, *added], like=table, types=types) as writer:

        def write(rows: list[Row], predictions: list[Prediction]) -> None:
            for row, prediction in zip(rows, predictions, strict=True):
                row[items] = writable(row[items], whole=whole)
                row.update(zip(added, cells(prediction), strict=True))
            writer.write(rows)

        yield write
    notes += writer.notes


def added_columns(columns: Iterable[str]) -> tuple[str, ...]:
    """Names for the answers that overwrite no column."""
    taken = {str(column).casefold() for column in columns}
    added: tuple[str, ...] = ADDED_COLUMNS
    copy = 1
    while taken.intersection(added):
        copy += 1
        added = tuple(f"{name}_{copy}" for name in ADDED_COLUMNS)
    return added


def cells(prediction: Prediction) -> tuple[object, object, float]:
    return prediction.label, prediction.best, round(prediction.confidence, 4)


def label_type_of(classes: Sequence[object]) -> type:
    return type(classes[0]) if classes else str
