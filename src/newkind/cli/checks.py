"""The checks commands."""

from typing import Annotated

from typer import Argument, Option, Typer

from newkind.cli import options as o
from newkind.cli.evaluate import FailUnder, Report, checked_floors, present
from newkind.cli.messages import say
from newkind.cli.output import as_dict, shorten, shown, write_change, write_json, write_rows
from newkind.errors import InputError
from newkind.plurals import counted

app = Typer(
    help="Labelled real traffic, which the model is measured on and never learns.",
    no_args_is_help=True,
)


@app.command()
def add(
    path: o.ModelPath,
    files: Annotated[list[str], Argument(metavar="FILE...", help="Labelled items, as for learn.")],
    text: o.Text = None,
    label: o.LabelColumn = None,
    id_column: o.IdColumn = None,
    time_column: o.TimeColumn = None,
    day_first: o.DayFirst = None,
    sheet: o.Sheet = None,
    none: o.NoneLabel = None,
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Keep labelled items as checks."""
    from newkind.batch.learn import add_checks, read_files

    columns = {"text": text, "label": label, "id": id_column, "time": time_column}
    with o.changing(path, dry_run, device=device) as model:
        examples = read_files(
            model, files, None, sheet=sheet, none=none, day_first=day_first, **columns
        )
        write_change(add_checks(model, examples), as_json)


@app.command("list")
def list_checks(
    path: o.ModelPath, search: o.Search = "", limit: o.Limit = None, as_json: o.Json = False
) -> None:
    """List the checks, oldest first."""
    model = o.open_model(path)
    found = model.checks.select(search=search, limit=o.limit(limit, as_json))
    if as_json:
        write_json([as_dict(one) for one in found])
        return
    write_rows(
        [">number", "id", o.labels_heading("label", model), f"~{o.noun(model)}"],
        [[one.number, one.id, shown(one.labels), shorten(one.item)] for one in found],
    )
    say(f"The model has {counted(len(model.checks), 'check')}.")


@app.command()
def remove(
    path: o.ModelPath,
    numbers: Annotated[list[int] | None, Argument(metavar="[NUMBER]...", help="As listed.")] = None,
    texts: Annotated[
        list[str] | None,
        Option("--check", metavar="TEXT", help="A check's text or picture. Repeatable."),
    ] = None,
    erase: o.Erase = False,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Remove checks."""
    if not (numbers or texts):
        raise InputError("give the checks' numbers, or --check TEXT")
    with o.changing(path, dry_run) as model:
        checks = [*o.items(texts, model), *(numbers or [])]
        write_change(model.checks.remove(checks, erase=erase), as_json)


@app.command()
def export(
    path: o.ModelPath,
    file: Annotated[str, Argument(help="Its suffix sets the format: .csv, .jsonl, ...")],
    none: Annotated[str | None, Option(help='The label to write for "no class".')] = None,
) -> None:
    """Write the checks to a file."""
    o.refuse_overwriting(path, file)
    say(f"Wrote {counted(o.open_model(path).checks.export(file, none=none), 'check')} to {file}.")


@app.command()
def evaluate(
    path: o.ModelPath,
    report: Report = None,
    fail_under: FailUnder = None,
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Measure the model on its checks."""
    floors = checked_floors(path, report, fail_under)
    model = o.open_model(path, device)
    present(model.checks.evaluate(), report, floors, as_json, model.multi_label)
