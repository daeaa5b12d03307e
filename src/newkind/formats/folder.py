"""A folder: a chatbot's project, or one item a file with a subfolder for each class."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import TypeVar

from newkind.formats import bots, jsons, mail, pictures, yamls
from newkind.formats.rows import Row, Rows, labelled, listed
from newkind.formats.source import Source
from newkind.plurals import counted

Content = TypeVar("Content")

YAML = {".yml", ".yaml"}
NO_PICTURES = "of other kinds than pictures"
SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}


def read(source: Source, folder: Path, *, tables: set[str]) -> Rows:
    """`tables` has the suffixes of files that hold many items, and so cannot be one."""
    files = list(files_under(source, folder))
    if pairs := _rasa(source, folder, files) or _dialogflow(source, files):
        return labelled(pairs)
    column = "text"
    others = [file for file in files if file.suffix.lower() not in pictures.SUFFIXES]
    mails = [file for file in files if file.suffix.lower() == ".eml"]
    if len(mails) > len(files) / 2:
        skip(source, sorted(set(files) - set(mails)), "of other kinds than mails")
        column, files, tables = "mail", mails, set()
    # A picture may have a caption or an annotation beside it, so half are enough.
    elif files and len(others) <= len(files) / 2 + 1 and len(others) < len(files):
        skip(source, others, NO_PICTURES)
        column, files = "image", [f for f in files if f.suffix.lower() in pictures.SUFFIXES]
    columns = mail.COLUMNS if column == "mail" else [column]
    if any(file.parent != folder for file in files):
        if source.needs_labels:
            skip(source, [f for f in files if f.parent == folder], "in no class's folder")
            files = [file for file in files if file.parent != folder]
        columns = [*columns, "label", "file"]
    else:
        columns = [*columns, "file"]
    if table := next((file for file in files if file.suffix.lower() in tables), None):
        raise source.error(
            f"each file in a folder is one text, which {table.name} is not. Pass the file itself."
        )
    if source.needs_labels and "label" not in columns:
        raise source.error(
            "has no subfolders. Put the files of each class in a folder of its name."
        )
    rows = (_row(source, column, file, file.relative_to(folder)) for file in files)
    stream = ({c: row[c] for c in columns} for row in rows)
    return Rows(columns if files else [], stream, named=column == "mail")


def files_under(source: Source, folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise source.error(Path(error.filename), f" cannot be read: {error.strerror}.")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            raise source.error(
                "reaches ", Path(real), " twice. Remove the link ", Path(parent), "."
            )
        seen.add(real)
        folders[:] = sorted(filter(is_content, folders))
        yield from (Path(parent, name) for name in sorted(filter(is_content, files)))


def is_content(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in SYSTEM_FILES


def _rasa(source: Source, folder: Path, files: list[Path]) -> list[tuple[object, object]]:
    tests = [file for file in files if file.is_relative_to(folder / "tests")]
    files = [file for file in files if not file.is_relative_to(folder / "tests")]
    found = {file: _inside(source, file, _nlu) for file in files if file.suffix.lower() in YAML}
    pairs = [pair for pairs in found.values() for pair in pairs]
    if pairs:
        skip(source, tests, "held out in tests/")
        skip(source, [file for file in files if not found.get(file)], "with no Rasa examples")
    return pairs


def _dialogflow(source: Source, files: list[Path]) -> list[tuple[object, object]]:
    """An agent has two files for an intent: its settings, and its examples in one language."""
    pairs: list[tuple[object, object]] = []
    for file in files:
        if named := re.fullmatch(r"(.+)_usersays_[\w-]+\.json", file.name):
            both = file.with_name(f"{named[1]}.json"), file
            intent, examples = (_inside(source, one, jsons.load) for one in both)
            settings = intent if isinstance(intent, dict) else {}
            pairs += bots.examples(source, settings | {"userSays": examples}) or ()
    return pairs


def _nlu(file: Source) -> list[tuple[object, object]]:
    data = (each for each in yamls.load(file) if isinstance(each, dict) and "nlu" in each)
    return [pair for document in data for pair in bots.examples(file, document) or ()]


def _row(source: Source, column: str, file: Path, within: Path) -> Row:
    item: str | Path = file
    if column == "text":
        item = _inside(source, file, lambda opened: "\n".join(_bare(opened)).strip())
    label = within.parts[0] if len(within.parts) > 1 else ""
    cells = _inside(source, file, mail.row_of) if column == "mail" else {column: item}
    return cells | {"label": label, "file": within.as_posix()}


def _bare(file: Source) -> Iterator[str]:
    return (line.rstrip("\r\n") for line in file.lines())


def _inside(source: Source, file: Path, use: Callable[[Source], Content]) -> Content:
    with ExitStack() as closing:
        opened = Source(file, closing)
        content = use(opened)
    source.notes += [note for note in opened.notes if note not in source.notes]
    return content


def skip(source: Source, files: Sequence[PurePath], reason: str) -> None:
    if files:
        names = listed((file.name for file in files), most=5)
        source.note(f"Skipped {counted(len(files), 'file')} {reason}: {names}.")
