"""What readers and writers remark on, said once however many files it holds for."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

log = logging.getLogger("newkind")


def say(files: Sequence[str], notes: Iterable[Iterable[str]]) -> None:
    """`notes` has those of each file."""
    about = defaultdict(list)
    for file, some in zip(files, notes, strict=False):
        for note in some:
            about[note].append(file)
    for note, (first, *others) in about.items():
        if len(others) + 1 == len(files):
            log.info("%s", note)
        else:
            log.info("%s%s: %s", Path(first), f" and {len(others):,} more" if others else "", note)
