"""From scores to confidences: the chance that an item is known, shared among the classes."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Self

import numpy as np

from newkind.arrays import Flags, Floats, Ints, Key
from newkind.methods import parameters

USUAL_SHARPNESS = 12.0
LEAST_CHANCE = 0.02  # of one among several labels, for it to be considered at all


@dataclass(frozen=True)
class Logistic:
    """A chance that rises with an item's top score."""

    midpoint: Annotated[float, Key("midpoint")]
    """The score at which it is a half."""
    steepness: Annotated[float, Key("steepness")]

    def __call__(self, tops: Floats) -> Floats:
        log_odds = self.steepness * (tops - self.midpoint)
        # Never quite 0 or 1, so that a ranking keeps its order and sums to less than 1.
        chances: Floats = 1 / (1 + np.exp(-log_odds.clip(-12, 12)))
        return chances


@dataclass(frozen=True)
class Calibration:
    threshold: Annotated[float, Key("threshold")]
    """An item whose top score is below this is unknown."""
    sharpness: Annotated[float, Key("sharpness")]
    """The inverse temperature of the softmax over the classes."""
    known: Annotated[Logistic | None, Key("known")] = None
    """The chance that an item has a known class. None lets it follow from the threshold."""
    class_odds: Annotated[Floats | None, Key("class_odds")] = None
    """(classes,): what checks showed to multiply the odds of being right, where each is best."""
    applies: Annotated[Logistic | None, Key("applies")] = None
    """With several labels, in place of the rest: the chance that a class applies, by its score."""

    @property
    def multi_label(self) -> bool:
        return self.applies is not None

    @property
    def chance_known(self) -> Logistic:
        """Unseen traffic is taken to lie between wholly known and half unknown."""
        if fitted := self.applies or self.known:
            return fitted
        # Scores run from about 0 to 1. Near either end, those of one kind lie closer together.
        tuned, place = parameters.CONFIDENCE, min(max(self.threshold, 0.1), 0.95)
        steepness = tuned.steepness / (place * (1 - place))
        return Logistic(self.threshold - tuned.odds_at_threshold / steepness, steepness)

    def closed(self) -> Self:
        """For traffic in which every item has a known class."""
        return replace(self, known=replace(self.chance_known, midpoint=0.0))

    def confidences(self, scores: Floats) -> Floats:
        """(items, classes): the chance that each class is right. The rest is "none of them"."""
        if self.applies:
            return self.applies(scores)
        chances = softmax(scores, self.sharpness) * self.chance_known(scores.max(axis=1))[:, None]
        if self.class_odds is not None:
            rows, best = np.arange(len(scores)), scores.argmax(axis=1)
            tops, factors = chances[rows, best], self.class_odds[best]
            # The best class takes from all the rest, but gives only to "none", so it stays first.
            chances *= (np.minimum(factors, 1) / (1 + tops * (factors - 1)))[:, None]
            chances[rows, best] *= np.maximum(factors, 1)
        return chances

    def candidates(self, scores: Floats) -> Flags:
        """(items, classes): the best class, and with several labels all that have a chance."""
        best = _best(scores)
        return best | (self.applies(scores) >= LEAST_CHANCE) if self.applies else best

    def given(self, scores: Floats, threshold: float) -> Flags:
        """(items, classes): the labels. A lower threshold than the own one adds only best ones."""
        others = scores >= self.threshold if self.multi_label else False
        return np.asarray((_best(scores) | others) & (scores >= threshold))


def _best(scores: Floats) -> Flags:
    return np.asarray(scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1]))


def softmax(scores: Floats, sharpness: float) -> Floats:
    """(items, classes): the chance that each class is right, given that one of them is."""
    tops = scores.max(axis=1, keepdims=True)
    # Where all scores are low they are also close, and the same lead means more.
    scale = np.sqrt(np.maximum(tops, parameters.CONFIDENCE.least_scale))
    odds = np.exp(sharpness / scale * (scores - tops))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def fit_sharpness(scores: Floats, class_indices: Ints, usual: float = USUAL_SHARPNESS) -> float:
    """Fit the softmax to unlearned items of known classes. A few leave it near `usual`."""
    right = scores.argmax(axis=1) == class_indices

    @cache
    def cost(sharpness: float) -> float:
        # Squared error: under log loss, a few mislabelled items would blunt every confidence.
        error = np.square(softmax(scores, sharpness).max(axis=1) - right).sum()
        return float(error + parameters.CONFIDENCE.sharpness_prior * np.log(sharpness / usual) ** 2)

    # The cost has one valley, so a search needs only a few of the candidates.
    steps: list[float] = (usual * np.geomspace(1 / 4, 4, 27)).tolist()
    best = bisect_left(
        range(len(steps) - 1), True, key=lambda n: cost(steps[n]) <= cost(steps[n + 1])
    )
    return steps[best]


def calibrate(threshold: float, held_out: Floats, class_indices: Ints) -> Calibration:
    """From examples' leave-one-out scores, (examples, classes)."""
    return Calibration(threshold, fit_sharpness(held_out, class_indices))
