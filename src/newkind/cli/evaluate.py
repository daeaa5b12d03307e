"""The evaluate command."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import shorten, shown, write, write_json, write_rows
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind.evaluation.metrics import Evaluation, Outcome

ROWS_SHOWN = 10


def evaluate(
    path: o.ModelPath,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Labelled items. Default: estimate from the examples."),
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write an HTML report with plots.")
    ] = None,
    text: o.Text = None,
    label: o.LabelColumn = None,
    sheet: o.Sheet = None,
    none: o.NoneLabel = None,
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Measure a model. Labels that it lacks count as unknown."""
    from newkind import formats
    from newkind.batch.learn import read_files
    from newkind.formats.rows import listed

    if not files and (text or label or sheet or none):
        raise InputError("--text, --label, --sheet and --none need a file to evaluate on")
    model = o.open_model(path, device)
    if report:
        o.refuse_overwriting(path, report)
    if files:
        examples = read_files(files, text=text, label=label, sheet=sheet, none=none)
        result = model.evaluate(examples.items, examples.labels)
        if lacking := {
            examples.labels[one.row - 1] for one in result.outcomes if one.truth is None
        } - {None}:
            names = listed(sorted(map(str, lacking)), most=5)
            say(f"The model has no such class, so these labels count as unknown: {names}.")
    else:
        result = model.evaluate()
        say("Estimated from the examples, each predicted as if it had not been learned.")
    if result.skipped:
        cause = "alone in their class" if result.estimated else "with an empty label"
        say(f"Skipped {result.skipped:,} {cause}.")
    if as_json:
        write_json(result.as_json())
    else:
        _write_evaluation(result)
    if report:
        with formats.replacing(report) as file:
            file.write(result.html().encode())
        say(f"Wrote {report}.")


def _write_evaluation(result: "Evaluation") -> None:
    write_rows([f"On {result.rows:,} rows", ">value"], result.headlines)
    write()
    write_rows(
        ["weakest classes", ">rows", ">precision", ">recall", ">F1"],
        [
            [shown(one.label), one.rows, *(f"{x:.1%}" for x in (one.precision, one.recall, one.f1))]
            for one in sorted(result.classes, key=lambda one: one.f1)[:ROWS_SHOWN]
        ],
    )
    if result.confusions:
        write()
        rows = [[shown(one.truth), shown(one.predicted), one.rows] for one in result.confusions]
        write_rows(["label", "most often taken for", ">rows"], rows[:ROWS_SHOWN])
    if result.estimated:
        _write_mistakes([">number", "~looks mislabelled"], result.mislabelled)
    else:
        _write_mistakes([">row", "~wrong, most confident first"], result.wrong)


def _write_mistakes(headers: list[str], outcomes: Sequence["Outcome"]) -> None:
    if outcomes:
        write()
        write_rows(
            [*headers, "label", "predicted"],
            [
                [one.row, shorten(one.item), shown(one.truth), shown(one.prediction.label)]
                for one in outcomes[:ROWS_SHOWN]
            ],
        )
    if len(outcomes) > ROWS_SHOWN:
        say(f"{ROWS_SHOWN} of {len(outcomes):,} shown; --report and --json give more.")
