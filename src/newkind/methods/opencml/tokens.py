"""The token vectors of many texts, in bounded memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import torch

from newkind import progress
from newkind.arrays import blocks
from newkind.encoders import Encoder
from newkind.errors import EncoderError

TEXTS_A_BLOCK = 128
MOST_BYTES = 256 << 20


def token_blocks(encoder: Encoder, texts: Sequence[str]) -> Iterator[list[torch.Tensor]]:
    """Each text's (tokens, width), a few texts at a time."""
    for block in blocks(len(texts), TEXTS_A_BLOCK):
        yield [torch.from_numpy(tokens) for tokens in encoder.tokens(texts[block])]


class Tokens:
    """Every epoch reads them again, and the encoder costs far more than the CNN."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: list[tuple[int, int]] = []
        self.width = 0

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, rows: Iterable[int]) -> list[torch.Tensor]:
        return [self._read(*self._places[row]) for row in rows]

    def append(self, tokens: torch.Tensor) -> None:
        self.width = tokens.shape[1]
        try:
            self._places.append((self._file.tell(), self._file.write(tokens.numpy().tobytes())))
        except OSError as error:
            raise EncoderError(
                f"the token vectors cannot be written to a temporary file ({error.strerror}); "
                "learn fewer examples at a time, or set TMPDIR to a folder with room"
            ) from error

    def _read(self, start: int, size: int) -> torch.Tensor:
        self._file.seek(start)
        values = torch.frombuffer(bytearray(self._file.read(size)), dtype=torch.float32)
        return values.view(-1, self.width)


@contextmanager
def kept_tokens(encoder: Encoder, texts: Sequence[str]) -> Iterator[Tokens]:
    """They stay in memory up to MOST_BYTES, and beyond that in a nameless temporary file."""
    with tempfile.SpooledTemporaryFile(MOST_BYTES) as file:
        kept = Tokens(file)
        with progress.task("Reading tokens", len(texts)) as advance:
            for block in token_blocks(encoder, texts):
                for tokens in block:
                    kept.append(tokens)
                advance(len(block))
        yield kept
