"""The confidence from which answers keep a precision, with a margin for the number of checks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newkind.arrays import Flags, Floats, Ints

# Standard errors. One cut would hold nine times in ten with 1.28; trying every cut, and counting
# on finitely many other rows, take the rest.
MARGIN = 1.75
LEAST_CUT = 0.4  # sure answers would otherwise make room for ones that are most likely wrong
IMAGINED_CHECKS = 10  # that follow their confidence, so that a few real ones do not decide a guess


@dataclass(frozen=True)
class Shortfall:
    """A precision that the checks cannot promise."""

    class_index: int | None
    """None for the classes without a precision of their own."""
    precision: float
    more_checks: int | None
    """About how many more it takes. None if no number will do: the model is not that precise."""


@dataclass(frozen=True)
class Cuts:
    least: Floats
    """(classes,): the confidence from which each is answered. Infinite under a shortfall."""
    answered: float
    """The share of the checks that reach their best class's cut."""
    shortfalls: list[Shortfall]


def find_cuts(
    confidences: Floats,
    best: Ints,
    right: Flags,
    classes: int,
    precision: float,
    own: Mapping[int, float],
) -> Cuts:
    """From arrays over the checks. A class in `own` keeps its own precision; the rest share one."""
    least, shortfalls = np.full(classes, np.inf, np.float32), []
    groups: dict[int | None, list[int]] = {index: [index] for index in own}
    if rest := [index for index in range(classes) if index not in own]:
        groups[None] = rest
    for index, members in groups.items():
        target = precision if index is None else own[index]
        rows = np.isin(best, members) & (confidences >= LEAST_CUT)
        cuts, counts, hits = sweep(confidences[rows], right[rows])
        kept = wilson(hits, counts, MARGIN)[0] >= target
        if kept.any():
            least[members] = cuts[kept][-1]
        else:
            # More checks are drawn from all traffic, and only some of them land in this group.
            share = (rows.sum() + len(members) / classes) / (len(rows) + 1)
            more = _more_checks(cuts, counts, hits, target)
            shortfalls.append(Shortfall(index, target, more and _rounded_up(more / share)))
    answered = np.count_nonzero(confidences >= least[best]) / max(len(best), 1)
    return Cuts(least, answered, shortfalls)


def fewest_checks(precision: float) -> int:
    """What it takes to promise this precision, if every one is answered rightly."""
    return math.ceil(MARGIN**2 * precision / (1 - precision))


def sweep(confidences: Floats, right: Flags) -> tuple[Floats, Ints, Ints]:
    """Each distinct confidence, highest first, with the rows that reach it and the right ones."""
    order = np.argsort(-confidences, kind="stable")
    ends = np.flatnonzero(np.diff(confidences[order], append=-np.inf))
    return confidences[order[ends]], ends + 1, np.cumsum(right[order], dtype=np.int64)[ends]


def wilson(hits: Ints, counts: Ints, errors: float) -> NDArray[np.float64]:
    """(2, ...): the bounds of Wilson's score interval, so many standard errors wide each way."""
    centre = hits + errors**2 / 2
    reach = errors * np.sqrt(hits * (counts - hits) / counts + errors**2 / 4)
    return np.asarray([centre - reach, centre + reach] / (counts + errors**2)).clip(0, 1)


def _more_checks(cuts: Floats, counts: Ints, hits: Ints, target: float) -> int | None:
    """How many more would give some cut its margin, if they were like those so far."""
    total = counts[-1] if len(counts) else 0
    flawless = fewest_checks(target)
    expected = np.cumsum(cuts * np.diff(counts, prepend=0)) / counts
    leads = (hits + IMAGINED_CHECKS * expected) / (counts + IMAGINED_CHECKS) - target
    if (hopeful := leads > 0).any():
        needed = MARGIN**2 * target * (1 - target) / leads[hopeful] ** 2
        return max(int((needed * total / counts[hopeful]).min() - total), total // 10, 1)
    return int(2 * flawless - total) + 1 if total < 2 * flawless else None


def _rounded_up(count: float) -> int:
    """To two figures, since it is a guess."""
    step = 10 ** max(int(np.log10(count)) - 1, 0)
    return int(np.ceil(count / step) * step)
