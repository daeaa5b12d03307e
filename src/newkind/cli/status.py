"""The status and traffic commands, which show drift."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated

from typer import Option

from newkind.cli import options as o
from newkind.cli.messages import for_terminal, say
from newkind.cli.output import shown, write, write_json, write_rows
from newkind.errors import worded


def status(path: o.ModelPath, as_json: o.Json = False) -> None:
    """Say what moved since last week, and what to do next."""
    found = o.open_model(path).status()
    lines = [worded(line, for_terminal) for line in found.lines]
    if as_json:
        advice = [worded(one, for_terminal) for one in found.advice]
        write_json(asdict(found) | {"advice": advice, "lines": lines})
    else:
        for line in lines:
            write(line)


def traffic(
    path: o.ModelPath,
    days: Annotated[int, Option(min=1, help="How many of the latest days with traffic.")] = 7,
    as_json: o.Json = False,
) -> None:
    """Count the collected items by class and day."""
    rows = o.open_model(path).pool.traffic_by_class()
    latest = sorted({one.day for one in rows})[-days:]
    rows = [one for one in rows if one.day >= latest[0]]
    if as_json:
        write_json([asdict(one) for one in rows])
    elif not rows:
        say("Nothing has been collected yet.")
    else:
        cells = {(one.label, one.day): one.items for one in rows}
        totals: Counter[str | int | None] = Counter()
        for one in rows:
            totals[one.label] += one.items
        write_rows(
            ["class", *(f">{day:%m-%d}" for day in latest), ">share"],
            [
                [
                    shown(label),
                    *(cells.get((label, day)) for day in latest),
                    f"{n / totals.total():.1%}",
                ]
                for label, n in totals.most_common()
            ],
        )
