"""Stream tables' rows through a model, and write them out with their predictions."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from newkind import formats
from newkind.errors import InputError, Message
from newkind.formats import Batch, Location, Names, Table
from newkind.formats.labels import in_one_cell
from newkind.formats.pictures import writable
from newkind.formats.rows import Row
from newkind.items import is_blank
from newkind.model import Predicted
from newkind.results import Prediction

if TYPE_CHECKING:
    from newkind.model import Model, Replica

ADDED_COLUMNS = ("predicted", "best", "confidence")

Write = Callable[[list[Row], list[Prediction]], None]
Types = tuple[type, type, type]
"""Of the added columns."""
Task = tuple[Batch, Message]
"""A batch without its rows, and where it starts, for errors."""


@dataclass(frozen=True)
class Reading:
    """The columns and the sheet that a user names."""

    text: Names = None
    sheet: str | None = None
    id: str | None = None
    time: str | None = None
    day_first: bool | None = None
    fields: Sequence[str] = ()

    def open(self, source: Location) -> AbstractContextManager[Table]:
        return formats.open_table(source, **asdict(self))

    def check(self, source: Location) -> None:
        with self.open(source):
            pass


@dataclass
class Outcome:
    rows: int = 0
    unknown: int = 0
    blank: int = 0
    notes: list[str] = field(default_factory=list)


def predict_batch(model: "Model | Replica", task: Task, *, collect: bool) -> Predicted:
    batch, place = task
    try:
        if collect:
            return model.answer(batch.items, ids=batch.ids, times=batch.times)
        return Predicted(model.predict(batch.items))
    except InputError as error:
        raise InputError(place, error.message) from None


def predict_tables(
    jobs: Sequence[tuple[Location, Location | None]],
    reading: Reading,
    types: Types,
    predict: Callable[[Iterator[Task]], Iterator[Predicted]],
    take: Callable[[Predicted], None] | None = None,
) -> Iterator[Outcome]:
    """Finish each (source, target) in turn. `take` sees each batch's result.

    `predict` keeps the order of the batches, and may read ahead, also into later files.
    """
    waiting: deque[tuple[Table, Batch]] = deque()

    def tasks() -> Iterator[Task]:
        for source, _ in jobs:
            name = () if os.fspath(source) == "-" else (Path(source), ": ")
            with reading.open(source) as table:
                for batch in table.item_batches():
                    waiting.append((table, batch))
                    row = f"after row {batch.start:,}, " if batch.start else ""
                    yield replace(batch, rows=[]), Message(*name, row)

    results = predict(tasks())
    for _, target in jobs:
        outcome, write = Outcome(), None
        with ExitStack() as stack:
            for answers in results:
                table, batch = waiting.popleft()
                if target is not None:
                    write = write or stack.enter_context(
                        writing(target, table, types, outcome.notes)
                    )
                    write(batch.rows, answers.predictions)
                if take:
                    take(answers)
                outcome.rows += len(batch.rows)
                blank = sum(map(is_blank, batch.items))
                outcome.blank += blank
                outcome.unknown += sum(one.label is None for one in answers.predictions) - blank
                if batch.last:
                    break
        outcome.notes[:0] = table.notes
        yield outcome


@contextmanager
def writing(
    target: Location, rows_of: Table | list[str], types: Types, notes: list[str]
) -> Iterator[Write]:
    """`rows_of` is the table that the rows come from, or the names of their columns."""
    table, columns = (rows_of, rows_of.columns) if isinstance(rows_of, Table) else (None, rows_of)
    items = table.text if table else columns[0]
    added = added_columns(columns)
    if added != ADDED_COLUMNS:
        notes.append(
            f"The input has such columns already, so the answers are in {', '.join(added)}."
        )
    whole = formats.holds_pictures(target)
    several = types[0] not in (int, str)
    flat = several and not formats.holds_lists(target)
    stated = dict(zip(added, types, strict=True))
    with formats.write_table(target, [*columns, *added], like=table, types=stated) as writer:

        def write(rows: list[Row], predictions: list[Prediction]) -> None:
            for row, prediction in zip(rows, predictions, strict=True):
                row[items] = writable(row.get(items), whole=whole)
                row.update(zip(added, cells(prediction, several), strict=True))
                if flat:
                    row[added[0]] = in_one_cell(prediction.labels)
            writer.write(rows)

        yield write
    notes += writer.notes


def added_columns(columns: Iterable[str]) -> tuple[str, ...]:
    """Names for the predictions that overwrite no column."""
    taken = {str(column).casefold() for column in columns}
    added: tuple[str, ...] = ADDED_COLUMNS
    copy = 1
    while taken.intersection(added):
        copy += 1
        added = tuple(f"{name}_{copy}" for name in ADDED_COLUMNS)
    return added


def cells(prediction: Prediction, several: bool) -> tuple[object, object, float]:
    predicted = prediction.labels if several else prediction.label
    return predicted, prediction.best, round(prediction.confidence, 4)


def added_types(model: "Model | Replica") -> Types:
    label = type(model.classes[0]) if model.classes else str
    return (list[int] if label is int else list[str]) if model.multi_label else label, label, float
