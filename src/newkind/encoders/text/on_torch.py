"""Any other sentence-transformers model, on PyTorch and on a GPU when there is one."""

from collections.abc import Sequence

import numpy as np

from newkind import progress
from newkind.arrays import Floats, unit
from newkind.encoders.base import Encoder, Identity
from newkind.encoders.cache import Manifest
from newkind.errors import EncoderError
from newkind.extras import needing

TEXTS_A_STEP = 512


class TorchEncoder(Encoder):
    def __init__(self, identity: Identity, manifest: Manifest, device: str | None) -> None:
        with needing("torch", f"the encoder {identity.name}", EncoderError):
            from sentence_transformers import SentenceTransformer
        self._identity = identity
        self._model = SentenceTransformer(manifest.source, device=device, local_files_only=True)
        self._prompt = f"{identity.prefix} " if identity.prefix else None
        self._window = manifest.window - len(self._model.tokenizer.tokenize(identity.prefix))

    @property
    def identity(self) -> Identity:
        return self._identity

    def encode(self, items: Sequence[str]) -> Floats:
        vectors = []
        with progress.task("Encoding", len(items)) as advance:
            for start in range(0, len(items), TEXTS_A_STEP):
                parts = [self._windows(text) for text in items[start : start + TEXTS_A_STEP]]
                windows = [window for part in parts for window in part]
                pooled = unit(
                    np.asarray(self._model.encode(windows, prompt=self._prompt), np.float32)
                )
                firsts = np.cumsum([0, *map(len, parts[:-1])])
                vectors.append(np.add.reduceat(pooled, firsts))
                advance(len(parts))
        return unit(np.concatenate(vectors))

    def _windows(self, text: str) -> list[str]:
        """Even parts of the text that each fit the model's window."""
        spans = self._model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = -(-len(spans) // (self._window - 2))
        if count <= 1:
            return [text]
        return [text[part[0, 0] : part[-1, 1]] for part in np.array_split(spans, count)]
