"""Commands that list and edit the classes and their examples."""

from typing import Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.output import as_dict, shorten, shown, write_change, write_json, write_rows
from newkind.errors import InputError

Examples = Annotated[
    list[str] | None,
    Option("--example", metavar="TEXT", help="An example's text or picture. Repeatable."),
]
Numbers = Annotated[
    list[int] | None, Option("--number", metavar="N", help="An example's number. Repeatable.")
]


def classes(
    path: o.ModelPath,
    name: Annotated[str | None, Argument(metavar="[CLASS]", help="Show its examples.")] = None,
    as_json: o.Json = False,
) -> None:
    """List the classes, or the examples of one."""
    model = o.open_model(path)
    if name is None:
        if as_json:
            write_json([{"name": label, "examples": size} for label, size in model.sizes.items()])
        else:
            write_rows(["name", ">examples"], list(model.sizes.items()))
    elif not (examples := model.examples(name)):
        raise InputError(f"the model keeps no example of {name!r}")
    elif as_json:
        write_json([as_dict(example) for example in examples])
    else:
        headers = [">number", f"~{o.noun(model)}", *["~labels"] * model.multi_label]
        rows = [[one.number, shorten(one.item, 300), shown(one.labels)] for one in examples]
        write_rows(headers, [row[: len(headers)] for row in rows])


def rename(
    path: o.ModelPath, old: str, new: str, dry_run: o.DryRun = False, as_json: o.Json = False
) -> None:
    """Give a class another name."""
    with o.changing(path, dry_run) as model:
        write_change(model.rename(old, o.typed_name(new, model)), as_json)


def merge(
    path: o.ModelPath,
    names: Annotated[list[str], Argument(metavar="CLASS...")],
    into: Annotated[str, Option(help="The joined class's name, new or old.")],
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Join classes, as if they had never been learned apart."""
    with o.changing(path, dry_run) as model:
        write_change(model.merge(names, into=o.typed_name(into, model)), as_json)


def relabel(
    path: o.ModelPath,
    texts: Examples = None,
    numbers: Numbers = None,
    to: o.To = None,
    to_none: o.ToNone = False,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Move examples to another class."""
    if not (texts or numbers):
        raise InputError("give --example or --number")
    with o.changing(path, dry_run) as model:
        examples = [*o.items(texts, model), *(numbers or [])]
        write_change(model.relabel(examples, o.new_label(to, to_none, model)), as_json)


def forget(
    path: o.ModelPath,
    name: Annotated[str | None, Argument(metavar="[CLASS]")] = None,
    texts: Examples = None,
    numbers: Numbers = None,
    pooled: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A pooled text or picture. Repeatable.")
    ] = None,
    ids: Annotated[
        list[str] | None, Option("--id", help="All that was kept under your id. Repeatable.")
    ] = None,
    erase: o.Erase = False,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Forget a class, examples or pooled items, as if they had never been learned."""
    with o.changing(path, dry_run) as model:
        examples = [*o.items(texts, model), *(numbers or [])]
        change = model.forget(
            name, examples=examples, pooled=o.items(pooled, model), ids=ids or (), erase=erase
        )
        write_change(change, as_json)
