"""Which files a user means, and where the predictions for each one go."""

import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from newkind.errors import InputError
from newkind.formats.table import Location

Sources = Location | Iterable[Location]

DATASET_SUFFIXES = {".parquet", ".csv"}
KEPT_SUFFIXES = {*DATASET_SUFFIXES, ".tsv", ".jsonl", ".ndjson", ".xlsx"}


def expand(sources: Sources) -> list[str]:
    """Each pattern, and each folder of Parquet or CSV files, gives way to its files by name."""
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    files = []
    for source in [os.fspath(one) for one in given]:
        if os.path.isdir(source):  # noqa: PTH112 (Path's own can raise)
            files += _parts(source) or [source]
        elif os.path.lexists(source) or not glob.has_magic(source):
            files.append(source)
        elif matches := sorted(glob.glob(source, recursive=True)):  # noqa: PTH207
            files += matches
        else:
            raise InputError("no file matches ", Path(source))
    if not files:
        raise InputError("give at least one file")
    return files


def are_shared(files: Sequence[str]) -> bool:
    """Whether other processes could open them all, as they cannot a pipe or standard input."""
    return all(file != "-" and not _is_stream(Path(file)) for file in files)


def is_folder(output: Location, files: Sequence[str]) -> bool:
    """Whether the output is a folder with one file for each, rather than a single file."""
    name, suffix = os.fspath(output), Path(output).suffix.lower()
    if name != "-" and (name.endswith(("/", os.sep)) or os.path.isdir(name)):  # noqa: PTH112
        return True
    if len(files) > 1 and (name == "-" or suffix in KEPT_SUFFIXES):
        raise InputError(f"{len(files):,} files need a folder as their output, not ", Path(name))
    return len(files) > 1 or not (suffix or name == "-")  # a pattern may match just one


def targets(files: Sequence[str], folder: Path) -> list[Path]:
    """Each keeps its name, its format, and its place below the folder that the files share."""
    if not are_shared(files):
        raise InputError("standard input and pipes have no name to take in an output folder")
    sources = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100 (keeps links' names)
    shared = os.path.commonpath([source.parent for source in sources])
    taken = {source.resolve() for source in sources}
    found = []
    for source in sources:
        target = folder / source.relative_to(shared)
        if target.suffix.lower() not in KEPT_SUFFIXES:
            target = target.with_name(f"{target.name}.csv")
        if (real := target.resolve()) in taken:
            raise InputError(
                target,
                " would be written over an input, or twice; "
                "give each file once, and an output folder apart from them",
            )
        taken.add(real)
        found.append(target)
    return found


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110


def _parts(folder: str) -> list[str]:
    """Its files, if all are tables. Spark's and Arrow's own files start with a dot or with "_"."""
    parts = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "_"))]
        found = [Path(parent, name) for name in names if not name.startswith((".", "_"))]
        if any(file.suffix.lower() not in DATASET_SUFFIXES for file in found):
            return []
        parts += found
    return sorted(map(str, parts))
