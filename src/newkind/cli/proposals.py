"""Commands that find proposals and decide them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import shorten, width, write_change, write_json, write_rows
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind import Model
    from newkind.results import Proposal

WIDTH_FOR_KEYWORDS = 120

_IDS = Argument(metavar="ID...", help="Proposals, as discover lists them.")


def discover(
    path: o.ModelPath,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Items to collect first.")
    ] = None,
    granularity: Annotated[
        float, Option(help="2 looks for twice as many groups, 0.5 for half.")
    ] = 1,
    grouping: Annotated[
        str | None, Option(help="ward or birch. Default: the method's own.")
    ] = None,
    naming: Annotated[
        str | None, Option(help="meaning or singlerank. Default: the method's own.")
    ] = None,
    text: o.Text = None,
    id_column: o.IdColumn = None,
    time_column: o.TimeColumn = None,
    day_first: o.DayFirst = None,
    sheet: o.Sheet = None,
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
    """Group the pooled items into named proposals. With files, this can also start a model."""
    from newkind.batch.predict import predict_files
    from newkind.batch.tables import Reading

    reading = Reading(text or None, sheet, id_column, time_column, day_first)
    if not files and (scheduler or reading != Reading()):
        raise InputError("--text, --id, --time, --sheet and --scheduler need a file to collect")
    with o.changing(
        path,
        dry_run,
        create=bool(files),
        multi_label=multi_label,
        encoder=encoder,
        method=method,
        settings=o.settings(settings),
        memory=memory,
        keep_examples=keep_examples,
        device=None if scheduler else device,
    ) as model:
        if files:
            with o.workers(scheduler, device) as workers:
                totals = predict_files(model, files, reading, collect=True, workers=workers)
            say(f"Collected {totals}.")
        found = model.discover(granularity=granularity, grouping=grouping, naming=naming)
        _list(model, found, as_json)
        if found and not (as_json or dry_run):
            command = f"proposals {path} ID" if model.kind == "text" else f"serve {path} --open"
            say(f"Next: newkind {command}, to look at one; then accept or dismiss it.")


def proposals(
    path: o.ModelPath,
    proposal: Annotated[int | None, Argument(metavar="[ID]", help="Show its items.")] = None,
    as_json: o.Json = False,
) -> None:
    """List the undecided proposals, or the items of one."""
    model = o.open_model(path)
    if proposal is None:
        _list(model, list(model.proposals), as_json)
    elif as_json:
        write_json(model.proposals.get(proposal).as_json())
    else:
        members = model.proposals.get(proposal).members
        rows = [[one.number, one.id, shorten(one.item, 300)] for one in members]
        write_rows([">number", "id", f"~{o.noun(model)}, most typical first"], rows)


def accept(
    path: o.ModelPath,
    ids: Annotated[list[int] | None, _IDS] = None,
    name: Annotated[
        str | None, Option(help="One class for them all, new or old. Default: each one's name.")
    ] = None,
    without: Annotated[
        list[int] | None, Option(metavar="NUMBER", help="An item to leave out. Repeatable.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Accept every proposal.")] = False,
    known: Annotated[bool, Option("--known", help="Accept those for existing classes.")] = False,
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Learn proposals as classes."""
    if everything + known + bool(ids) != 1:
        raise InputError("give either proposal ids, --all or --known")
    with o.changing(path, dry_run, device=device) as model:
        undecided = model.proposals.summaries(members=0)
        if not (chosen := ids or [one.id for one in undecided if everything or not one.new]):
            cause = "is for an existing class" if undecided else "is undecided; run discover first"
            raise InputError(f"no proposal {cause}")
        label = None if name is None else o.typed_name(name, model)
        write_change(model.accept(chosen, label, without=without or ()), as_json)


def dismiss(
    path: o.ModelPath,
    ids: Annotated[list[int], _IDS],
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Learn proposals as noise, so that their like is not proposed again."""
    with o.changing(path, dry_run, device=device) as model:
        write_change(model.dismiss(ids), as_json)


def write_proposals(found: Sequence["Proposal"]) -> None:
    columns: dict[str, list[object]] = {
        ">id": [one.id for one in found],
        "name": [one.name for one in found],
        ">size": [one.size for one in found],
        "class": ["new" if one.new else "known" for one in found],
        "~keywords": [", ".join(one.keywords[:4]) for one in found],
        "~most typical": [shorten(one.items[0], 70) for one in found],
    }
    if width() < WIDTH_FOR_KEYWORDS or not any(columns["~keywords"]):
        del columns["~keywords"]
    write_rows(list(columns), list(zip(*columns.values(), strict=True)))


def _list(model: "Model", found: Sequence["Proposal"], as_json: bool) -> None:
    if as_json:
        write_json([proposal.as_json() for proposal in found])
    elif found:
        write_proposals(found)
    else:
        say(f"No proposals, with {model.pool.count(unknown=True):,} unknown items in the pool.")
