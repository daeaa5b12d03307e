"""All that a model predicts with. It holds no item, and can be pickled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from newkind.arrays import Arrays
from newkind.encoders import Identity
from newkind.items.labels import Label
from newkind.store import arrays, classes, settings
from newkind.store.database import Transaction
from newkind.store.settings import Policy

_PARTS: tuple[arrays.Part, ...] = ("fit", "weights", "outputs", "calibration")


@dataclass(frozen=True)
class Checkpoint:
    revision: str | None
    mode: dict[str, Any]
    encoder: Identity | None
    """None until something has been learned or collected."""
    labels: dict[int, Label]
    """By class number, in the order of the classifier's scores."""
    policy: Policy
    arrays: Mapping[arrays.Part, Arrays]


def load(tx: Transaction, fit: Arrays | None = None) -> Checkpoint:
    """`fit` spares reading the largest part again."""
    return Checkpoint(
        settings.revision(tx),
        settings.mode(tx),
        settings.encoder(tx),
        classes.labels(tx),
        settings.policy(tx),
        {part: fit if part == "fit" and fit else arrays.load(tx, part) for part in _PARTS},
    )
