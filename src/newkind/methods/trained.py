"""A network as the classifier of a model's classes."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from newkind.arrays import Floats, Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS, HeldOut
from newkind.methods.calibration import Calibration
from newkind.methods.network import Network

FORGOTTEN = -2


def _none() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class OutputMap:
    """What each output of a network stands for. Merging and forgetting change only this."""

    owners: Annotated[Ints, Key("owners")] = field(default_factory=_none)
    """(outputs,): a class's number, FORGOTTEN, or NO_CLASS for the one that learns noise."""
    examples: Annotated[Ints, Key("lessons")] = field(default_factory=_none)
    """(outputs,): how many examples each has learned."""

    @property
    def outputs(self) -> dict[int, int]:
        """By owner, the output that learns its examples: of a merged class, the latest."""
        return {owner: output for output, owner in enumerate(self.owners.tolist())}

    @property
    def sizes(self) -> Counter[int]:
        sizes: Counter[int] = Counter()
        for owner, count in zip(self.owners.tolist(), self.examples.tolist(), strict=True):
            sizes[owner] += count
        del sizes[FORGOTTEN]
        return sizes

    def taught(self, counts: Mapping[int, int]) -> "OutputMap":
        """With so many more examples for each owner. New owners get outputs in this order."""
        known = self.outputs
        new = [owner for owner in counts if owner not in known]
        grown = OutputMap(
            np.array([*self.owners, *new], np.int64), np.pad(self.examples, (0, len(new)))
        )
        outputs = grown.outputs
        grown.examples[[outputs[owner] for owner in counts]] += list(counts.values())
        return grown

    def handed(self, sources: Collection[int], target: int) -> "OutputMap":
        return OutputMap(
            np.where(np.isin(self.owners, list(sources)), target, self.owners), self.examples
        )


@dataclass(frozen=True)
class Trained:
    network: Network
    output_map: OutputMap
    classes: Ints

    @property
    def calibration(self) -> Calibration:
        return self.network.calibration

    @property
    def held_out(self) -> HeldOut:
        """Empty: a network has seen all its examples, and cannot be made to unsee one."""
        return HeldOut.empty(len(self.classes))

    @property
    def known_scores(self) -> Floats:
        return np.zeros(0, np.float32)

    def scores(self, items: Encoded) -> Floats:
        outputs = self.network.scores(items)
        owners = self.output_map.owners
        scores = np.stack([outputs[:, owners == one].max(axis=1) for one in self.classes], axis=1)
        # An item most like what was dismissed or forgotten is unknown; its ranking stays.
        scores[owners[outputs.argmax(axis=1)] < 0] -= 1
        return scores

    def noise(self, items: Encoded) -> Floats:
        """Each item's score for what was dismissed."""
        return self.network.scores(items)[:, self.output_map.outputs[NO_CLASS]]
