"""The history and undo commands."""

from dataclasses import asdict

from newkind.cli import options as o
from newkind.cli.output import write_change, write_json, write_rows


def history(path: o.ModelPath, as_json: o.Json = False) -> None:
    """List the changes, oldest first."""
    changes = o.open_model(path).history()
    if as_json:
        write_json([asdict(change) for change in changes])
    else:
        rows = [[one.number, f"{one.time:%Y-%m-%d %H:%M}", one.state, one] for one in changes]
        write_rows([">change", "time (UTC)", "state", "~what"], rows)


def undo(path: o.ModelPath, dry_run: o.DryRun = False, as_json: o.Json = False) -> None:
    """Take back the last change."""
    with o.changing(path, dry_run) as model:
        write_change(model.undo(), as_json)
