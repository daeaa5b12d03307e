"""A network with its optimiser's state: all that PyTorch does for the method."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy, deepcopy
from math import ceil
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from newkind import progress
from newkind.arrays import Arrays, Floats, blocks
from newkind.devices import torch_device
from newkind.encoders.pictures.pixels import to_pixels
from newkind.errors import InputError
from newkind.methods.negotiated.formulas import softened_sigmoid
from newkind.methods.negotiated.networks import build
from newkind.methods.negotiated.settings import NegotiatedSettings, preset_for
from newkind.methods.tensors import from_named, to_named

ITEMS_A_PASS = 64
_WEIGHTS, _ADAM = "weights.", "adam."
_KERAS_EPSILON = 1e-7


class TrainState:
    """It never changes: training gives a new one."""

    def __init__(
        self,
        shape: Sequence[int],
        settings: NegotiatedSettings,
        device: str | None,
        arrays: Arrays | None = None,
    ) -> None:
        self.shape, self.settings = tuple(shape), settings
        self.preset = preset_for(settings, shape)
        self._device = torch_device(device)
        self.network = build(self.preset, shape, settings.seed).to(self._device)
        if arrays:
            self.network.load_state_dict(from_named(arrays, _WEIGHTS))
        self._moments: Arrays = {
            name: array for name, array in (arrays or {}).items() if name.startswith(_ADAM)
        }

    def arrays(self) -> Arrays:
        return {**to_named(self.network.state_dict(), _WEIGHTS), **self._moments}

    def outputs(self, vectors: Floats) -> Floats:
        """(items, bits), between 0 and 1."""
        return softened_sigmoid(self._run(self.network, vectors), self.preset.softening)

    def features(self, vectors: Floats) -> Floats:
        """(items, features): what the dense layer reads."""
        return self._run(self.network[:-1], vectors)

    def trained(self, vectors: Floats, targets: Floats) -> Self:
        """By Adam on the binary cross-entropy, going on from the moments of the last task."""
        network = deepcopy(self.network)
        adam = self._adam(network)
        inputs, wanted = self._inputs(vectors), torch.tensor(targets, device=self._device)
        batches = ceil(len(inputs) / self.settings.batch_size)
        epochs = max(self.preset.epochs, ceil(self.preset.fewest_steps / batches))
        steps_so_far = int(self._moments.get(f"{_ADAM}0.step", 0))
        random = np.random.default_rng([self.settings.seed, steps_so_far])

        with progress.task("Training", epochs * batches) as advance, torch.enable_grad():
            for _ in range(epochs):
                order = torch.tensor(random.permutation(len(inputs)), device=self._device)
                for rows in torch.split(order, self.settings.batch_size):
                    adam.zero_grad()
                    torch.autograd.backward(self._loss(network, inputs[rows], wanted[rows]))
                    adam.step()
                    advance(1)
        adam.zero_grad()
        if not all(weights.isfinite().all() for weights in network.parameters()):
            raise InputError("the training diverged; start a model with a lower learning_rate")

        after = copy(self)
        after.network, after._moments = network, _moments_of(adam)
        return after

    def _loss(self, network: nn.Module, inputs: Tensor, targets: Tensor) -> Tensor:
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self.settings.bfloat16):
            values = network(inputs)
        softened = values.float() / self.preset.softening
        return nn.functional.binary_cross_entropy_with_logits(softened, targets)

    def _adam(self, network: nn.Module) -> torch.optim.Adam:
        parameters = list(network.parameters())
        adam = torch.optim.Adam(
            parameters, self.preset.learning_rate, eps=_KERAS_EPSILON, fused=True
        )
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, moment in from_named(self._moments, _ADAM).items():
            number, name = key.split(".")
            # The fused step walks memory, so a moment must be laid out as its weights are.
            laid_out = torch.empty_like(parameters[int(number)]) if moment.ndim else moment
            state[int(number)][name] = laid_out.copy_(moment)
        adam.load_state_dict(adam.state_dict() | {"state": state})
        return adam

    @torch.inference_mode()
    def _run(self, layers: nn.Module, vectors: Floats) -> Floats:
        passes = blocks(len(vectors), ITEMS_A_PASS) or [slice(0)]
        return torch.cat([layers(self._inputs(vectors[rows])).cpu() for rows in passes]).numpy()

    def _inputs(self, vectors: Floats) -> Tensor:
        inputs = vectors if len(self.shape) == 1 else to_pixels(vectors, self.shape)
        return torch.tensor(inputs, device=self._device)


def _moments_of(adam: torch.optim.Adam) -> Arrays:
    state = adam.state_dict()["state"]
    named = {f"{number}.{name}": one for number in state for name, one in state[number].items()}
    return to_named(named, _ADAM)
