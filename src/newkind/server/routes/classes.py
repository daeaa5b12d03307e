"""Learn, look at and change classes and their examples."""

from fastapi import APIRouter

from newkind import encoders
from newkind.items.labels import typed
from newkind.results import Change, Example
from newkind.server import bodies, replies
from newkind.server.bodies import Limit, Offset
from newkind.server.service import Served

router = APIRouter(prefix="/v1", tags=["Classes"])


@router.post("/learn")
def learn(body: bodies.Learn, service: Served) -> Change:
    """Add examples, of old classes or new."""
    model = service.flushed(writing=True)
    labels = typed(body.labels, model.classes)
    return model.learn(
        body.items,
        labels,
        ids=body.ids,
        times=body.times,
        closed=body.closed,
        many_classes=body.many_classes,
    )


@router.get("/classes")
def classes(service: Served) -> list[replies.Class]:
    """Each class with its number of examples."""
    return [replies.Class(*pair) for pair in service.model.sizes.items()]


@router.get("/examples")
def examples(
    service: Served,
    label: str | None = None,
    search: str = "",
    limit: Limit = 100,
    offset: Offset = 0,
) -> list[Example]:
    """The examples of one class, or of all, that contain `search`. Oldest first."""
    return replies.captioned(
        service.model.examples(label, search=search, limit=limit, offset=offset)
    )


@router.get("/estimate")
def estimate(service: Served) -> replies.Report:
    """Accuracy and confusions, from predicting each example as if it had not been learned."""
    return service.estimate.at(lambda: service.model.revision)


@router.post("/evaluate")
def evaluate(body: bodies.Evaluate, service: Served) -> replies.Report:
    """Score the model on labelled items."""
    return replies.Report.of(service.model.evaluate(body.items, body.labels))


@router.post("/rename")
def rename(body: bodies.Rename, service: Served) -> Change:
    """Rename a class."""
    return service.model.rename(body.old, service.label(body.new))


@router.post("/merge")
def merge(body: bodies.Merge, service: Served) -> Change:
    """Join classes, as if they had never been learned apart."""
    return service.model.merge(body.names, service.label(body.into))


@router.post("/relabel")
def relabel(body: bodies.Relabel, service: Served) -> Change:
    """Give examples another label."""
    label = None if body.label is None else service.label(body.label)
    return service.model.relabel(body.examples, label)


@router.post("/forget")
def forget(body: bodies.Forget, service: Served) -> Change:
    """Forget a class, examples or pooled items."""
    return service.flushed(writing=True).forget(
        body.name, examples=body.examples, pooled=body.pooled, ids=body.ids, erase=body.erase
    )


@router.post("/threshold")
def threshold(body: bodies.Threshold, service: Served) -> Change:
    """Move the threshold to reject a share of the known items."""
    return service.model.set_reject_share(body.reject_share)


@router.post("/rebuild")
def rebuild(body: bodies.Rebuild, service: Served) -> Change:
    """Learn everything again on a built-in encoder. Earlier changes can then not be undone."""
    english = body.encoder == "english"
    return service.model.rebuild(encoders.ENGLISH if english else encoders.MULTILINGUAL)


@router.get("/history")
def history(service: Served, limit: Limit = 100, offset: Offset = 0) -> list[Change]:
    """The changes, newest first."""
    return service.model.history()[::-1][offset : offset + limit]


@router.post("/undo")
def undo(service: Served, body: bodies.Undo | None = None) -> Change:
    """Take back the last change."""
    return service.model.undo(body.change if body else None)
