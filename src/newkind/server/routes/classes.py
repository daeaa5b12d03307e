"""Learn, look at and change classes and their examples."""

from fastapi import APIRouter

from newkind import encoders
from newkind.items.labels import typed, typed_name
from newkind.results import Change, Example
from newkind.server import bodies, replies
from newkind.server.bodies import Limit, Offset
from newkind.server.service import Changing, Served

router = APIRouter(prefix="/v1", tags=["Classes"])


@router.post("/learn")
def learn(body: bodies.Learn, changing: Changing) -> Change:
    """Add examples, of old classes or new."""
    with changing as model:
        labels = typed(body.labels, model.classes)
        return model.learn(
            body.items,
            labels,
            ids=body.ids,
            times=body.times,
            closed=body.closed,
            many_classes=body.many_classes,
        )


@router.post("/describe")
def describe(body: bodies.Describe, changing: Changing) -> Change:
    """Make classes from their names, with or without a description."""
    with changing as model:
        names = [typed_name(name, model.classes) for name in body.classes]
        return model.describe(dict(zip(names, body.classes.values(), strict=True)))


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


@router.post("/rename")
def rename(body: bodies.Rename, changing: Changing) -> Change:
    """Rename a class."""
    with changing as model:
        return model.rename(body.old, typed_name(body.new, model.classes))


@router.post("/merge")
def merge(body: bodies.Merge, changing: Changing) -> Change:
    """Join classes, as if they had never been learned apart."""
    with changing as model:
        return model.merge(body.names, typed_name(body.into, model.classes))


@router.post("/relabel")
def relabel(body: bodies.Relabel, changing: Changing) -> Change:
    """Give examples another label."""
    with changing as model:
        [label] = typed([body.label], model.classes)
        return model.relabel(body.examples, label)


@router.post("/forget")
def forget(body: bodies.Forget, changing: Changing) -> Change:
    """Forget a class, examples or pooled items."""
    with changing as model:
        return model.forget(
            body.name, examples=body.examples, pooled=body.pooled, ids=body.ids, erase=body.erase
        )


@router.post("/rebuild")
def rebuild(body: bodies.Rebuild, changing: Changing) -> Change:
    """Learn everything again on a built-in encoder. Earlier changes can then not be undone."""
    with changing as model:
        english = body.encoder == "english"
        return model.rebuild(encoders.ENGLISH if english else encoders.MULTILINGUAL)


@router.get("/history")
def history(service: Served, limit: Limit = 100, offset: Offset = 0) -> list[Change]:
    """The changes, newest first."""
    return service.model.history()[::-1][offset : offset + limit]


@router.post("/undo")
def undo(changing: Changing, body: bodies.Undo | None = None) -> Change:
    """Take back the last change."""
    with changing as model:
        return model.undo(body.change if body else None)
