"""The learn and describe commands, which make classes."""

import sys
from functools import partial
from typing import Annotated

from typer import Argument, Option, confirm

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import write_change
from newkind.errors import InputError, ManyClassesError


def learn(
    path: o.ModelPath,
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="Tables, patterns, folders with one for each class, or - for standard input.",
        ),
    ],
    text: o.Text = None,
    label: o.LabelColumn = None,
    id_column: o.IdColumn = None,
    time_column: o.TimeColumn = None,
    day_first: o.DayFirst = None,
    sheet: o.Sheet = None,
    none: o.NoneLabel = None,
    closed: Annotated[
        bool, Option("--closed", help="The classes cover everything, so reject nothing.")
    ] = False,
    many_classes: Annotated[
        bool, Option("--many-classes", help="Do not ask about thousands of one-example classes.")
    ] = False,
    multi_label: o.MultiLabel = None,
    encoder: o.Encoder = None,
    method: o.Method = None,
    settings: o.Settings = None,
    memory: o.Memory = None,
    keep_examples: o.KeepExamples = None,
    device: o.Device = None,
    scheduler: o.Scheduler = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Create a model from examples, or add to one."""
    from newkind.batch.learn import learn_examples, read_files

    mode = {"method": method, "memory": memory, "keep_examples": keep_examples}
    columns = {"text": text, "label": label, "id": id_column, "time": time_column}
    own = o.settings(settings)
    reading = {"sheet": sheet, "none": none, "day_first": day_first, "multi_label": multi_label}
    with o.workers(scheduler, device) as workers:
        here = None if workers else device
        with o.changing(
            path,
            dry_run,
            create=True,
            encoder=encoder,
            settings=own,
            device=here,
            multi_label=multi_label,
            **mode,
        ) as model:
            examples = read_files(model, files, workers, **reading, **columns)
            learning = partial(learn_examples, model, examples, workers, closed=closed)
            try:
                change = learning(many_classes=many_classes)
            except ManyClassesError as error:
                if not (sys.stdin.isatty() and sys.stderr.isatty()):
                    raise
                say(error)
                change = learning(many_classes=confirm("Learn them?", abort=True, err=True))
            write_change(change, as_json)


def describe(
    path: o.ModelPath,
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME[=DESCRIPTION]]...", help="Classes, new or old.")
    ] = None,
    source: Annotated[
        str | None,
        Option("--input", metavar="FILE", help="One name a line, or columns name and description."),
    ] = None,
    sheet: o.Sheet = None,
    multi_label: o.MultiLabel = None,
    encoder: o.Encoder = None,
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Make classes from their names, with or without a description. This can start a model."""
    from newkind.batch.learn import read_descriptions

    if bool(names) == bool(source):
        raise InputError("give either names or --input FILE")
    pairs = read_descriptions(source, sheet) if source else []
    pairs += [one.partition("=")[::2] for one in names or ()]
    with o.changing(
        path, dry_run, create=True, multi_label=multi_label, encoder=encoder, device=device
    ) as model:
        classes = {o.typed_name(name, model): text.strip() or None for name, text in pairs}
        write_change(model.describe(classes), as_json)
