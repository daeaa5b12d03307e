"""The calibrate and threshold commands, which decide how much a model answers."""

from typing import Annotated

from typer import Option

from newkind.cli import options as o
from newkind.cli.output import write, write_change, write_json
from newkind.errors import InputError


def calibrate(
    path: o.ModelPath,
    precision: Annotated[
        str | None, Option(metavar="SHARE", help="Answer only as much as keeps this, such as 95%.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="CLASS=SHARE", help="A class's own precision. Repeatable."),
    ] = None,
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Fit the confidence and the threshold to the checks, or else to the pool."""
    pairs = [one.rpartition("=") for one in classes or ()]
    if not all(name for name, _, _ in pairs):
        raise InputError("write a class's precision as CLASS=SHARE, such as --class refund=99%")
    overall = None if precision is None else o.share(precision, "--precision")
    with o.changing(path, dry_run, device=device) as model:
        own = {o.typed_name(name, model): o.share(share, "--class") for name, _, share in pairs}
        write_change(model.calibrate(precision=overall, classes=own or None), as_json)


def threshold(
    path: o.ModelPath,
    reject: Annotated[
        str | None,
        Option(metavar="SHARE", help="Known items that may be rejected: 0.05, 5% or auto."),
    ] = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Show or move the line between known and unknown."""
    from newkind.results import finite

    with o.changing(path, dry_run) as model:
        if reject is not None:
            wanted = None if reject == "auto" else o.share(reject, "--reject")
            write_change(model.set_reject_share(wanted), as_json)
        elif as_json:
            write_json({"threshold": finite(model.threshold), "reject_share": model.reject_share})
        elif (promise := model.promise).precision or promise.classes:
            write(promise)
        else:
            share = model.reject_share
            source = "its own choice" if share is None else f"to reject {share:.1%} of known items"
            write(f"An item is unknown below a score of {model.threshold:.2f} ({source}).")
