"""The cross-distilled loss of Castro et al. 2018, for one sigmoid a class."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits


def cross_distilled(
    logits: Tensor, outputs: Tensor, old_logits: Tensor, temperature: float, weight: float
) -> Tensor:
    """`logits` is (examples, outputs); `old_logits`, the last network's, has the first columns."""
    earlier = logits[:, : old_logits.shape[1]]
    return one_vs_rest(logits, outputs) + weight * distillation(earlier, old_logits, temperature)


def one_vs_rest(logits: Tensor, outputs: Tensor) -> Tensor:
    """An example's own sigmoid should be 1 and the rest 0. One of no class has none of its own."""
    own = outputs[:, None] == torch.arange(logits.shape[1], device=logits.device)
    return _cross_entropy(logits, own.to(logits.dtype))


def distillation(logits: Tensor, old_logits: Tensor, temperature: float) -> Tensor:
    """The cross-entropy between the old and the new scores, both raised to 1/T.

    Raising a score p and its complement to 1/T, and scaling them to sum to one, gives
    sigmoid(logit / T). Each sigmoid stands alone, so one sum covers all the earlier blocks.
    """
    return _cross_entropy(logits / temperature, (old_logits / temperature).sigmoid())


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Summed over outputs, averaged over examples."""
    return binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(logits)
