"""The settings, and each network's own values for those that the user leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator
from pydantic_core import PydanticCustomError

from newkind.errors import InputError
from newkind.methods.network import Settings

POOL = "P"
Layers = tuple[int | str, ...]
"""Each is the channels of a 3 x 3 convolution with ReLU, or POOL for 2 x 2 max-pooling."""


class NegotiatedSettings(Settings):
    """None takes the network's own value."""

    network: Literal["mnist", "fashion-mnist", "cifar10", "cifar100", "head"] | None = None
    codes: Literal["walsh", "one-hot"] = "walsh"
    code_length: int | None = Field(None, ge=2, le=4096)
    code_softening: float | None = Field(None, ge=0.1)
    softening: PositiveFloat | None = None
    rate: float | None = Field(None, ge=0, le=0.999)
    schedule: Literal["equal", "constant"] = "equal"
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat | None = None
    batch_size: PositiveInt = 32
    falloff: PositiveFloat | None = None
    strictness: PositiveFloat | None = None
    decoys: bool = True
    bfloat16: bool = False

    @field_validator("code_length")
    @classmethod
    def _power_of_two(cls, length: int | None) -> int | None:
        if length is not None and length.bit_count() != 1:
            raise PydanticCustomError("power_of_two", "Input should be a power of two")
        return length


@dataclass(frozen=True)
class Preset:
    layers: Layers
    """Before the dense layer. The head has none."""
    padding: int
    code_length: int
    code_softening: float
    softening: float
    rate: float
    """Of the first task."""
    epochs: int
    fewest_steps: int
    """A task too small for this many steps gets more epochs. No published task is."""
    learning_rate: float = 1e-4
    falloff: float = 4.0
    strictness: float = 0.75
    """The share of the usual nearness to a code that an item needs to be known."""
    sharpness: float = 9.0
    """Of the confidences."""


PRESETS = {
    "mnist": Preset(
        layers=(32, POOL, 64, POOL),
        padding=0,
        code_length=16,
        code_softening=3,
        softening=3,
        rate=0.75,
        epochs=5,
        fewest_steps=600,
    ),
    "fashion-mnist": Preset(
        layers=(64, POOL),
        padding=0,
        code_length=64,
        code_softening=3,
        softening=3,
        rate=0.05,
        epochs=10,
        fewest_steps=600,
    ),
    "cifar10": Preset(
        layers=(64, 64, POOL, 128, 128, POOL, 126, 128, POOL),  # 126 is the authors' own
        padding=1,
        code_length=16,
        code_softening=5,
        softening=1,
        rate=0.75,
        epochs=20,
        fewest_steps=100,
    ),
    "cifar100": Preset(
        layers=(128, 128, POOL, 128, 128, POOL, 256, 256, POOL),
        padding=1,
        code_length=128,
        code_softening=5,
        softening=1,
        rate=0.93,
        epochs=10,
        fewest_steps=100,
    ),
    "head": Preset(
        layers=(),
        padding=0,
        code_length=256,
        code_softening=3,
        softening=1,
        rate=0.97,
        epochs=15,
        fewest_steps=50,
        learning_rate=0.0012,
        strictness=0.55,
        sharpness=14.0,
    ),
}


def preset_for(settings: NegotiatedSettings, shape: Sequence[int]) -> Preset:
    """`shape` is an item's: (side, side, channels) for pixels, and (width,) for a vector."""
    is_vector = len(shape) == 1
    name = settings.network or ("head" if is_vector else "mnist" if shape[2] == 1 else "cifar10")
    if is_vector and name != "head":
        raise InputError(
            f"the network {name} reads pictures through the encoder pixels; "
            "on any other encoder, leave the setting network out"
        )
    if settings.falloff is not None and name != "head":
        raise InputError(f"the setting falloff is the head's; the network {name} has no use for it")
    chosen = settings.model_dump(include={one.name for one in fields(Preset)}, exclude_none=True)
    if "epochs" in chosen:
        chosen["fewest_steps"] = 0
    return replace(PRESETS[name], **chosen)
