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

    # The gains of small classes.
    half_size: float = 100
    """A class of n examples scores about as sqrt(n / (n + half_size))."""
    most_gain: float = 3.0

    # What is left out with an example.
    near_copy: float = 0.95
    """A cosine."""
    close_mates: int = 3
    """Class-mates besides its near-copies."""

    # The threshold.
    known_quantile: float = 0.3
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
    lowest_threshold: float = 0.14
    """Unrelated items score up to about this beside a single example."""

    # With sums alone.
    sums_ridge: float = 0.2
    sums_share: float = 0.9
    """Of the typical score: sums_share * classes ** -sums_decay, up to most_sums_share."""
    sums_decay: float = 0.11
    most_sums_share: float = 0.75


TUNED = Parameters()
