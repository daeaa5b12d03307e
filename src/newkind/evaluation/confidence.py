"""What confidence is worth, from each row's confidence and whether its best class is right."""

from dataclasses import dataclass

import numpy as np

from newkind.arrays import Flags, Floats
from newkind.methods.precision import sweep, wilson

Interval = tuple[float, float]

CURVE_POINTS = 50


@dataclass(frozen=True)
class CurvePoint:
    """What comes of answering only the rows that reach a confidence."""

    confidence: float
    answered: float
    precision: float
    precision_interval: Interval


def interval(hits: int, rows: int) -> Interval:
    """The 95% confidence interval of a share."""
    low, high = wilson(np.array(hits), np.array(rows), 1.96).tolist()
    return low, high


def precision_curve(confidences: Floats, right: Flags) -> list[CurvePoint]:
    """At even steps of the share answered, surest first. Rows of equal confidence stay together."""
    cuts, counts, hits = sweep(confidences, right)
    steps = np.searchsorted(counts * CURVE_POINTS, len(right) * np.arange(1, CURVE_POINTS + 1))
    points = zip(*(one[np.unique(steps)].tolist() for one in (cuts, counts, hits)), strict=True)
    return [
        CurvePoint(cut, count / len(right), hit / count, interval(hit, count))
        for cut, count, hit in points
    ]


def reliability(confidences: Floats, right: Flags) -> list[tuple[float, float, int]]:
    """(mean confidence, accuracy, rows) for each tenth of the confidence scale that has rows."""
    bins = np.minimum(confidences * 10, 9).astype(int)
    return [
        (float(confidences[rows].mean()), float(right[rows].mean()), int(rows.sum()))
        for rows in (bins == number for number in np.unique(bins))
    ]


def calibration_error(confidences: Floats, right: Flags) -> float:
    gaps = (rows * abs(said - was) for said, was, rows in reliability(confidences, right))
    return sum(gaps) / len(right)
