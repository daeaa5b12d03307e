"""The fast text encoder: a BERT in int8 on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from newkind import progress
from newkind.arrays import Floats, unit
from newkind.encoders import cache
from newkind.encoders.base import Encoder, Identity, chunks
from newkind.encoders.sessions import on_all_cores, session

TOKENS_A_RUN = 256  # keeps a run's activations in one core's cache


class OnnxEncoder(Encoder):
    def __init__(self, name: str, folder: Path, manifest: cache.Manifest) -> None:
        self._identity = Identity(name, manifest.fingerprint, manifest.revision)
        self._window = manifest.window
        self._pooling = manifest.pooling
        try:
            self._session = session(folder / cache.GRAPH)
            self._words = np.asarray(np.load(folder / cache.WORDS, mmap_mode="r"))
            self._tokenizer = Tokenizer.from_file(str(folder / cache.TOKENIZER))
        except Exception as error:  # both libraries raise bare Exceptions
            raise cache.damaged(folder) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    @property
    def identity(self) -> Identity:
        return self._identity

    def encode(self, items: Sequence[str]) -> Floats:
        vectors = np.zeros((len(items), self._words.shape[1]), np.float32)
        with progress.task("Encoding", len(items)) as advance:
            for chunk in chunks(items):
                self._encode_into(vectors[chunk], list(items[chunk]))
                advance(chunk.stop - chunk.start)
        return unit(vectors)

    def tokens(self, texts: Sequence[str]) -> list[Floats]:
        found: list[Floats] = []
        for chunk in chunks(texts):
            encodings = self._tokenizer.encode_batch_fast(list(texts[chunk]))
            starts = [[*one.ids[:-1][: self._window - 1], one.ids[-1]] for one in encodings]
            found += self._run(starts, lambda tokens: tokens)
        return found

    def _run(self, windows: list[list[int]], reduce: Callable[[Floats], Floats]) -> list[Floats]:
        """For each window, its row of what `reduce` makes of (windows, tokens, width)."""

        def run(rows: list[int]) -> Floats:
            words = self._words[np.array([windows[row] for row in rows])]
            return reduce(self._session.run(None, {"words": words})[0])

        runs = _runs_of_equal_length(windows)
        found = dict(zip(chain(*runs), chain(*on_all_cores(run, runs)), strict=True))
        return [found[row] for row in range(len(windows))]

    def _pool(self, tokens: Floats) -> Floats:
        pooled: Floats = tokens.mean(axis=1) if self._pooling == "mean" else tokens[:, 0].copy()
        return pooled

    def _encode_into(self, vectors: Floats, texts: list[str]) -> None:
        """A long text's vector is the mean of its windows' vectors."""
        owners: list[int] = []
        windows: list[list[int]] = []
        for owner, encoding in enumerate(self._tokenizer.encode_batch_fast(texts)):
            pieces = _windows(encoding.ids, self._window)
            windows += pieces
            owners += [owner] * len(pieces)

        np.add.at(vectors, owners, unit(np.array(self._run(windows, self._pool))))


def _windows(tokens: list[int], limit: int) -> list[list[int]]:
    """Even parts of at most `limit` tokens, each between the text's start and end marks."""
    if len(tokens) <= limit:
        return [tokens]
    first, *body, last = tokens
    parts = np.array_split(body, -(-len(body) // (limit - 2)))
    return [[first, *part.tolist(), last] for part in parts]


def _runs_of_equal_length(windows: list[list[int]]) -> list[list[int]]:
    by_length = defaultdict(list)
    for row, window in enumerate(windows):
        by_length[len(window)].append(row)
    runs = []
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, TOKENS_A_RUN // length)
        runs += [rows[start : start + size] for start in range(0, len(rows), size)]
    return runs
