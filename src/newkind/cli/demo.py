"""The whole loop on a bundled sample of support messages."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.cli.output import write, write_json, write_rows
from newkind.cli.proposals import write_proposals
from newkind.cli.serve import serve as start_server
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind import Model
    from newkind.items.labels import Label

SAMPLE = Path(__file__).with_name("sample.csv")
WRAPPINGS = [
    ("chat", "{}"),
    ("mail", "Hello,\n\n{}\n\nKind regards,\nAccounts Office\nTel: 555 0100"),
    ("form", "<p>{}</p>"),
    ("mail", "{}\n\nOn 3 May 2026, Support <help@example.com> wrote:\n> Thanks for your order."),
    ("mail", "{}\n\nSent from my phone"),
]

Rows = dict[str, str]
"""Each text's true label."""


def demo(
    path: Annotated[
        Path | None, Argument(metavar="[MODEL]", help="A new file. Default: demo.nk.")
    ] = None,
    serve: Annotated[
        bool, Option("--serve", help="Stop at the proposals, and review them in a browser.")
    ] = False,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="For --serve. Default: any free port.")
    ] = None,
    files: Annotated[
        Path | None, Option(metavar="FOLDER", help="Only write the sample there, as CSV files.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Run the whole loop on a bundled sample, and leave a model to play with."""
    if files:
        if path or serve or port is not None or as_json:
            raise InputError("--files goes alone")
        _write_files(files)
        return
    if path and path.exists():
        raise InputError(f"{path} exists already; name a new file")
    if (serve and as_json) or (port is not None and not serve):
        raise InputError("--port goes with --serve, and --json without it")
    path = path or _free_name()
    if serve:
        _prepare_review(path)
        start_server(path, port or 0, browse=True)
        return
    examples, traffic, test = sample()
    tell = (lambda line="": None) if as_json else write

    with o.changing(path, create=True) as model:
        model.learn(list(examples), list(examples.values()))
        old: dict[Label | None, str] = {label: str(label) for label in model.classes}
        tell(
            f"1. Learned {len(examples)} messages in {len(old)} classes: {', '.join(old.values())}."
        )
        before = _measure(model, test, old, old)

        predictions = zip(traffic, model.collect(list(traffic)), strict=True)
        rejected = {text for text, one in predictions if one.label is None}
        unseen = {text for text, label in traffic.items() if label not in old}
        tell()
        tell(
            f"2. Collected {len(traffic)} more, unlabelled. {len(unseen)} are about something else;"
            f" it said unknown to {len(rejected & unseen)} of those and to"
            f" {len(rejected - unseen)} of the rest."
        )

        found = model.discover()
        tell()
        tell("3. Discovered, without being told how many classes there are:")
        tell()
        if not as_json:
            write_proposals(found)

        start = time.perf_counter()
        if found:
            model.accept([proposal.id for proposal in found])
        tell()
        tell(f"4. Accepted every proposal as suggested, in {time.perf_counter() - start:.2f} s.")
        # The true labels serve only to score: a new class stands for what most of its items are.
        meanings = {
            p.name: Counter(traffic[item] for item in p.items).most_common()[0][0] for p in found
        }
        after = _measure(model, test, old, meanings | old)

    if as_json:
        proposals = [proposal.as_json() for proposal in found]
        write_json({"model": str(path), "proposals": proposals, "before": before, "after": after})
        return
    write()
    write_rows(
        [f"On {len(test)} messages that it never saw", ">before", ">after"],
        [[name, f"{before[name]:.0%}", f"{after[name]:.0%}"] for name in before],
    )
    write()
    write(f"The model is in {path}. Try:")
    write(f'  newkind predict {path} "my parcel never came" "do you sell gift cards?"')
    write(f'  newkind explain {path} "I want my money back"')
    write(f"  newkind undo {path}")
    write(f"  newkind proposals {path}")
    write(f"  newkind serve {path} --open")


def sample() -> tuple[Rows, Rows, Rows]:
    """The examples, the traffic and the test messages."""
    import csv

    parts: dict[str, Rows] = defaultdict(dict)
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            parts[row["part"]][row["text"]] = row["label"]
    return parts["learn"], parts["traffic"], parts["test"]


def _write_files(folder: Path) -> None:
    from newkind import formats

    examples, traffic, test = sample()
    tables: dict[str, list[dict[str, object]]] = {
        "labelled.csv": [{"text": text, "label": label} for text, label in examples.items()],
        "new.csv": [{"ticket": f"T-{n}", "text": text} for n, text in enumerate(traffic, 1)],
        "test.csv": [{"text": text, "label": label} for text, label in test.items()],
        "solved.csv": [
            _ticket(n, text) | {"Queue": label}
            for n, (text, label) in enumerate(examples.items(), 1)
        ],
        "inbox.csv": [_ticket(n, text) for n, text in enumerate(test, 101)],
    }
    if taken := [folder / name for name in tables if (folder / name).exists()]:
        raise InputError(f"{taken[0]} exists already; name another folder")
    with suppress(OSError):  # writing then says what is wrong
        folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with formats.write_table(folder / name, list(rows[0])) as writer:
            writer.write(rows)
    say(f"Wrote {', '.join(tables)}.")


def _ticket(number: int, text: str) -> dict[str, object]:
    """A message as a help desk would export it."""
    channel, wrapping = WRAPPINGS[number % len(WRAPPINGS)]
    subject = " ".join(text.split()[:4]) if number % 4 else "Question"
    body = wrapping.format(text)
    return {"Ticket": f"H-{number}", "Subject": subject, "Description": body, "Channel": channel}


def _prepare_review(path: Path) -> None:
    examples, traffic, _ = sample()
    with o.changing(path, create=True) as model:
        model.learn(list(examples), list(examples.values()))
        model.collect(list(traffic))
        model.discover()


def _measure(
    model: "Model", test: Rows, old: "dict[Label | None, str]", meanings: "dict[Label | None, str]"
) -> dict[str, float]:
    marks = defaultdict(list)
    for truth, one in zip(test.values(), model.predict(list(test)), strict=True):
        kind = "old" if truth in old else "new"
        marks[f"{kind} classes: answered rightly"].append(meanings.get(one.label) == truth)
        marks[f"{kind} classes: unknown"].append(one.label is None)
    return {name: sum(some) / len(some) for name, some in marks.items()}


def _free_name() -> Path:
    path, copy = Path("demo.nk"), 1
    while path.exists():
        copy += 1
        path = Path(f"demo-{copy}.nk")
    return path
