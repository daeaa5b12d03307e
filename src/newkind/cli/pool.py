"""The pool command."""

from datetime import timedelta
from typing import Annotated

from typer import Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import as_dict, shorten, write, write_json, write_rows
from newkind.errors import InputError


def pool(
    path: o.ModelPath,
    export: Annotated[
        str | None, Option(metavar="FILE", help="Write it, with your ids and proposal names.")
    ] = None,
    expire: Annotated[
        float | None,
        Option(metavar="DAYS", min=0, max=100_000, help="Delete for good what is older than this."),
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Delete it all for good.")] = False,
    limit: Annotated[
        int | None, Option(min=0, help="Items to list. Default: 20, or all with --json.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """List, export, expire or clear the collected items."""
    if clear and expire is not None:
        raise InputError("give either --expire or --clear")
    model = o.open_model(path)
    items = model.pool
    if export:
        o.refuse_overwriting(path, export)
        say(f"Wrote {items.export(export):,} items to {export}.")
    if clear or expire is not None:
        deleted = items.clear() if expire is None else items.expire(timedelta(days=expire))
        if as_json:
            write_json({"deleted": deleted, "left": len(items)})
        else:
            write(f"Deleted {deleted:,} items; {len(items):,} are left.")
    elif as_json:
        write_json([as_dict(item) for item in items.select(limit=limit)])
    elif not export:
        write_rows(
            [">number", "id", "day", "unknown", ">proposal", f"~{o.noun(model)}"],
            [
                [
                    *(one.number, "" if one.id is None else one.id, one.time.date()),
                    *("yes" if one.unknown else "no", one.proposal or "", shorten(one.item)),
                ]
                for one in items.select(limit=20 if limit is None else limit)
            ],
        )
        say(f"The pool holds {len(items):,} items, {items.count(unknown=True):,} of them unknown.")
