"""Make one change from files: of examples, checks, answers or descriptions."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from newkind import formats
from newkind.batch import notes, paths
from newkind.errors import InputError, Option
from newkind.formats import Examples
from newkind.formats.rows import listed
from newkind.items.labels import EMPTY, Labelling, typed
from newkind.model import Model, Workers
from newkind.results import Change


def reader(model: Model, **options: Any) -> Callable[[formats.Location], Examples]:
    """`formats.read` with these options, by the model's fields and for its kind of labels."""
    if model.multi_label:
        options["multi_label"] = True
    return partial(_read, fields=model.fields, **options)


def _read(source: formats.Location, **options: Any) -> Examples:
    examples = formats.read(source, **options)
    if not options.get("multi_label"):
        for row, labels in enumerate(examples.labels, 1):
            if isinstance(labels, list) and len(labels) > 1:
                raise InputError(
                    Path(source),
                    f": row {row:,} has several labels ({listed(map(str, labels), most=5)}), "
                    "which needs a model that was started with ",
                    Option("multi_label", True),
                )
    return examples


def read_files(
    model: Model, sources: paths.Sources, workers: Workers | None = None, **options: Any
) -> Examples:
    """The examples of them all, in order. The options are those of `formats.read`."""
    files = paths.expand(sources)
    read = reader(model, **options)
    if workers and len(files) > 1 and paths.are_shared(files):
        found = list(workers.map(read, map(Path, files)))
    else:
        found = list(map(read, files))
    notes.say(files, (one.notes for one in found))
    return Examples(
        _joined([one.items for one in found]),
        _joined([one.labels for one in found]),
        [],
        _joined([one.ids for one in found]) or None,
        _joined([one.times for one in found]) or None,
    )


def learn_examples(
    model: Model, examples: Examples, workers: Workers | None = None, **options: bool
) -> Change:
    """The options are those of `Model.learn`."""
    labels = typed(examples.labels, model.classes)
    return model.learn(
        examples.items, labels, ids=examples.ids, times=examples.times, workers=workers, **options
    )


def add_checks(model: Model, examples: Examples) -> Change:
    labels = typed(examples.labels, model.classes)
    return model.checks.add(examples.items, labels, ids=examples.ids, times=examples.times)


def read_answers(model: Model, source: formats.Location, **options: Any) -> dict[int, Labelling]:
    """Each pooled item's label, from a file of questions that a person has filled in."""
    read = reader(model, text="number", label="label", **options)(source)
    answers: dict[int, Labelling] = {}
    for row, (number, label) in enumerate(zip(read.items, read.labels, strict=True), 1):
        if label == EMPTY:
            continue
        if not (match := re.fullmatch(r"\s*([0-9]{1,18})(\.0)?\s*", str(number))):
            raise InputError(Path(source), f": row {row} has {number!r:.40} for a number")
        if answers.setdefault(int(match[1]), label) != label:
            raise InputError(Path(source), f": number {number} has two different labels")
    if not answers:
        raise InputError(Path(source), ": no question is answered; fill in the column 'label'")
    return answers


def label_pool(model: Model, answers: Mapping[int, Labelling], *, learn: bool = False) -> Change:
    labels = typed(list(answers.values()), model.classes)
    return model.pool.label(dict(zip(answers, labels, strict=True)), learn=learn)


def read_descriptions(source: formats.Location, sheet: str | None) -> list[tuple[str, str]]:
    """From a table's columns name and description, or from lines of NAME[=DESCRIPTION]."""
    if (path := Path(source)).suffix.lower() in ("", ".txt"):
        # Not as a table, whose reader takes a first class called "question" for a header.
        try:
            lines = path.read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise InputError(path, f": {getattr(error, 'strerror', 'is not UTF-8')}") from error
        return [line.partition("=")[::2] for line in lines if line.strip()]
    with formats.open_table(source, text="name", sheet=sheet) as table:
        column = next((one for one in table.columns if one.lower() == "description"), "")
        rows = [row for batch in table.item_batches() for row in batch.rows]
    return [(str(row[table.text]), str(row.get(column) or "")) for row in rows if row[table.text]]


def _joined(parts: Sequence[list[Any] | None]) -> list[Any]:
    return [value for part in parts for value in part or ()]
