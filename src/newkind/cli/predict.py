"""The predict, sort and explain commands."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import shorten, shown, write, write_json, write_rows
from newkind.errors import InputError
from newkind.plurals import counted

if TYPE_CHECKING:
    from newkind import Model
    from newkind.results import Prediction


def predict(
    path: o.ModelPath,
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="Texts, or pictures' paths.")
    ] = None,
    fields: o.Fields = None,
    sources: Annotated[
        list[str] | None,
        Option("--input", metavar="FILE...", help="Tables, patterns, folders, or - for stdin."),
    ] = None,
    target: Annotated[
        str | None,
        Option(
            "--output",
            metavar="FILE",
            help=".csv, .xlsx, .jsonl or .parquet; a folder for several inputs.",
        ),
    ] = None,
    collect: Annotated[bool, Option("--collect", help="Also add the items to the pool.")] = False,
    text: o.Text = None,
    id_column: o.IdColumn = None,
    time_column: o.TimeColumn = None,
    day_first: o.DayFirst = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
    scheduler: o.Scheduler = None,
    as_json: o.Json = False,
) -> None:
    """Label texts or pictures, or say that they are unknown."""
    from newkind.batch import paths
    from newkind.batch.predict import predict_files
    from newkind.batch.tables import Reading

    if sources and texts and all(map(os.path.exists, texts)):  # the shell has expanded a pattern
        sources, texts = [*sources, *texts], None
    if sum(map(bool, (sources, texts, fields))) != 1:
        raise InputError("give either texts or --input FILE, or one record with --field")
    if not sources and (text or id_column or time_column or sheet):
        raise InputError("--text, --id, --time and --sheet describe the file of --input")
    if not sources and scheduler:
        raise InputError("--scheduler works on the files of --input")
    if as_json and target:
        raise InputError("--json prints; for JSON in a file, give --output a .jsonl name")
    model = o.open_model(path, None if scheduler else device)
    if target:
        o.refuse_overwriting(path, target)
    if not sources:
        items = [o.record(fields, model)] if fields else _arguments(model, texts)
        _predict_items(model, items, target, collect=collect, as_json=as_json)
        return

    files = paths.expand(sources)
    if len(files) > 1 and not (target or as_json or collect):
        raise InputError(f"{len(files):,} files need --output FOLDER, --json or --collect")
    with o.workers(scheduler, device) as workers:
        totals = predict_files(
            model,
            files,
            Reading(text, sheet, id_column, time_column, day_first),
            output=target or (None if as_json or len(files) > 1 else "-"),
            collect=collect,
            show=_print if as_json else None,
            workers=workers,
        )
    say(f"{'Collected' if collect else 'Predicted'} {totals}.")


def sort(
    path: o.ModelPath,
    source: Annotated[
        Path, Argument(metavar="FOLDER", help="Pictures, or files of one text each.")
    ],
    target: Annotated[Path, Argument(metavar="TARGET", help="A new folder.")],
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Copy a folder's files into a folder for each class. Unknown ones lie loose beside them."""
    from newkind.batch.sort import sort_folder

    counts = sort_folder(o.open_model(path, device), source, target)
    if as_json:
        write_json([{"label": label, "files": files} for label, files in counts.most_common()])
    else:
        write_rows(["class", ">files"], [[shown(label), n] for label, n in counts.most_common()])
    say(f"Copied {counted(counts.total(), 'file')} to {target}.")


def explain(
    path: o.ModelPath,
    text: Annotated[str | None, Argument(help="A text, or a picture's path.")] = None,
    fields: o.Fields = None,
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Show what was read, and the examples and words behind a prediction."""
    from newkind.items.records import field_name

    if (text is None) != bool(fields):
        raise InputError("give either a text, or a record with --field")
    model = o.open_model(path, device)
    [item] = [o.record(fields, model)] if fields else o.items([text or ""], model)
    why = model.explain(item)
    if as_json:
        write_json(why.as_json())
        return
    made = why.prediction
    verdict = f"Unknown. Nearest: {made.best}" if made.label is None else f"Class: {made.label}"
    line = f"the threshold is {why.threshold:.2f}"
    if why.least_confidence is not None:
        line = f"its precision takes a confidence of {why.least_confidence:.2f}"
    write(
        f"{verdict}, with confidence {made.confidence:.2f} and a score of {made.score:.2f}; {line}."
    )
    if others := [f"{label} ({x:.2f})" for label, x in made.ranking if label in made.labels[1:]]:
        write(f"Also: {', '.join(others)}.")
    if isinstance(why.read, str) and why.read.split() != str(item).split():
        write(f"Read as: {why.read}")
    if isinstance(why.read, dict) and why.fields:
        write()
        write_rows(
            [">score for best", ">confidence", "field", "~read as"],
            [
                [
                    f"{one.weight:+.2f}",
                    f"{one.confidence:+.2f}",
                    one.name,
                    why.read.get(field_name(one.name)),
                ]
                for one in why.fields
            ],
        )
    if rows := [[f"{x:.2f}", shown(one.labels), shorten(one.item)] for one, x in why.examples]:
        write()
        write_rows([">similarity", o.labels_heading("class", model), "~example"], rows)
    words = [(x, w, one.name) for one in why.fields for w, x in one.words]
    words = words or [(x, w, "") for w, x in why.words]
    if strongest := sorted(words, key=lambda one: -abs(one[0]))[:8]:
        headers = [">score for best", "~words", *["field"] * bool(why.fields)]
        write()
        write_rows(
            headers, [[f"{x:+.2f}", shorten(w), name][: len(headers)] for x, w, name in strongest]
        )


def _arguments(model: "Model", arguments: list[str] | None) -> list[Any]:
    for one in arguments or ():
        if model.kind == "picture" and os.path.isdir(one):  # noqa: PTH112 (Path's own can raise)
            raise InputError(f"{one} is a folder; give it as --input {one}")
        if model.kind != "picture" and "." in one and os.path.isfile(one):  # noqa: PTH113
            say(f"{one} is taken as a text. For the file's rows, use --input {one}.")
    return o.items(arguments, model)


def _predict_items(
    model: "Model", items: list[Any], target: str | None, *, collect: bool, as_json: bool
) -> None:
    from newkind.batch.tables import added_types, writing
    from newkind.formats import spread

    column = o.noun(model)
    predictions = (model.collect if collect else model.predict)(items)
    if as_json:
        for prediction in predictions:
            _print(prediction)
    elif target:
        notes: list[str] = []
        columns, rows = spread(items, [], [()] * len(items), column)
        with writing(target, columns, added_types(model), notes) as write_table:
            write_table(rows, predictions)
        for note in notes:
            say(note)
    else:
        write_rows(
            [f"~{column}", o.labels_heading("predicted", model), "best", ">confidence"],
            [
                [shorten(item), shown(one.labels), one.best, f"{one.confidence:.2f}"]
                for item, one in zip(items, predictions, strict=True)
            ],
        )


def _print(prediction: "Prediction") -> None:
    write_json(prediction.as_json())
