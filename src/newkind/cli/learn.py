"""The learn command."""

from typing import Annotated

from typer import Argument

from newkind.cli import options as o
from newkind.cli.output import write_change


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
    sheet: o.Sheet = None,
    none: o.NoneLabel = None,
    encoder: o.Encoder = None,
    method: o.Method = None,
    settings: o.Settings = None,
    memory: o.Memory = None,
    keep_examples: o.KeepExamples = None,
    device: o.Device = None,
    scheduler: o.Scheduler = None,
    as_json: o.Json = False,
) -> None:
    """Create a model from examples, or add to one."""
    from newkind.batch.learn import learn_examples, read_files

    mode = {"method": method, "memory": memory, "keep_examples": keep_examples}
    columns = {"text": text, "label": label, "id": id_column, "time": time_column}
    own = o.settings(settings)
    with o.workers(scheduler, device) as workers:
        examples = read_files(files, workers, sheet=sheet, none=none, **columns)
        here = None if workers else device
        with o.started(path, encoder=encoder, settings=own, device=here, **mode) as model:
            change = learn_examples(model, examples, workers)
    write_change(change, as_json)
