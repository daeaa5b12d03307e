"""Commands that list and edit the classes, their examples and the threshold."""

from typing import Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.output import as_dict, shorten, write, write_change, write_json, write_rows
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
        rows = [[example.number, shorten(example.item, 300)] for example in examples]
        write_rows([">number", f"~{o.noun(model)}"], rows)


def rename(path: o.ModelPath, old: str, new: str, as_json: o.Json = False) -> None:
    """Give a class another name."""
    model = o.open_model(path)
    write_change(model.rename(old, o.typed_name(new, model)), as_json)


def merge(
    path: o.ModelPath,
    names: Annotated[list[str], Argument(metavar="CLASS...")],
    into: Annotated[str, Option(help="The joined class's name, new or old.")],
    as_json: o.Json = False,
) -> None:
    """Join classes, as if they had never been learned apart."""
    model = o.open_model(path)
    write_change(model.merge(names, into=o.typed_name(into, model)), as_json)


def relabel(
    path: o.ModelPath,
    texts: Examples = None,
    numbers: Numbers = None,
    to: Annotated[str | None, Option(metavar="CLASS", help="Their class, new or old.")] = None,
    to_none: Annotated[bool, Option("--to-none", help="Make them examples of no class.")] = False,
    as_json: o.Json = False,
) -> None:
    """Move examples to another class."""
    if (to is None) != to_none or not (texts or numbers):
        raise InputError("give --example or --number, and either --to or --to-none")
    model = o.open_model(path)
    label = None if to is None else o.typed_name(to, model)
    write_change(model.relabel([*o.items(texts, model), *(numbers or [])], label), as_json)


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
    erase: Annotated[
        bool, Option("--erase", help="Wipe it, and all forgotten before, for good. Ends undo.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Forget a class, examples or pooled items, as if they had never been learned."""
    model = o.open_model(path)
    examples = [*o.items(texts, model), *(numbers or [])]
    change = model.forget(
        name, examples=examples, pooled=o.items(pooled, model), ids=ids or (), erase=erase
    )
    write_change(change, as_json)


def threshold(
    path: o.ModelPath,
    reject: Annotated[
        str | None,
        Option(metavar="SHARE", help="Known items that may be rejected: 0.05, 5% or auto."),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Show or move the line between known and unknown."""
    from newkind.results import finite

    model = o.open_model(path)
    if reject is not None:
        write_change(model.set_reject_share(_share(reject)), as_json)
    elif as_json:
        write_json({"threshold": finite(model.threshold), "reject_share": model.reject_share})
    else:
        share = model.reject_share
        source = "its own choice" if share is None else f"to reject {share:.1%} of known items"
        write(f"An item is unknown below a score of {model.threshold:.2f} ({source}).")


def _share(text: str) -> float | None:
    try:
        return None if text == "auto" else float(text.rstrip("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise InputError(f"--reject takes 0.05, 5% or auto, not {text}") from None
