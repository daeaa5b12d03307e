"""The sort command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from newkind.cli import options as o
from newkind.cli.output import say, shown, write_json, write_rows
from newkind.plurals import counted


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
