"""Measure a model, keep its checks, and decide how much it answers."""

from fastapi import APIRouter

from newkind.items.labels import typed, typed_name
from newkind.results import Change, Check
from newkind.server import bodies, replies
from newkind.server.bodies import Limit, Offset
from newkind.server.service import Changing, Served

router = APIRouter(prefix="/v1", tags=["Measuring"])


@router.get("/estimate")
def estimate(service: Served) -> replies.Report:
    """Accuracy and confusions, from predicting each example as if it had not been learned."""
    return service.estimate.at(lambda: service.model.revision)


@router.post("/evaluate")
def evaluate(body: bodies.Evaluate, service: Served) -> replies.Report:
    """Score the model on labelled items."""
    return replies.Report.of(service.model.evaluate(body.items, body.labels))


@router.post("/checks")
def add_checks(body: bodies.Labelled, changing: Changing) -> Change:
    """Keep labelled items of real traffic, to be measured on and never learned."""
    with changing as model:
        labels = typed(body.labels, model.classes)
        return model.checks.add(body.items, labels, ids=body.ids, times=body.times)


@router.get("/checks")
def checks(
    service: Served, search: str = "", limit: Limit = 100, offset: Offset = 0
) -> list[Check]:
    """The checks that contain `search`. Oldest first."""
    return replies.captioned(service.model.checks.select(search=search, limit=limit, offset=offset))


@router.post("/checks/remove")
def remove_checks(body: bodies.RemoveChecks, changing: Changing) -> Change:
    """Remove checks."""
    with changing as model:
        return model.checks.remove(body.checks, erase=body.erase)


@router.get("/checks/evaluate")
def evaluate_checks(service: Served) -> replies.Report:
    """Score the model on its checks."""
    return replies.Report.of(service.model.checks.evaluate())


@router.post("/calibrate")
def calibrate(changing: Changing, body: bodies.Calibrate | None = None) -> Change:
    """Fit the confidence and the threshold to the checks, or else to the pool."""
    body = body or bodies.Calibrate.model_validate({})
    with changing as model:
        own = {typed_name(name, model.classes): share for name, share in body.classes.items()}
        return model.calibrate(precision=body.precision, classes=own or None)


@router.post("/threshold")
def threshold(body: bodies.Threshold, changing: Changing) -> Change:
    """Move the threshold to reject a share of the known items."""
    with changing as model:
        return model.set_reject_share(body.reject_share)
