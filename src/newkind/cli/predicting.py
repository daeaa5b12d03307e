"""The predict command, and streaming a file's rows through a model."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from newkind import progress
from newkind.cli import options as o
from newkind.cli.output import say, say_all, shorten, shown, write_json, write_rows
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind import Model
    from newkind.formats import Table
    from newkind.results import Prediction

ROWS_A_BATCH = 8192
PICTURES_A_BATCH = 512
ADDED_COLUMNS = ("predicted", "best", "confidence")

Batch = tuple[list[dict[str, object]], list["Prediction"]]


def predict(
    path: o.ModelPath,
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="Texts, or pictures' paths.")
    ] = None,
    source: Annotated[
        str | None, Option("--input", metavar="FILE", help="A table, a folder, or - for stdin.")
    ] = None,
    target: Annotated[
        str | None, Option("--output", metavar="FILE", help=".csv, .xlsx, .jsonl or .parquet.")
    ] = None,
    collect: Annotated[bool, Option("--collect", help="Also add the items to the pool.")] = False,
    text: o.Text = None,
    id_column: o.IdColumn = None,
    time_column: o.TimeColumn = None,
    sheet: o.Sheet = None,
    as_json: o.Json = False,
) -> None:
    """Label texts or pictures, or say that they are unknown."""
    from newkind import formats

    if (source is None) == (not texts):
        raise InputError("give either texts or --input FILE")
    if source is None and (text or id_column or time_column or sheet):
        raise InputError("--text, --id, --time and --sheet describe the file of --input")
    if (id_column or time_column) and not collect:
        raise InputError("--id and --time are kept only with --collect")
    if as_json and target:
        raise InputError("--json prints; for JSON in a file, give --output a .jsonl name")
    model = o.open_model(path)
    if target:
        o.refuse_overwriting(path, target)

    with ExitStack() as stack:
        table = None
        batches: Iterable[Batch]
        if source is None:
            given = o.items(texts, model)
            answers = (model.collect if collect else model.predict)(given)
            batches = [([{o.noun(model): one} for one in given], answers)]
        else:
            table = stack.enter_context(formats.open_table(source, text=text, sheet=sheet))
            batches = stream(model, table, collect, id_column, time_column)

        if as_json:
            for _, predictions in batches:
                for prediction in predictions:
                    write_json(prediction.as_json())
        elif table is None and target is None:
            _show(*next(iter(batches)), o.noun(model))
        else:
            _save(batches, target or "-", table, table.text if table else o.noun(model))


def stream(
    model: "Model", table: "Table", collect: bool, id_column: str | None, time_column: str | None
) -> Iterator[Batch]:
    ids = table.column(id_column) if id_column else None
    times = table.column(time_column) if time_column else None
    done = unknown = 0
    with progress.task("Rows", 0) as advance:
        for rows in table.batches(PICTURES_A_BATCH if table.holds_pictures else ROWS_A_BATCH):
            items: list[Any] = [table.item(row, n) for n, row in enumerate(rows, done + 1)]
            try:
                predictions = (
                    model.collect(
                        items,
                        ids=[row.get(ids) for row in rows] if ids else None,
                        times=[row.get(times) for row in rows] if times else None,
                    )
                    if collect
                    else model.predict(items)
                )
            except InputError as error:
                raise InputError(f"after row {done:,}, {error}" if done else str(error)) from None
            yield rows, predictions
            done += len(rows)
            unknown += sum(prediction.label is None for prediction in predictions)
            advance(len(rows))
    say_all(table.notes)
    say(f"{'Collected' if collect else 'Predicted'} {done:,} rows; {unknown:,} unknown.")


def _show(rows: list[dict[str, object]], predictions: list["Prediction"], column: str) -> None:
    write_rows(
        [f"~{column}", "predicted", "best", ">confidence"],
        [
            [
                shorten(row[column]),
                shown(one.label),
                "" if one.best is None else one.best,
                f"{one.confidence:.2f}",
            ]
            for row, one in zip(rows, predictions, strict=True)
        ],
    )


def _save(batches: Iterable[Batch], target: str, table: "Table | None", items: str) -> None:
    from newkind import formats
    from newkind.formats.pictures import writable

    columns = table.columns if table else [items]
    taken = {column.casefold() for column in columns}
    added, copy = list(ADDED_COLUMNS), 1
    while taken.intersection(added):
        copy += 1
        added = [f"{name}_{copy}" for name in ADDED_COLUMNS]
    if copy > 1:
        say(f"The input has such columns already, so the answers are in {', '.join(added)}.")
    whole = formats.holds_pictures(target)
    with formats.write_table(target, [*columns, *added], like=table) as writer:
        for rows, predictions in batches:
            for row, one in zip(rows, predictions, strict=True):
                row[items] = writable(row[items], whole=whole)
                row.update(zip(added, (one.label, one.best, round(one.confidence, 4)), strict=True))
            writer.write(rows)
    say_all(writer.notes)
