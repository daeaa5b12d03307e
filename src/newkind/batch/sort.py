"""Copy the files of a folder into a folder for each class."""

import re
import shutil
from collections import Counter
from itertools import count
from pathlib import Path

from newkind import formats, progress
from newkind.batch import notes
from newkind.errors import InputError
from newkind.formats.rows import unique
from newkind.items.labels import Label
from newkind.model import Model

LONGEST_NAME = 60  # characters, which may take four of a name's 255 bytes each

# What one system or another forbids in a name, or hides.
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


def sort_folder(model: Model, source: Path, target: Path) -> Counter[Label | None]:
    """Unknown files lie loose in `target`, where learning from it passes them over."""
    if not source.is_dir():
        raise InputError(source, " is not a folder")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(target, " exists already; name a new folder")
    labels = _labels(model, source)
    classes = sorted({label for label in labels.values() if label is not None})
    names = unique(_UNSAFE.sub("_", str(label)[:LONGEST_NAME]) for label in classes)
    folders = {None: target} | {c: target / name for c, name in zip(classes, names, strict=True)}
    try:
        for folder in folders.values():
            folder.mkdir(parents=True, exist_ok=True)
        for file, label in labels.items():
            shutil.copy2(file, _free(folders[label] / file.name))
    except OSError as error:
        raise InputError("cannot copy to ", target, f": {error.strerror}") from error
    return Counter(labels.values())


def _labels(model: Model, source: Path) -> dict[Path, Label | None]:
    labels: dict[Path, Label | None] = {}
    with formats.open_table(source) as table, progress.task("Files", 0) as advance:
        if "file" not in table.columns:
            raise InputError(source, " must hold pictures, or files of one text each")
        for batch in table.item_batches():
            for row, prediction in zip(batch.rows, model.predict(batch.items), strict=True):
                labels[source / str(row["file"])] = prediction.label
            advance(len(batch.rows))
    notes.say([str(source)], [table.notes])
    return labels


def _free(path: Path) -> Path:
    copies = (path.with_stem(f"{path.stem} ({n})") if n > 1 else path for n in count(1))
    return next(copy for copy in copies if not copy.exists())
