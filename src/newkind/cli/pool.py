"""The pool and correct commands."""

from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import (
    UNKNOWN,
    as_dict,
    shorten,
    write,
    write_change,
    write_json,
    write_rows,
)
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind import Model

_LISTING = "Choosing what to list"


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
    label: Annotated[
        str | None, Option("--class", help="What was given this class.", rich_help_panel=_LISTING)
    ] = None,
    unknown: Annotated[
        bool | None,
        Option("--unknown/--known", help="Only one or the other.", rich_help_panel=_LISTING),
    ] = None,
    day: Annotated[
        str | None, Option(help="today, yesterday or 2027-01-31, in UTC.", rich_help_panel=_LISTING)
    ] = None,
    since: Annotated[
        str | None, Option(metavar="TIME", help="From this ISO time on.", rich_help_panel=_LISTING)
    ] = None,
    until: Annotated[
        str | None, Option(metavar="TIME", help="Before this ISO time.", rich_help_panel=_LISTING)
    ] = None,
    search: o.Search = "",
    least_sure: Annotated[
        bool, Option("--least-sure", help="Lowest confidence first.", rich_help_panel=_LISTING)
    ] = False,
    limit: o.Limit = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """List, search, export, expire or clear the collected items."""
    deleting = clear or expire is not None
    if clear and expire is not None:
        raise InputError("give either --expire or --clear")
    if day and (since or until):
        raise InputError("give either --day, or --since and --until")
    chosen = unknown is not None or any([label, day, since, until, search, least_sure])
    if chosen and (deleting or export):
        raise InputError("--export, --expire and --clear work on the whole pool, not a part")
    if day:
        start = _day(day)
        since, until = start.isoformat(), (start + timedelta(days=1)).isoformat()
    with o.changing(path, dry_run) as model:
        items = model.pool
        if export:
            o.refuse_overwriting(path, export)
            say(f"Wrote {items.export(export):,} items to {export}.")
        if deleting:
            deleted = items.clear() if expire is None else items.expire(timedelta(days=expire))
            if as_json:
                write_json({"deleted": deleted, "left": len(items)})
            else:
                write(f"Deleted {deleted:,} items; {len(items):,} are left.")
        elif as_json or not export:
            choice = {"unknown": unknown, "label": label, "since": since, "until": until}
            order = {"least_sure_first": least_sure, "limit": o.limit(limit, as_json)}
            _list(model, as_json, search=search, **choice, **order)


def correct(
    path: o.ModelPath,
    numbers: Annotated[list[int], Argument(metavar="NUMBER...", help="As pool lists them.")],
    to: o.To = None,
    to_none: o.ToNone = False,
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Learn pooled items under their right class."""
    with o.changing(path, dry_run, device=device) as model:
        labels = dict.fromkeys(numbers, o.new_label(to, to_none, model))
        write_change(model.pool.label(labels, learn=True), as_json)


def _list(model: "Model", as_json: bool, **choice: Any) -> None:
    found = model.pool.select(**choice)
    if as_json:
        write_json([as_dict(one) for one in found])
        return
    write_rows(
        [
            ">number",
            "id",
            "day",
            o.labels_heading("predicted", model),
            ">confidence",
            ">proposal",
            f"~{o.noun(model)}",
        ],
        [
            [
                *(
                    one.number,
                    one.id,
                    one.time.date(),
                    UNKNOWN if one.unknown else ", ".join(map(str, one.labels)),
                ),
                None if one.confidence is None else f"{one.confidence:.2f}",
                *(one.proposal, shorten(one.item)),
            ]
            for one in found
        ],
    )
    unknown = model.pool.count(unknown=True)
    say(f"The pool holds {len(model.pool):,} items, {unknown:,} of them unknown.")


def _day(text: str) -> date:
    if (ago := {"today": 0, "yesterday": 1}.get(text)) is not None:
        return datetime.now(UTC).date() - timedelta(days=ago)
    try:
        return min(date.fromisoformat(text), date.max - timedelta(days=1))
    except ValueError:
        raise InputError(f"--day takes today, yesterday or 2027-01-31, not {text}") from None
