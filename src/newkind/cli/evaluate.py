"""Commands that show what a model holds, how well it does, and why."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.output import as_dict, say, shorten, shown, write, write_json, write_rows
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind.evaluation.metrics import Evaluation, Outcome

ROWS_SHOWN = 10


def classes(
    path: o.ModelPath,
    name: Annotated[str | None, Argument(metavar="[CLASS]", help="Show its examples.")] = None,
    as_json: o.Json = False,
) -> None:
    """List the classes, or the examples of one."""
    model = o.open_model(path)
    if name is not None and not model.keep_examples:
        raise InputError("cannot show examples: this model keeps none")
    if name is not None and as_json:
        write_json([as_dict(example) for example in model.examples(name)])
    elif name is not None:
        rows = [[example.number, shorten(example.item, 300)] for example in model.examples(name)]
        write_rows([">number", f"~{o.noun(model)}"], rows)
    elif as_json:
        write_json([{"name": label, "examples": size} for label, size in model.sizes.items()])
    else:
        write_rows(["name", ">examples"], list(model.sizes.items()))


def history(path: o.ModelPath, as_json: o.Json = False) -> None:
    """List the changes, oldest first."""
    changes = o.open_model(path).history()
    if as_json:
        write_json([asdict(change) for change in changes])
    else:
        rows = [[one.number, f"{one.time:%Y-%m-%d %H:%M}", one.state, one] for one in changes]
        write_rows([">change", "time (UTC)", "state", "~what"], rows)


def explain(
    path: o.ModelPath,
    text: Annotated[str, Argument(help="A text, or a picture's path.")],
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Show the examples and words behind an answer."""
    model = o.open_model(path, device)
    why = model.explain(*o.items([text], model))
    if as_json:
        write_json(why.as_json())
        return
    answer = why.prediction
    verdict = (
        f"Unknown. Nearest: {answer.best}" if answer.label is None else f"Class: {answer.label}"
    )
    write(
        f"{verdict}, with confidence {answer.confidence:.2f} and a score of {answer.score:.2f}; "
        f"the threshold is {why.threshold:.2f}."
    )
    if rows := [[f"{x:.2f}", shown(one.label), shorten(one.item)] for one, x in why.examples]:
        write()
        write_rows([">similarity", "class", "~example"], rows)
    if strongest := sorted(why.words, key=lambda pair: -abs(pair[1]))[:8]:
        write()
        write_rows([">score for best", "~words"], [[f"{x:+.2f}", shorten(w)] for w, x in strongest])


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
        say("Estimated from the examples, each answered as if it had not been learned.")
    if result.skipped:
        cause = "alone in their class" if result.estimated else "with an empty label"
        say(f"Skipped {result.skipped:,} {cause}.")
    if as_json:
        write_json(result.as_json())
    else:
        _write_evaluation(result)
    if report:
        try:
            report.write_text(result.html(), encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write {report}: {error.strerror}") from error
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
            [*headers, "label", "answer"],
            [
                [one.row, shorten(one.item), shown(one.truth), shown(one.prediction.label)]
                for one in outcomes[:ROWS_SHOWN]
            ],
        )
    if len(outcomes) > ROWS_SHOWN:
        say(f"{ROWS_SHOWN} of {len(outcomes):,} shown; --report and --json give more.")
