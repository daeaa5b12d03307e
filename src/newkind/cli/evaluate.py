"""The evaluate and diff commands."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import shorten, shown, write, write_json, write_rows
from newkind.errors import InputError
from newkind.plurals import counted

if TYPE_CHECKING:
    from newkind.evaluation.metrics import Evaluation, Outcome
    from newkind.items.labels import Label

ROWS_SHOWN = 10
FAILED = 3  # the exit status under a floor; 1 and 2 are for mistakes
FIGURES = [
    "accuracy",
    "precision",
    "answered",
    "best_accuracy",
    "micro_f1",
    "macro_f1",
    "known_f1",
    "unknown_f1",
    "auroc",
    "mcc",
]

Report = Annotated[
    Path | None, Option(metavar="FILE", help="Also write an HTML report with plots.")
]
FailUnder = Annotated[
    list[str] | None,
    Option(
        metavar="[FIGURE=]SHARE",
        help=f"Exit with {FAILED} if accuracy, or a figure such as macro_f1, is lower.",
    ),
]


def evaluate(
    path: o.ModelPath,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Labelled items. Default: estimate from the examples."),
    ] = None,
    report: Report = None,
    fail_under: FailUnder = None,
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
    from newkind.items.labels import EMPTY, each, folded

    if not files and (text or label or sheet or none):
        raise InputError("--text, --label, --sheet and --none need a file to evaluate on")
    model = o.open_model(path, device)
    floors = checked_floors(path, report, fail_under)
    if files:
        examples = read_files(model, files, text=text, label=label, sheet=sheet, none=none)
        result = model.evaluate(examples.items, examples.labels)
        given = {one for some in examples.labels for one in each(some)} - {EMPTY}
        known = set(map(folded, model.classes))
        if lacking := {one for one in given if folded(one) not in known}:
            names = listed(sorted(map(str, lacking)), most=5)
            say(f"The model has no such class, so these labels count as unknown: {names}.")
    else:
        result = model.evaluate()
        say("Estimated from the examples, each predicted as if it had not been learned.")
    present(result, report, floors, as_json, model.multi_label)


def checked_floors(path: Path, report: Path | None, given: list[str] | None) -> dict[str, float]:
    """Finds a mistake in the options before the slow work."""
    if report:
        o.refuse_overwriting(path, report)
    floors = {}
    for name, _, share in (one.rpartition("=") for one in given or ()):
        if name and name not in FIGURES:
            raise InputError(f"--fail-under knows no {name!r}; choose from {', '.join(FIGURES)}")
        if not 0 <= (floor := o.share(share, "--fail-under")) <= 1:
            raise InputError(f"--fail-under takes a share such as 0.9 or 90%, not {share}")
        floors[name or "accuracy"] = floor
    return floors


def present(
    result: "Evaluation",
    report: Path | None,
    floors: dict[str, float],
    as_json: bool,
    several: bool,
) -> None:
    from newkind import formats

    if result.skipped:
        cause = "alone in their class" if result.estimated else "with an empty label"
        say(f"Skipped {result.skipped:,} {cause}.")
    if as_json:
        write_json(result.as_json())
    else:
        _write_evaluation(result, several)
    if report:
        with formats.replacing(report) as file:
            file.write(result.html().encode())
        say(f"Wrote {report}.")
    figures = {name: getattr(result, name) for name in floors}
    failed = {name: x for name, x in figures.items() if x is None or x < floors[name]}
    for name, x in failed.items():
        found = "cannot be measured on these rows" if x is None else f"is {x:.2%}"
        say(f"Failed: {name} {found}, and must be at least {floors[name]:.2%}.")
    if failed:
        raise Exit(FAILED)


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="A model file.")],
    new: Annotated[Path, Argument(metavar="NEW", help="Another.")],
    file: Annotated[str, Argument(metavar="FILE", help="Items, which need no labels.")],
    limit: o.Limit = None,
    text: o.Text = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """List the items that two models label differently."""
    from newkind import formats, progress
    from newkind.items import for_json

    models = o.open_model(old, device), o.open_model(new, device)
    fields = list(dict.fromkeys(name for model in models for name in model.fields))
    most, rows = o.limit(limit, as_json), 0
    moves: Counter[tuple[str, str]] = Counter()
    listed: list[list[object]] = []
    with (
        formats.open_table(file, text=text, sheet=sheet, fields=fields) as table,
        progress.task("Rows", 0) as advance,
    ):
        for batch in table.item_batches():
            both = [model.predict(batch.items) for model in models]
            for item, was, now in zip(batch.items, *both, strict=True):
                rows += 1
                if set(was.labels) == set(now.labels):
                    continue
                lost, gained = (
                    [x for x in a.labels if x not in b.labels] for a, b in [(was, now), (now, was)]
                )
                moves[_side(lost, was.labels), _side(gained, now.labels)] += 1
                if most is not None and moves.total() > most:
                    continue
                if as_json:
                    write_json(
                        {
                            "row": rows,
                            "item": for_json(item),
                            "old": was.as_json(),
                            "new": now.as_json(),
                        }
                    )
                else:
                    listed.append(
                        [
                            rows,
                            shorten(item),
                            shown(was.labels),
                            shown(now.labels),
                            f"{was.confidence:.2f} → {now.confidence:.2f}",
                        ]
                    )
            advance(len(batch.items))
    for note in table.notes:
        say(note)
    if moves and not as_json:
        write_rows(
            [
                ">row",
                f"~{o.noun(models[0])}",
                *map(o.labels_heading, ("old", "new"), models),
                "confidence",
            ],
            listed,
        )
        write()
        write_rows(
            ["most often from", "to", ">rows"], [[*m, n] for m, n in moves.most_common(ROWS_SHOWN)]
        )
    hidden = (
        f" --limit lists more than {most}." if most is not None and moves.total() > most else ""
    )
    say(f"{moves.total():,} of {counted(rows, 'row')} differ.{hidden}")


def _side(changed: list["Label"], labels: list["Label"]) -> str:
    """Blank where labels were only added, or only taken away."""
    return "" if labels and not changed else shown(changed)


def _write_evaluation(result: "Evaluation", several: bool) -> None:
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
        # With several labels, one may be missed or added with no other in its place.
        cell = (lambda label: label) if several else shown
        rows = [[cell(one.truth), cell(one.predicted), one.rows] for one in result.confusions]
        headers = ["missed", "wrongly given"] if several else ["label", "most often taken for"]
        write_rows([*headers, ">rows"], rows[:ROWS_SHOWN])
    if result.estimated:
        _write_mistakes([">number", "~looks mislabelled"], result.mislabelled)
    else:
        _write_mistakes([">row", "~wrong, most confident first"], result.wrong)


def _write_mistakes(headers: list[str], outcomes: Sequence["Outcome"]) -> None:
    if outcomes:
        write()
        write_rows(
            [*headers, "~label", "~predicted"],
            [
                [one.row, shorten(one.item), shown(one.truths), shown(one.prediction.labels)]
                for one in outcomes[:ROWS_SHOWN]
            ],
        )
    if len(outcomes) > ROWS_SHOWN:
        say(f"{ROWS_SHOWN} of {len(outcomes):,} shown; --report and --json give more.")
