"""The changes that say when a model answers."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from newkind.errors import InputError, Step
from newkind.items.checking import check_share
from newkind.items.labels import Label
from newkind.loop.calibration import FEWEST_POOLED, POOL_SAMPLE, Traffic, pool_suffices
from newkind.loop.change import Edit, change
from newkind.loop.labels import find_class
from newkind.loop.state import State
from newkind.methods.precision import fewest_checks
from newkind.methods.threshold import check_can_tell
from newkind.results import Change
from newkind.store import pool, settings
from newkind.store.entries import encoded
from newkind.store.settings import Policy

LEAST_UNCHECKED = 0.05

_ADDING = ("; add some with ", Step("checks.add"), " or ", Step("pool.questions"))


def set_reject_share(state: State, share: float | None) -> Change:
    check_share(share)

    def step(edit: Edit) -> None:
        if share:
            edit.before.retention.require_relearning("tell which score rejects that share")
        check_can_tell(edit.before.classifier, share)
        former = edit.before.checkpoint.policy
        settings.set_policy(
            edit.tx, edit.number, Policy(share, former.calibrated and share is not None)
        )
        edit.summary = "The model sets its own threshold."
        if share is not None:
            edit.summary = f"The threshold rejects about {share * 100:g}% of known items."
        if former.precision:
            edit.summary += f" It no longer keeps a precision of {former.precision * 100:g}%."

    return change(state, "threshold", step)


def calibrate(state: State, precision: float | None, own: Mapping[Label, float] | None) -> Change:
    for share in [*([] if precision is None else [precision]), *(own or {}).values()]:
        if not isinstance(share, Real) or not 0 < share < 1:
            raise InputError(f"a precision is above 0 and below 1, such as 0.95, not {share!r}")

    def step(edit: Edit) -> None:
        before, held = edit.before, Traffic.read(edit.tx)
        policy = replace(before.checkpoint.policy, calibrated=True)
        if precision is not None:
            policy = replace(policy, precision=float(precision))
        if own is not None:
            numbered = {find_class(before.labels, label): float(p) for label, p in own.items()}
            policy = replace(policy, classes=numbered)

        if before.classifier is None:
            raise InputError("nothing to calibrate: the model has no class yet")
        if policy.classes and not policy.precision:
            raise InputError("give a precision for the other classes too")
        if not len(held.checks):
            before.retention.require_checks("calibrate")
            if policy.precision:
                needed = (
                    f"at least {fewest_checks(policy.precision):,} checks, and the model has none"
                )
                raise InputError(
                    f"a precision of {policy.precision * 100:g}% needs {needed}", *_ADDING
                )
            if not pool_suffices(before.classifier, len(held.pooled)):
                few = len(held.pooled) < FEWEST_POOLED and before.retention.relearns
                cause = (
                    f"it has under {FEWEST_POOLED} items"
                    if few
                    else "that needs examples of one label each to hold out"
                )
                raise InputError(
                    f"cannot calibrate to the pool, as {cause}, and there is no check", *_ADDING
                )
        settings.set_policy(edit.tx, edit.number, policy)
        edit.touched.add("calibration")  # also under the same policy, as the pool may have moved

    result = change(state, "calibrate", step)
    return replace(result, summary=result.summary + _unfairness(state))


def _unfairness(state: State) -> str:
    """A promise is only as good as its checks, which are often picked from some classes alone."""
    with state.reading() as (tx, snapshot):
        checked, pooled = Traffic.read(tx).checks, pool.entries(tx, pool.latest(tx, POOL_SAMPLE))
    if snapshot.cuts is None or len(pooled) < FEWEST_POOLED:
        return ""
    on_checks, on_pool = (
        snapshot.given(snapshot.scores(items)).sum(axis=0)
        for items in (checked, encoded(list(pooled.values())))
    )
    unchecked = on_pool * (on_checks == 0)
    # Good and Turing: a fair sample misses about as much as it sees only once.
    by_chance = (np.sum(on_checks == 1) + 1) / max(on_checks.sum(), 1)
    if (share := unchecked.sum() / max(on_pool.sum(), 1)) <= 3 * by_chance + LEAST_UNCHECKED:
        return ""
    return (
        f" But the checks are not like the pool: {share:.0%} of its answers go to classes that no "
        f"check gets, such as {snapshot.classes[unchecked.argmax()]!r}. Add a fair sample."
    )
