"""A file or standard input, opened as lines of text, with what the user asked of it."""

import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from newkind.errors import InputError, Message, Term
from newkind.formats.rows import SAMPLE_ROWS

MAX_LINE = 1 << 24  # characters: room for the longest text, escaped as JSON
ENCODING_SAMPLE = 1 << 20  # bytes
ALWAYS_UNPACKED = 1 << 28  # bytes
MOST_GROWTH = 8

# What Windows, macOS and spreadsheets save. Rarer encodings win only by mistake on short files.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("mac-roman", "cp874", "cp932", "cp949", "gb18030", "big5", "euc-jp"),
    *(f"cp{page}" for page in range(1250, 1258)),
]


@dataclass
class Source:
    """`path` is None for standard input. Files opened for it close with `closing`."""

    path: Path | None
    closing: ExitStack
    text: Sequence[str] = ()
    label: Sequence[str] = ()
    sheet: str | None = None
    needs_labels: bool = False
    trusted: bool = True  # whether a cell may name a file to read, and Parquet may be of any size
    day_first: bool | None = None
    fields: Sequence[str] = ()  # a model's, which are read unless `text` names columns
    multi_label: bool | None = None
    assume_header: bool = False  # where the first row could be either
    max_line: int = MAX_LINE
    hint: str = ""  # ends every error
    notes: list[str] = field(default_factory=list)

    def error(self, *cause: str | Term, line: int | None = None) -> InputError:
        # A parser's own message may have line breaks.
        parts = (re.sub(r"\s+", " ", part) if isinstance(part, str) else part for part in cause)
        place = f", line {line}: " if line else ": "
        return InputError(
            self.path or "standard input", place, *parts, self.hint and " ", self.hint
        )

    def note(self, *parts: str | Term) -> None:
        self.notes.append(Message(*parts))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @cached_property
    def file(self) -> BinaryIO:
        try:
            if self.path is None:
                return sys.stdin.buffer
            return self.closing.enter_context(self.path.open("rb"))
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror}. Check the path.") from error

    @property
    def most_unpacked(self) -> int:
        """In bytes. Real pictures and texts shrink less than this allows for."""
        return max(ALWAYS_UNPACKED, MOST_GROWTH * os.fstat(self.file.fileno()).st_size)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, for telling the layout. `lines` gives them again."""
        return list(islice(self._unread, SAMPLE_ROWS))

    def lines(self) -> Iterator[str]:
        """Every line, with its line end as written. It can be run through once."""
        return chain(self.head, self._unread)

    @cached_property
    def _unread(self) -> Iterator[str]:
        import chardet

        start = self.file.read(ENCODING_SAMPLE)
        guess = chardet.detect(
            start, max_bytes=ENCODING_SAMPLE, include_encodings=ENCODINGS, no_match_encoding="utf-8"
        )
        # An ASCII start says nothing about the rest, and UTF-8 fails loudly if it is wrong.
        encoding = (guess["encoding"] or "ascii").replace("ascii", "utf-8")
        if not encoding.lower().startswith("utf") and _is_mostly_utf8(start):
            encoding = "utf-8"  # the stray byte's line is then named, and the rest is not garbled
        if not encoding.lower().startswith("utf"):
            self.note(f"Read as {encoding}. If letters look wrong, save it as UTF-8.")
        whole = io.BufferedReader(_Rejoined(start, self.file))
        return self._decoded(io.TextIOWrapper(whole, encoding, newline=""))

    def _decoded(self, text: io.TextIOWrapper) -> Iterator[str]:
        number = 0
        try:
            for number, line in enumerate(iter(partial(text.readline, self.max_line + 1), ""), 1):
                if len(line) > self.max_line:
                    raise self.error(
                        f"has over {self.max_line:,} characters. Shorten it.", line=number
                    )
                yield line
        except UnicodeDecodeError as error:
            raise self.error(
                f"is not {text.encoding} text. Save it as UTF-8, or give it its format's suffix.",
                line=number + 1 + error.object.count(b"\n", 0, error.start),
            ) from error


def _is_mostly_utf8(content: bytes) -> bool:
    text = content.decode(errors="replace")
    wide = len(text) - len(text.encode("ascii", "ignore"))
    return wide > 3 * text.count("\ufffd")


class _Rejoined(io.RawIOBase):
    """Bytes already taken from a stream, then the rest of it: a pipe cannot seek back."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        chunk = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)
