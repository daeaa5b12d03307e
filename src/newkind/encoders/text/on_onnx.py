"""The fast text encoder: a BERT in int8 on ONNX Runtime."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from newkind.arrays import Floats
from newkind.encoders import cache
from newkind.encoders.base import Identity
from newkind.encoders.sessions import on_all_cores, session
from newkind.encoders.text.base import Reduce, TextEncoder, Window, in_runs

TOKENS_A_RUN = 256  # keeps a run's activations in one core's cache


class OnnxEncoder(TextEncoder):
    def __init__(self, identity: Identity, folder: Path, manifest: cache.Manifest) -> None:
        super().__init__(identity, folder, manifest)
        try:
            self._session = session(folder / cache.GRAPH)
            self._embeddings = np.asarray(np.load(folder / cache.EMBEDDINGS, mmap_mode="r"))
        except Exception as error:  # ONNX Runtime raises bare Exceptions
            raise cache.damaged(folder) from error
        self._width = self._embeddings.shape[1]

    def _run(self, windows: list[Window], reduce: Reduce) -> list[Floats]:
        def run(some: list[Window]) -> Any:
            return reduce(self._session.run(None, {"words": self._embeddings[np.array(some)]})[0])

        return in_runs(windows, TOKENS_A_RUN, partial(on_all_cores, run))
