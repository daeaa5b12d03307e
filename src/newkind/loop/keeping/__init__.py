"""What a model keeps of its examples: all of them, a bounded number, their sums or a network."""

from newkind.loop.keeping.base import Keeper
from newkind.loop.keeping.mode import Mode

__all__ = ["Keeper", "Mode"]
