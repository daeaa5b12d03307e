"""What a model keeps of its examples: all of them, a bounded number, their sums or a network."""

from newkind.loop.retention.base import Delta, Fit, Problem, Retention
from newkind.loop.retention.mode import Mode

__all__ = ["Delta", "Fit", "Mode", "Problem", "Retention"]
