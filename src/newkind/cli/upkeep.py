"""The export, backup, rebuild and prepare commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import write, write_change, write_json


def export(
    path: o.ModelPath,
    file: Annotated[str, Argument(help="Its suffix sets the format: .csv, .yml, .nk, ...")],
    none: Annotated[str | None, Option(help='The label to write for "no class".')] = None,
) -> None:
    """Write the examples to a file, or as .nk a copy of the model with nothing forgotten in it."""
    o.refuse_overwriting(path, file)
    count = o.open_model(path).export(file, none=none)
    say(f"Wrote {'a model of ' * file.lower().endswith('.nk')}{count:,} examples to {file}.")


def backup(path: o.ModelPath, copy: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy a model, safely while it is in use."""
    o.open_model(path).backup(copy)
    say(f"Copied {path} to {copy}.")


def rebuild(
    path: o.ModelPath,
    encoder: Annotated[str, Option(help="A Hugging Face Hub name, a folder, or filters.")],
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Learn everything again on another encoder."""
    with o.changing(path, dry_run, device=device) as model:
        write_change(model.rebuild(encoder), as_json)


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
