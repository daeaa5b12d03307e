"""The tuned numbers behind scores and thresholds. `benchmarks.constants` shows each one's worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # The kernel and its fit.
    ridge: float = 0.1
    ngram_weight: float = 0.3
    """Of the wording, beside the vectors' 1."""
    high_ngram_weight: float = 1.0
    """In its place in a large model, if that raises held-out accuracy by `least_ngram_gain`."""
    least_ngram_gain: float = 0.005

    # The gains.
    half_size: float = 250
    """A class of n examples scores about as sqrt(n / (n + half_size))."""

    # What is left out with an example.
    near_copy: float = 0.95
    """A cosine."""
    close_mates: int = 3
    """Class-mates besides its near-copies."""

    # The threshold.
    half_say: float = 3
    """A class of so many examples has half a say in it."""
    known_quantile: float = 0.35
    """Of known items' scores: known_quantile * classes ** -quantile_decay, up to most_quantile."""
    quantile_decay: float = 0.3
    most_quantile: float = 0.14
    pull: float = 0.08
    """How far towards 1 the threshold moves from that quantile, with one class."""
    new_quantile: float = 0.9
    """Of the scores of classes that are left out."""
    known_weight: float = 0.65
    new_weight: float = 0.38
    """The two quantiles' weights in the threshold, from `trusted_classes` on."""
    trusted_classes: int = 9
    most_rejected: float = 0.2
    """The share of known items, times the square of their separation from a new class."""
    most_of_a_class: float = 0.14
    """The share of any one class's items."""
    highest_threshold: float = 0.9
    """A near-copy of an example scores at least this."""
    over_background: float = 1.6
    """Unrelated items score up to about so many times the background."""
    sure_score: float = 0.6
    """Before gains. Neither size nor background alone makes a class ask for more."""
    name_threshold: float = 0.1
    """For classes that have only a name."""
    lowest_threshold: float = 0.14
    """Unrelated items score up to about this beside a single example."""

    # With sums alone.
    sums_ridge: float = 0.2
    sums_half_size: float = 100
    sums_share: float = 0.9
    """Of the typical score: sums_share * classes ** -sums_decay, up to most_sums_share."""
    sums_decay: float = 0.11
    most_sums_share: float = 0.75


TUNED = Parameters()


@dataclass(frozen=True)
class RecordParameters:
    step: float = 3.0
    """A text field's weight is tried at so many times its own, at a share of it, and near 0."""
    margin: float = 1.0
    """The standard errors by which a new weight must lower the held-out error."""
    category_margin: float = 4.0
    """The standard deviations by which a category must go with the classes more than by chance."""
    value: float = 1.0
    """The weight of all the categories, beside 1 for all the texts."""
    ranking_ridge: float = 1.0
    """Of the fit with the categories, which only ranks the classes."""


RECORDS = RecordParameters()


@dataclass(frozen=True)
class SeveralLabelsParameters:
    """A label is a part of an item, often a word or two, so items are alike in more ways."""

    falloff: float = 1.5
    ridge: float = 0.05
    ngram_weight: float = 0.7
    half_size: float = 10
    name_gain: float = 1.5
    """Of a class that has only a name, beside one that has an example."""
    lowest_threshold: float = 0.2
    highest_threshold: float = 0.7
    new_share: float = 0.03
    """Items of new classes, for each known one, that the threshold allows for."""
    blur: float = 0.03
    """Of held-out scores, so that the threshold follows no single one."""
    steepness: float = 12.0
    """The usual rise of a class's log odds with its score."""


SEVERAL = SeveralLabelsParameters()


@dataclass(frozen=True)
class ConfidenceParameters:
    # From examples alone.
    odds_at_threshold: float = 0.3
    """The log odds that an item which scores just the threshold is known."""
    steepness: float = 3.2
    """They rise by this for each threshold * (1 - threshold) of score."""
    least_scale: float = 0.25
    """A top score below this does not sharpen the softmax further."""
    sharpness_prior: float = 1.5
    """The cost, in wrong items, of a sharpness that is e times the usual one."""

    # How far traffic is expected to move them. A spread is a prior's standard deviation.
    odds_spread: float = 2.0
    """Of the log odds of being known."""
    steepness_spread: float = 0.4
    """Of the log steepness."""
    class_spread: float = 1.0
    """Of the log odds that one class is right, beside the others at the same scores."""
    unrelated_share: float = 0.01
    """Unrelated items that are added in thought, since even closed traffic will get some."""
    unrelated_score: float = 0.5
    leeway: float = 0.08
    """The threshold stops this far short of where traffic puts it, so small moves are not made."""
    least_threshold: float = 0.7
    most_threshold: float = 1.35
    """These four are shares of the classifier's own threshold."""
    least_unknown: float = 0.03
    """The threshold stops falling once it rejects only this share of the traffic."""

    # A pool as a mixture of known and unknown items.
    pool_weight: int = 150
    """The most items that a pool counts as, since neither part has quite the assumed shape."""
    known_prior: float = 2.0
    """How many known items are added to it in thought."""
    shift_spread: float = 0.08
    """Of the log ratio between the scores of known traffic and of held-out examples."""
    blur: float = 0.04
    """Of the held-out scores, as a share of their range."""
    unknown_reach: float = 1.08
    """The score that nine in ten unknown items stay under, as a share of the threshold."""
    reach_spread: float = 0.15
    """Of its logarithm."""
    unknown_width: float = 0.4
    """The standard deviation of unknown items' log scores."""
    width_spread: float = 0.25
    """Of its logarithm."""


CONFIDENCE = ConfidenceParameters()
