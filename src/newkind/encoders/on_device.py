"""BERT and DINOv2 in full precision on a PyTorch device. Importing this needs the torch extra.

They share all but the layers' arithmetic with the int8 encoders, and so stand in for them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from newkind.arrays import Floats
from newkind.devices import torch_device
from newkind.encoders import cache, prepare
from newkind.encoders.base import Encoder, Identity
from newkind.encoders.pictures import vit
from newkind.encoders.pictures.on_onnx import in_steps, square
from newkind.encoders.sessions import on_all_cores
from newkind.encoders.text.base import Reduce, TextEncoder, Window, in_runs
from newkind.items.pictures import Picture

TOKENS_A_RUN = 16_384


class Bert(TextEncoder):
    def __init__(
        self, identity: Identity, folder: Path, manifest: cache.Manifest, device: str
    ) -> None:
        super().__init__(identity, folder, manifest)
        self._device = torch_device(device)
        network = _network(transformers.BertModel, identity.name, manifest, add_pooling_layer=False)
        self._network = network.to(self._device)
        self._width = network.config.hidden_size

    def _run(self, windows: list[Window], reduce: Reduce) -> list[Floats]:
        def run(some: list[Window]) -> Any:
            with torch.inference_mode():
                output = self._network(torch.tensor(some, device=self._device))
                return reduce(output.last_hidden_state).cpu().numpy()

        return in_runs(windows, TOKENS_A_RUN, partial(map, run))


class Dinov2(Encoder):
    def __init__(self, identity: Identity, manifest: cache.Manifest, device: str) -> None:
        self._identity, self._side, self._device = identity, manifest.window, torch_device(device)
        network = _network(transformers.Dinov2Model, identity.name, manifest)
        # Left to itself, it would resample the places otherwise than the int8 graph does.
        [places] = network.embeddings.position_embeddings.detach().numpy()
        grid = vit.resampled(places[1:], self._side // network.config.patch_size)
        resampled = torch.tensor(np.concatenate([places[:1], grid])[None])
        network.embeddings.position_embeddings = torch.nn.Parameter(resampled)
        self._network = network.to(self._device)

    @property
    def identity(self) -> Identity:
        return self._identity

    def encode(self, items: Sequence[Picture]) -> Floats:
        return in_steps(items, self._vectors)

    def _vectors(self, pictures: Sequence[Picture]) -> Floats:
        squares = np.concatenate(on_all_cores(partial(square, side=self._side), pictures))
        tensor = partial(torch.tensor, device=self._device)
        with torch.inference_mode():
            pixels = (tensor(squares) - tensor(vit.MEAN)) / tensor(vit.DEVIATION)
            output = self._network(pixels.permute(0, 3, 1, 2))
            vectors: Floats = output.pooler_output.cpu().numpy()
        return vectors


def _network(kind: Any, name: str, manifest: cache.Manifest, **options: Any) -> Any:
    source = prepare.original(name, manifest)
    with _quiet():
        return kind.from_pretrained(source, use_safetensors=True, **options).float()


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading would print a bar, and a report on the weights that an encoder has no use for."""
    messages = transformers.utils.logging
    level, bars = messages.get_verbosity(), messages.is_progress_bar_enabled()
    messages.set_verbosity_error()
    messages.disable_progress_bar()
    try:
        yield
    finally:
        messages.set_verbosity(level)
        if bars:
            messages.enable_progress_bar()
