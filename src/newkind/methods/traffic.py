"""Fit a classifier's confidence and threshold to real traffic, with labels or without.

SciPy is imported late, since predicting never needs it.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newkind.arrays import Flags, Floats, Ints
from newkind.methods import parameters
from newkind.methods.base import NO_CLASS, Classifier
from newkind.methods.calibration import (
    USUAL_SHARPNESS,
    Calibration,
    Logistic,
    fit_sharpness,
    softmax,
)
from newkind.methods.threshold import FEWEST_KNOWN_SCORES

Doubles = NDArray[np.float64]
Column = NDArray[Any]

NEWTON_STEPS = 15
BINS = 25
KNOWN_SHARES = np.linspace(0.1, 0.995, 19)  # a pool of unknowns alone still leaves room for known
STRAYS = 0.02  # the share of known items that may score anything
FLOOD_COSINE, FLOOD_SHARE = 0.9, 0.02  # items this alike count as at most this share of a pool
FLOOD_PROBES = 250


def calibrate_several(threshold: float, held_out: Floats, truths: Flags) -> Calibration:
    """For several labels an item, from examples' leave-one-out scores."""
    usual = Logistic(threshold, parameters.SEVERAL.steepness)
    return _with_applies(Calibration(threshold, USUAL_SHARPNESS, applies=usual), held_out, truths)


def _with_applies(own: Calibration, scores: Floats, truths: Flags) -> Calibration:
    """There are too many pairs of item and class to take one by one, so they are binned."""
    # Scores near 0 are nearly all of them, and matter least.
    edges, scores = np.linspace(own.threshold / 4, 1.2, 4 * BINS + 1), np.minimum(scores, 1.2)
    hits, misses = (np.histogram(scores[flags], edges)[0] for flags in (truths, ~truths))
    applies = _fit(own, (edges[1:] + edges[:-1]) / 2, hits, misses)
    return replace(own, applies=applies)


def calibrate_to_checks(classifier: Classifier, scores: Floats, truths: Flags) -> Calibration:
    """Both arrays are (checks, classes). Few checks leave it near the classifier's own."""
    own, tops, known = classifier.calibration, scores.max(axis=1), np.asarray(truths.any(axis=1))
    if not len(scores):
        return own
    if own.applies:
        # The threshold follows the chance at which it stood.
        fitted = _with_applies(own, scores, truths)
        chance, odds = (
            fitted.chance_known,
            own.applies.steepness * (own.threshold - own.applies.midpoint),
        )
        moved = replace(chance, midpoint=chance.midpoint + odds / chance.steepness)
        return replace(fitted, threshold=_threshold(own, moved, scores))
    class_indices = np.where(known, truths.argmax(axis=1), NO_CLASS)
    sharpness = fit_sharpness(scores[known], class_indices[known], own.sharpness)
    right = scores.argmax(axis=1) == class_indices
    # Fitted to what confidence promises, so that it also makes up for the softmax's errors.
    chance = _fit(own, tops, right, ~right, softmax(scores, sharpness).max(axis=1))
    alike = Calibration(_threshold(own, _fit(own, tops, known, ~known), tops), sharpness, chance)
    return replace(alike, class_odds=_class_odds(alike, scores, right))


def unseen_confidences(calibration: Calibration, scores: Floats, truths: Flags) -> Floats:
    """(checks, classes): as if each had not helped to set its class's odds. A cut needs these."""
    confidences = calibration.confidences(scores)
    if calibration.class_odds is not None:
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        chances, right = confidences[rows, best], truths[rows, best]
        others = _curvatures(chances, best, scores.shape[1])[best] - chances * (1 - chances)
        confidences[rows, best] = _with_odds(chances, np.exp((chances - right) / others))
    return confidences


def calibrate_to_pool(classifier: Classifier, scores: Floats, vectors: Floats) -> Calibration:
    """From an unbiased sample of unlabelled traffic. Its vectors only serve to show floods."""
    own, held_out = classifier.calibration, classifier.known_scores
    if own.multi_label or not len(scores) or len(held_out) < FEWEST_KNOWN_SCORES:
        return own
    tops, weights = scores.max(axis=1), _flood_weights(vectors)
    edges = np.linspace(0, max(float(np.quantile(held_out, 0.98)), 1.5 * own.threshold), BINS + 1)
    counts = np.histogram(tops.clip(0, edges[-1]), edges, weights=weights)[0].astype(np.float64)
    tempered = counts * min(1, parameters.CONFIDENCE.pool_weight / counts.sum())
    known, unknown = _unmix(tempered, edges, held_out, own.threshold) * counts.sum()
    chance = _fit(own, (edges[1:] + edges[:-1]) / 2, known, unknown)
    return Calibration(_threshold(own, chance, tops), own.sharpness, chance)


def _threshold(own: Calibration, known: Logistic, tops: Floats) -> float:
    """Towards where unknown becomes the likelier, within bounds: tomorrow's traffic may differ."""
    tuned = parameters.CONFIDENCE
    floor = max(parameters.TUNED.lowest_threshold, float(np.quantile(tops, tuned.least_unknown)))
    least = np.clip(floor, tuned.least_threshold * own.threshold, own.threshold)
    leeway = tuned.leeway * own.threshold
    moved = np.clip(own.threshold, known.midpoint - leeway, known.midpoint + leeway)
    return float(np.clip(moved, least, tuned.most_threshold * own.threshold))


def _fit(
    own: Calibration, tops: Column, hits: Column, misses: Column, factors: Column | float = 1.0
) -> Logistic:
    """The likeliest curve, if the chance of a hit at each top score is the curve times a factor."""
    from scipy.optimize import minimize
    from scipy.special import expit, xlog1py, xlogy

    tuned, prior = parameters.CONFIDENCE, own.chance_known
    unrelated = tuned.unrelated_share * (np.sum(hits) + np.sum(misses))
    imagined = [tuned.unrelated_score * own.threshold, 0, unrelated, 1]
    tops, hits, misses, factors = np.c_[np.broadcast_arrays(tops, hits, misses, factors), imagined]
    log_odds = prior.steepness * (tops - prior.midpoint)
    spreads = np.array([tuned.steepness_spread, tuned.odds_spread])

    def cost(moves: Doubles) -> float:
        chances = expit(np.exp(moves[0]) * log_odds + moves[1]) * factors
        chances = 0.001 + 0.998 * chances  # no one wrong label outweighs all the others
        likelihood = xlogy(hits, chances) + xlog1py(misses, -chances)
        return float(np.square(moves / spreads).sum() / 2 - likelihood.sum())

    bounds = np.outer(spreads, [-5, 5])
    stretch, lift = minimize(cost, np.zeros(2), bounds=bounds).x.tolist()
    steepness = prior.steepness * float(np.exp(stretch))
    return Logistic(prior.midpoint - lift / steepness, steepness)


def _class_odds(alike: Calibration, scores: Floats, right: Flags) -> Floats:
    """Unknown items and mistakes crowd round a few classes. This is Newton's method for each."""
    best, classes = scores.argmax(axis=1), scores.shape[1]
    usual, log_odds = alike.confidences(scores).max(axis=1), np.zeros(classes, np.float32)
    for step in range(NEWTON_STEPS):
        chances = _with_odds(usual, np.exp(log_odds[best]))
        pull = log_odds / parameters.CONFIDENCE.class_spread**2
        slopes = np.bincount(best, right - chances, classes) - pull
        most = 0.8**step  # ever shorter, so that it cannot swing to and fro
        log_odds += (slopes / _curvatures(chances, best, classes)).clip(-most, most)
    return np.exp(log_odds)


def _with_odds(chances: Floats, factors: Floats) -> Floats:
    """The chances whose odds are so many times as high."""
    return np.asarray(chances * factors / (1 + chances * (factors - 1)))


def _curvatures(chances: Floats, best: Ints, classes: int) -> Doubles:
    """(classes,): how firmly the checks and the prior hold each class's log odds."""
    prior = parameters.CONFIDENCE.class_spread**-2
    return np.asarray(prior + np.bincount(best, chances * (1 - chances), classes))


def _unmix(counts: Doubles, edges: Doubles, held_out: Floats, threshold: float) -> Doubles:
    """(2, bins): the shares of the traffic that are known and that are unknown, by top score.

    Known items score as the held-out examples do, times an unknown ratio. Unknown items' scores
    are log-normal. The result is the posterior mean over a grid of such mixtures.
    """
    from scipy.special import ndtr, ndtri

    tuned, inner = parameters.CONFIDENCE, edges[1:-1]

    def binned(cumulative: Doubles) -> Doubles:
        return np.diff(cumulative, prepend=0, append=1).reshape(-1, BINS)

    # The ratio is nearly always close to 1, but real traffic can be far from invented examples.
    log_ratios = np.linspace(-0.5, 0.3, 17)
    ratio_prior = -np.log1p(np.square(log_ratios / tuned.shift_spread))
    centres = np.outer(np.exp(log_ratios), np.quantile(held_out, np.linspace(0.005, 0.995, 100)))
    known = binned(ndtr((inner - centres[..., None]) / (tuned.blur * edges[-1])).mean(axis=1))
    known = (1 - STRAYS) * known + STRAYS / BINS

    reaches, widths = np.meshgrid(np.linspace(-3, 3, 13), np.linspace(-2.5, 1.5, 5))
    shape_prior = -(reaches**2 + widths**2).ravel() / 2
    reaches = tuned.unknown_reach * threshold * np.exp(tuned.reach_spread * reaches[..., None])
    widths = tuned.unknown_width * np.exp(tuned.width_spread * widths[..., None])
    unknown = binned(ndtr(np.log(inner / reaches) / widths + ndtri(0.9)))

    # The axes are the known share, the ratio, the unknowns' shape and the bin.
    shares = KNOWN_SHARES[:, None, None, None]
    known, unknown = shares * known[:, None], (1 - shares) * unknown
    log_posterior = np.log(known + unknown) @ counts + ratio_prior[:, None] + shape_prior
    log_posterior += tuned.known_prior * np.log(shares[..., 0])
    posterior = np.exp(log_posterior - log_posterior.max())[..., None]
    means = [(posterior * part).sum(axis=(0, 1, 2)) for part in (known, unknown)]
    return np.asarray(means / posterior.sum())


def _flood_weights(vectors: Floats) -> Doubles:
    """1 for an ordinary item, and less for one of very many near-copies."""
    probes = vectors[np.random.default_rng(0).permutation(len(vectors))[:FLOOD_PROBES]]
    shares = np.maximum((vectors @ probes.T >= FLOOD_COSINE).mean(axis=1), FLOOD_SHARE)
    return np.asarray(FLOOD_SHARE / shares)
