"""The score below which an item is unknown, set from held-out examples and no unknown ones."""

from dataclasses import dataclass

import numpy as np

from newkind.arrays import Flags, Floats, Ints
from newkind.errors import InputError
from newkind.methods import parameters
from newkind.methods.base import Classifier

FEWEST_KNOWN_SCORES = 10  # a share of fewer says nothing
FEWEST_TO_SHOW = 20  # held-out examples of a class


def for_share(classifier: Classifier, reject_share: float | None) -> float:
    """The threshold that rejects this share of known items, if it can tell; else the own one."""
    if reject_share == 0:
        return -np.inf
    if reject_share is None or rejected_share(classifier, 0) is None:
        return classifier.calibration.threshold
    # Weibull's rule is unbiased for the share of new items below.
    return float(np.quantile(classifier.known_scores, reject_share, method="weibull"))


def rejected_share(classifier: Classifier, threshold: float) -> float | None:
    """The share of known items that it expects below this threshold; None if it cannot tell."""
    if threshold == -np.inf:
        return 0.0
    if len(classifier.known_scores) < FEWEST_KNOWN_SCORES:
        return None
    return float(np.mean(classifier.known_scores < threshold))


def check_can_tell(classifier: Classifier | None, reject_share: float | None) -> None:
    if reject_share and classifier and rejected_share(classifier, 0) is None:
        raise InputError(
            "cannot tell which score rejects that share: it takes two or more examples of nearly "
            f"every class, and {FEWEST_KNOWN_SCORES} in all"
        )


def levels(sizes: Floats | Ints, half_size: float) -> Floats:
    """About how the scores of classes grow with their sizes. A name alone counts as one."""
    sizes = np.maximum(sizes, 1)
    return np.asarray(np.sqrt(sizes / (sizes + half_size)), np.float32)


def gains(sizes: Floats | Ints, half_size: float) -> Floats:
    """What makes every class score like one of the usual size."""
    own = levels(sizes, half_size)
    return np.asarray(np.median(own) / own, np.float32)


def as_if_new(leave_one_out: Floats, sizes: Ints) -> Floats:
    """The scores of new items, which find one more example in a class of each row's size."""
    half_size = parameters.TUNED.half_size
    growth = levels(sizes + 1, half_size) / levels(sizes, half_size)
    return np.asarray(leave_one_out * growth[:, None], np.float32)


def lifted(scores: Floats, lifts: Floats) -> Floats:
    """Each row times the lift of its best class, which leaves the ranking alone."""
    return np.asarray(scores * lifts[scores.argmax(axis=1), None])


@dataclass(frozen=True)
class Evidence:
    """The scores, each (examples, classes), of examples that were left out in three ways."""

    class_indices: Ints
    copies: Floats
    """How many near-copies each example has in its class, itself included."""
    leave_one_out: Floats
    """How items score that are drawn as the examples were: see `as_if_new`."""
    leave_group_out: Floats
    """Without the closest class-mates too. Authors write near-copies, and real traffic is further
    from them than they are from each other."""
    leave_class_out: Floats
    """Of other examples: how a new class would score."""
    background: Floats
    """(classes,): the scores of an item like no example. A large or varied class has a high one."""


def fit(evidence: Evidence, sizes: Floats) -> tuple[Floats, Floats, float]:
    """The classes' gains and lifts, and the threshold. In `sizes`, near-copies count as one.

    Each class has a bar for its gained scores. Its lift turns that into the one threshold.
    """
    tuned, class_indices = parameters.TUNED, evidence.class_indices
    gain = gains(sizes, tuned.half_size)
    # All but tiny classes have an equal say, and so has each group of near-copies in one.
    counts = np.bincount(class_indices, 1 / evidence.copies, len(sizes)).astype(np.float32)
    weights = np.reciprocal(evidence.copies * (counts[class_indices] + np.float32(tuned.half_say)))
    known = (evidence.leave_one_out * gain).max(axis=1)
    far = (evidence.leave_group_out * gain).max(axis=1)
    new = np.sort((evidence.leave_class_out * gain).max(axis=1))
    common = _between(known, far, weights, new, len(sizes)) if len(known) else 0

    # Scores stop growing sooner than gains suppose, so a large class must show that it can pass.
    bars = np.minimum(common, gain * max(common, tuned.sure_score))
    for one in np.flatnonzero(counts >= FEWEST_TO_SHOW):
        share = tuned.most_of_a_class * min(np.sqrt(gain[one]), 1)  # less if it is much traffic
        share += 0.5 / np.sqrt(counts[one])  # a standard error
        own = class_indices == one
        bars[one] = min(common, _quantile(known[own], weights[own], share))

    # Unrelated items stay out, a name alone is enough, and near-copies of examples get in.
    bars = np.maximum(bars, tuned.lowest_threshold * np.minimum(gain, 1))
    bars = np.where(sizes > 0, bars, np.minimum(bars, tuned.name_threshold * gain))
    bars = bars.clip(_unrelated(evidence) * gain, tuned.highest_threshold * np.minimum(gain, 1))
    threshold = float(np.median(bars))
    return gain, np.asarray(threshold / bars, np.float32), threshold


def fit_several(evidence: Evidence, truths: Flags, sizes: Floats) -> tuple[Floats, float]:
    """The classes' gains, and the threshold of the best micro-F1, where each class may apply."""
    tuned = parameters.SEVERAL
    gain = gains(sizes, tuned.half_size) * np.where(sizes, 1, tuned.name_gain).astype(np.float32)
    # Some of the traffic is taken to be of new classes, and to score as those left out do.
    new, says = evidence.leave_class_out, 1 / evidence.copies
    says = np.append(says, np.full(len(new), tuned.new_share * says.sum() / max(len(new), 1)))
    scores, truths = (
        np.vstack([evidence.leave_one_out, new]) * gain,
        np.pad(truths, [(0, len(new)), (0, 0)]),
    )
    weights = np.broadcast_to(says[:, None], truths.shape)
    near = scores > tuned.lowest_threshold / 2
    trials = np.linspace(tuned.lowest_threshold, tuned.highest_threshold, 51)
    given = weights[near] * (1 + np.tanh((scores[near] - trials[:, None]) / (2 * tuned.blur))) / 2
    f1 = given @ truths[near] / (given.sum(axis=1) + weights[truths].sum() + 1)
    # Of equals the highest is safest, unless names and lone examples leave nothing to be found.
    threshold = float(trials[f1 >= f1.max() - 1e-4][-1] if f1.max() > 0.05 else trials[0])
    # A class that most items have must not go to an item that is like none of them.
    return np.minimum(gain, threshold / _unrelated(evidence).clip(1e-6)), threshold


def _unrelated(evidence: Evidence) -> Floats:
    """(classes,): about the most that an unrelated item scores."""
    tuned = parameters.TUNED
    return np.asarray(np.minimum(tuned.over_background * evidence.background, tuned.sure_score))


def _between(known: Floats, far: Floats, weights: Floats, new: Floats, classes: int) -> float:
    """A threshold below most top scores of known items, and above most of a new class's."""
    tuned = parameters.TUNED
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = min(tuned.most_quantile, tuned.known_quantile * classes**-tuned.quantile_decay)
    low = _quantile(far, weights, share)
    threshold, separation = tuned.pull + (1 - tuned.pull) * low, 1.0
    if classes > 1 and len(new):
        high = float(np.quantile(new, tuned.new_quantile))
        between = tuned.known_weight * low + tuned.new_weight * high
        # A few classes say little about the next one.
        trust = min((classes - 1) / (tuned.trusted_classes - 1), 1)
        threshold += trust * (between - threshold)
        # The chance that a known item outscores a new one, which had one class too few to share in.
        beaten = np.searchsorted(new * np.sqrt(1 - 1 / classes), known)
        separation = float(np.average(beaten / len(new), weights=weights))
    # Where a new class would score like the known ones, rejecting them gains nothing.
    return min(threshold, _quantile(known, weights, tuned.most_rejected * separation**2))


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    """Interpolated, which NumPy's weighted quantile is not."""
    order = np.argsort(values)
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(middles[0] + share * np.ptp(middles), middles, values[order]))
