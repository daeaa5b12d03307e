"""What a user can change about OpenCML."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from newkind.methods.network import Settings


class OpenCMLSettings(Settings):
    # As the paper states them.
    learning_rate: PositiveFloat = 0.02
    weight_decay: NonNegativeFloat = 0.01
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """An item is unknown when every sigmoid is below this."""

    # Chosen on dev data.
    epochs: PositiveInt = 10
    """The paper's 50 were no more accurate."""
    batch_size: PositiveInt = 64
    """At most: a small task gets smaller batches."""
    windows: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (1, 2, 3)
    """The tokens that each convolution spans."""
    filters: PositiveInt = 32
    """For each window."""
    hidden: PositiveInt = 128
    temperature: PositiveFloat = 2.0
    distillation: NonNegativeFloat = 1.0
    """The weight of the distillation term. 0 turns it off."""
