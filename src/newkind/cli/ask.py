"""The ask command: questions in the terminal, or in a file that comes back labelled."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase, digits
from typing import TYPE_CHECKING, Annotated

from typer import Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import as_dict, plain, shorten, write_change, write_json
from newkind.errors import InputError
from newkind.plurals import counted

if TYPE_CHECKING:
    from newkind.items.labels import Label, Labelling
    from newkind.results import Question

MOST_CHOICES = 9
NO_CLASS, QUIT = "-", "q"


def ask(
    path: o.ModelPath,
    count: Annotated[int, Option(min=1, help="How many questions.")] = 20,
    checks: Annotated[
        str | None,
        Option(metavar="SHARE", help="Drawn at random, to become checks. Default: 20%."),
    ] = None,
    export: Annotated[
        str | None, Option(metavar="FILE", help="Write them, with a label column to fill in.")
    ] = None,
    answers: Annotated[
        Path | None, Option(metavar="FILE", help="Take back such a file, filled in.")
    ] = None,
    none: o.NoneLabel = None,
    sheet: o.Sheet = None,
    device: o.Device = None,
    dry_run: o.DryRun = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the questions, or what --answers changed, as JSON.")
    ] = False,
) -> None:
    """Label the pooled items that would teach the model most."""
    from newkind.batch.learn import label_pool, read_answers

    if answers and (export or checks):
        raise InputError("--export and --checks go without --answers")
    if not answers and (none or sheet):
        raise InputError("--none and --sheet describe the file of --answers")
    drawn = {} if checks is None else {"checks": o.share(checks, "--checks")}
    with o.changing(path, dry_run, device=device) as model:
        if answers:
            write_change(
                label_pool(model, read_answers(model, answers, none=none, sheet=sheet)), as_json
            )
        elif export:
            o.refuse_overwriting(path, export)
            written = counted(model.pool.export_questions(export, count, **drawn), "question")
            say(f"Wrote {written} to {export}. Fill in its label column, and give it to --answers.")
        elif as_json:
            write_json([as_dict(one) for one in model.pool.questions(count, **drawn)])
        elif questions := model.pool.questions(count, **drawn):
            if (some := sum(one.check for one in questions)) < int(count * drawn.get("checks", 0)):
                say(f"Only {some:,} can be checks, which come from a fixed fifth of the pool.")
            given: dict[int, Labelling] = {}
            try:
                for number, label in _interview(questions, model.classes, model.multi_label):
                    given[number] = label
            finally:  # a person's work outlasts Ctrl+C and a closed terminal
                if given:
                    write_change(label_pool(model, given), as_json=False)
        else:
            say("The pool has nothing to ask about. Collect some traffic first.")


def _interview(
    questions: "Sequence[Question]", classes: "Sequence[Label]", several: bool
) -> "Iterator[tuple[int, Labelling]]":
    names = {str(label).casefold(): label for label in classes}
    keys = ascii_lowercase if names.keys() & set(digits) else digits[1:]
    what = "all choices or classes that apply, with commas" if several else "a choice or any class"
    say(f"Type {what}, {NO_CLASS} for no class, Enter to skip, {QUIT} to stop.")
    for place, question in enumerate(questions, 1):
        choices = dict(zip(keys, question.choices[:MOST_CHOICES], strict=False))
        say("")
        say(f"{place}/{len(questions)}  {shorten(question.item, 1000)}")
        say("   ".join(f"[{key}] {label}" for key, label in choices.items()))
        while typed := _prompt("Classes: " if several else "Class: "):
            meanings = choices | names
            if typed.casefold() not in meanings and typed in (NO_CLASS, QUIT):
                if typed == QUIT:
                    return
                yield question.number, None
                break
            parts = _parts(typed, meanings) if several else [typed]
            new = [part for part in parts if part.casefold() not in meanings]
            if parts and all(map(_confirmed, new)):
                names |= {part.casefold(): part for part in new}
                labels = [(choices | names)[part.casefold()] for part in parts]
                yield question.number, labels if several else labels[0]
                break
        if typed is None:
            return


def _parts(typed: str, meanings: "dict[str, Label]") -> list[str]:
    """A class's own name may have commas or spaces, and choices need only spaces between them."""
    for parts in ([typed], typed.replace(",", " ").split()):
        if all(part.casefold() in meanings for part in parts):
            return parts
    return [part.strip() for part in typed.split(",") if part.strip()]


def _confirmed(name: str) -> bool:
    return (_prompt(f"Make the new class {name!r}? [y/N] ") or "").lower() in ("y", "yes")


def _prompt(words: str) -> str | None:
    """None at the end of the input."""
    sys.stderr.write(plain(words))
    sys.stderr.flush()
    return line.strip() if (line := sys.stdin.readline()) else None
