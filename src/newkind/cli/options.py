"""Arguments and options that several commands share, and what they stand for."""

import json
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from newkind.cli.messages import say
from newkind.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from newkind import Model
    from newkind.items.labels import Label, Labelling
    from newkind.model import Workers

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="The model file.", show_default=False)]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what it would do, and change nothing.")]
Limit = Annotated[int | None, Option(min=0, help="How many. Default: 20, or all with --json.")]
Search = Annotated[str, Option(metavar="TEXT", help="Only those that contain this.")]
Erase = Annotated[
    bool, Option("--erase", help="Wipe it, and all forgotten before, for good. Ends undo.")
]
To = Annotated[
    list[str] | None,
    Option(metavar="CLASS", help="Their class, new or old. Repeat it for several labels."),
]
ToNone = Annotated[bool, Option("--to-none", help="Make them examples of no class.")]
Encoder = Annotated[
    str | None, Option(help="A Hugging Face Hub name, a folder, or filters. Default: by the items.")
]
Memory = Annotated[int | None, Option(metavar="K", help="Keep at most K examples.")]
Method = Annotated[
    str | None, Option(help="How classes are learned: kernel (default), opencml or negotiated.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A setting of the method, such as epochs=20."),
]
Device = Annotated[str | None, Option(help="A PyTorch device to work on, such as cuda.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Share the work with a Dask cluster. --device is then theirs."),
]
KeepExamples = Annotated[
    bool | None,
    Option("--keep-examples/--no-keep-examples", help="Or keep only summed statistics."),
]
MultiLabel = Annotated[
    bool | None,
    Option(
        "--multi-label/--no-multi-label", help="Start a model that gives several labels an item."
    ),
]
Fields = Annotated[
    list[str] | None,
    Option("--field", metavar="NAME=VALUE", help="A field of one record. Repeatable."),
]

_FILES = "Reading files"
Text = Annotated[
    list[str] | None,
    Option(
        "--text",
        "--image",
        help="The texts' or pictures' column. Several make a record.",
        rich_help_panel=_FILES,
    ),
]
LabelColumn = Annotated[
    list[str] | None,
    Option("--label", help="The labels' column. Repeatable.", rich_help_panel=_FILES),
]
IdColumn = Annotated[
    str | None, Option("--id", help="A column of your own ids, to keep.", rich_help_panel=_FILES)
]
TimeColumn = Annotated[
    str | None, Option("--time", help="A column of times, to keep.", rich_help_panel=_FILES)
]
DayFirst = Annotated[
    bool | None,
    Option("--day-first/--no-day-first", help="How to read 01/02/2027.", rich_help_panel=_FILES),
]
Sheet = Annotated[
    str | None, Option(help="A workbook's sheet. Default: the first.", rich_help_panel=_FILES)
]
NoneLabel = Annotated[
    str | None,
    Option("--none", help='The label that means "no class", such as oos.', rich_help_panel=_FILES),
]


def open_model(path: Path, device: str | None = None) -> "Model":
    from newkind import Model

    return Model(path, device=device, create=False)


@contextmanager
def changing(
    path: Path, dry_run: bool = False, *, create: bool = False, **options: Any
) -> Iterator["Model"]:
    """The model to change. One that is started and then fails leaves no empty file behind."""
    from newkind import Model

    is_new = create and not path.exists()
    try:
        with (
            Model(None if is_new and dry_run else path, create=create, **options) as model,
            model.trial() if dry_run else nullcontext(),
        ):
            yield model
    except BaseException:
        if is_new and path.exists():
            with Model(path) as left:
                empty = not left.history() and not len(left.pool)
            if empty:
                path.unlink()
        raise
    if dry_run:
        say("This was a dry run: nothing was changed.")


def share(text: str, flag: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{flag} takes a share such as 0.05 or 5%, not {text}") from None


def limit(given: int | None, as_json: bool) -> int | None:
    return 20 if given is None and not as_json else given


def new_label(to: list[str] | None, to_none: bool, model: "Model") -> "Labelling":
    if bool(to) == to_none:
        raise InputError("give either --to or --to-none")
    names = [typed_name(name, model) for name in to or ()]
    return names[0] if len(names) == 1 else names or None


def settings(pairs: "Sequence[str] | None") -> dict[str, Any] | None:
    """Values are read as YAML reads them, so that 20, false and [3, 4] have their types."""
    if not pairs:
        return None
    import yaml

    try:
        return {name: yaml.safe_load(value) for name, value in (p.split("=", 1) for p in pairs)}
    except (ValueError, yaml.YAMLError) as error:
        raise InputError("write each setting as NAME=VALUE, such as --set epochs=20") from error


def items(arguments: "Sequence[str] | None", model: "Model") -> list[Any]:
    """Arguments are texts, paths for a model of pictures, or JSON objects for one of records."""
    if model.kind == "picture":
        return [Path(one) if one.strip() else one for one in arguments or ()]
    return [_record(one) if one[:1] == "{" and model.fields else one for one in arguments or ()]


def _record(argument: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(argument)
    return argument


def record(fields: "Sequence[str]", model: "Model") -> dict[str, str]:
    from newkind.formats.rows import listed
    from newkind.items.records import field_name

    given = {name: value for name, _, value in (one.partition("=") for one in fields)}
    if len(given) < len(fields) or not all("=" in one[1:] for one in fields):
        raise InputError("write each field once, as NAME=VALUE, such as --field subject=Refund")
    known = model.fields
    if known and (odd := [one for one in given if field_name(one) not in map(field_name, known)]):
        say(f"The model has not learned the field {listed(odd)}, but {listed(known)}.")
    return given


def noun(model: "Model") -> str:
    """The heading of a column of items."""
    return "image" if model.kind == "picture" else "text"


def labels_heading(name: str, model: "Model") -> str:
    """Several labels may wrap."""
    return f"~{name}" if model.multi_label else name


def workers(scheduler: str | None, device: str | None) -> "AbstractContextManager[Workers | None]":
    from newkind.batch.workers import connect

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its failures reach us as errors
    return connect(scheduler, device if scheduler else None)


def typed_name(name: str, model: "Model") -> "Label":
    from newkind.items import labels

    return labels.typed_name(name, model.classes)


def refuse_overwriting(model: Path, target: str | Path) -> None:
    if model.exists() and Path(target).exists() and model.samefile(target):
        raise InputError(f"{target} is the model itself; name another file")
