"""A BERT as an encoder: tokens, windows and pooling, whatever runs its layers."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from newkind import progress
from newkind.arrays import Floats, unit
from newkind.encoders import cache
from newkind.encoders.base import Encoder, Identity, chunks
from newkind.encoders.text.unread import Unread

Window = list[int]
Reduce = Callable[[Any], Any]
"""Takes (windows, tokens, width), as an array or as a tensor, and keeps the first axis."""


class TextEncoder(Encoder):
    _width: int

    def __init__(self, identity: Identity, folder: Path, manifest: cache.Manifest) -> None:
        self._identity = identity
        self._window = manifest.window
        self._pooling = manifest.pooling
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / cache.TOKENIZER))
        except Exception as error:  # it raises bare Exceptions
            raise cache.damaged(folder) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._prefix = self._tokenizer.encode(identity.prefix, add_special_tokens=False).ids
        self._unread = Unread(self._tokenizer)

    @property
    def identity(self) -> Identity:
        return self._identity

    def encode(self, items: Sequence[str]) -> Floats:
        vectors = np.zeros((len(items), self._width), np.float32)
        with progress.task("Encoding", len(items)) as advance:
            for chunk in chunks(items):
                self._encode_into(vectors[chunk], list(map(self._unread.removed, items[chunk])))
                advance(chunk.stop - chunk.start)
        return self.mended(items, unit(vectors))

    def mended(self, texts: Sequence[str], vectors: Floats) -> Floats:
        return self._unread.added(texts, vectors)

    def tokens(self, texts: Sequence[str]) -> list[Floats]:
        found: list[Floats] = []
        for chunk in chunks(texts):
            encodings = self._tokenizer.encode_batch_fast(list(texts[chunk]))
            starts = [[*one.ids[:-1][: self._window - 1], one.ids[-1]] for one in encodings]
            found += self._run(starts, lambda tokens: tokens)
        return found

    @abstractmethod
    def _run(self, windows: list[Window], reduce: Reduce) -> list[Floats]:
        """For each window, its row of what `reduce` makes of the last layer's output."""

    def _pool(self, tokens: Any) -> Any:
        # Even for one token, a mean: a view would keep all the others in memory.
        return (tokens if self._pooling == "mean" else tokens[:, :1]).mean(axis=1)

    def _encode_into(self, vectors: Floats, texts: list[str]) -> None:
        """A long text's vector is the mean of its windows' vectors."""
        owners: list[int] = []
        windows: list[Window] = []
        for owner, encoding in enumerate(self._tokenizer.encode_batch_fast(texts)):
            pieces = _windows(encoding.ids, self._window, self._prefix)
            windows += pieces
            owners += [owner] * len(pieces)

        np.add.at(vectors, owners, unit(np.array(self._run(windows, self._pool))))


def in_runs(
    windows: list[Window], tokens: int, run: Callable[[list[list[Window]]], Iterable[Floats]]
) -> list[Floats]:
    """Give `run` the windows in runs of about so many tokens, and put its rows back in order.

    A run's windows have one length, so there is no padding and no mask.
    """
    by_length = defaultdict(list)
    for row, window in enumerate(windows):
        by_length[len(window)].append(row)
    runs = []
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, tokens // length)
        runs += [rows[start : start + size] for start in range(0, len(rows), size)]
    results = run([[windows[row] for row in rows] for rows in runs])
    found = dict(zip(chain(*runs), chain(*results), strict=True))
    return [found[row] for row in range(len(windows))]


def _windows(tokens: Window, limit: int, prefix: Window) -> list[Window]:
    """Even parts of at most `limit` tokens, each with the text's start and end marks and prefix."""
    if len(tokens) + len(prefix) <= limit:
        return [tokens[:1] + prefix + tokens[1:]]
    first, *body, last = tokens
    parts = np.array_split(body, -(-len(body) // (limit - 2 - len(prefix))))
    return [[first, *prefix, *part.tolist(), last] for part in parts]
