"""Commands that make a model, and copy or rebuild it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.output import say, write, write_change, write_json

if TYPE_CHECKING:
    from newkind import Model


@contextmanager
def started(path: Path, encoder: str | None, **mode: Any) -> Iterator["Model"]:
    """Open or start a model. One that is started and then fails leaves no empty file behind."""
    from newkind import Model

    existed = path.exists()
    model = Model(path, encoder=encoder, **mode)
    try:
        yield model
    except BaseException:
        if not existed and not model.history() and not len(model.pool):
            model.close()
            path.unlink()
        raise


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
        with started(path, encoder, settings=own, device=here, **mode) as model:
            change = learn_examples(model, examples, workers)
    write_change(change, as_json)


def export(
    path: o.ModelPath,
    file: Annotated[str, Argument(help="Its suffix sets the format: .csv, .jsonl, .yml, ...")],
    none: Annotated[str | None, Option(help='The label to write for "no class".')] = None,
) -> None:
    """Write the examples to a file."""
    o.refuse_overwriting(path, file)
    say(f"Wrote {o.open_model(path).export(file, none=none):,} examples to {file}.")


def backup(path: o.ModelPath, copy: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy a model, safely while it is in use."""
    o.open_model(path).backup(copy)
    say(f"Copied {path} to {copy}.")


def rebuild(
    path: o.ModelPath,
    encoder: Annotated[str, Option(help="A Hugging Face Hub name, a folder, or filters.")],
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Learn everything again on another encoder."""
    write_change(o.open_model(path, device).rebuild(encoder), as_json)


def prepare(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[ENCODER]...", help="Hub names or folders. Default: the English one."),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Download and prepare encoders ahead of time, for containers and offline machines."""
    from newkind import encoders

    ready = [encoders.load(name).identity.name for name in names or [encoders.ENGLISH]]
    if as_json:
        write_json({"encoders": ready, "cache": str(encoders.cache_folder())})
    else:
        write(f"Ready in {encoders.cache_folder()}: {', '.join(ready)}")
