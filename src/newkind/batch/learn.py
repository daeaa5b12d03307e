"""Learn the examples of many files as one change."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from newkind import formats
from newkind.batch import notes, paths
from newkind.formats import Examples
from newkind.items.labels import typed
from newkind.model import Model, Workers
from newkind.results import Change


def read_files(sources: paths.Sources, workers: Workers | None = None, **options: Any) -> Examples:
    """The examples of them all, in order. The options are those of `formats.read`."""
    files = paths.expand(sources)
    read = partial(formats.read, **options)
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


def _joined(parts: Sequence[list[Any] | None]) -> list[Any]:
    return [value for part in parts for value in part or ()]
