"""Find proposals, reshape them and decide them."""

from collections.abc import Iterable

from fastapi import APIRouter, HTTPException

from newkind.items.labels import typed_name
from newkind.results import Change, PooledItem, Proposal
from newkind.server import bodies, replies
from newkind.server.bodies import InPath, Limit, Offset
from newkind.server.service import Changing, Served

router = APIRouter(prefix="/v1", tags=["Reviewing"])


@router.post("/discover")
def discover(
    service: Served, changing: Changing, body: bodies.Discover | None = None
) -> list[replies.Summary]:
    """Group the pool into proposals, largest first, in place of any earlier ones."""
    if not service.discovering.acquire(blocking=False):
        raise HTTPException(409, "discovery is running already; its proposals will soon be listed")
    try:
        with changing as model:
            return _summaries(model.discover(**dict(body or {})))
    finally:
        service.discovering.release()


@router.get("/proposals")
def proposals(service: Served) -> list[replies.Summary]:
    """The undecided proposals, largest first."""
    return _summaries(service.model.proposals.summaries(members=0))


@router.post("/proposals")
def propose(body: bodies.Propose, changing: Changing) -> replies.Proposal:
    """Make a proposal of pooled items. They leave any other proposal."""
    with changing as model:
        name = typed_name(body.name, model.classes)
        return replies.Proposal.of(
            model.propose(body.pooled, name, keywords=body.keywords, nearest=body.nearest)
        )


@router.post("/proposals/merge")
def merge_proposals(body: bodies.Proposals, changing: Changing) -> replies.Reshaped:
    """One new proposal in place of these, under the name of the first."""
    with changing as model:
        old = [model.proposals.get(one) for one in dict.fromkeys(body.proposals)]
        return _reshaped([model.proposals.merge(body.proposals)], old)


@router.get("/proposals/{id}")
def proposal(id: InPath, service: Served) -> replies.Proposal:
    """A proposal with its most and its least typical items."""
    return replies.Proposal.of(service.model.proposals.get(id))


@router.get("/proposals/{id}/items")
def members(
    id: InPath, service: Served, limit: Limit = 100, offset: Offset = 0
) -> list[PooledItem]:
    """A proposal's items, most typical first."""
    return replies.captioned(service.model.proposals.get(id).members[offset : offset + limit])


@router.post("/proposals/{id}/rename")
def rename_proposal(id: InPath, body: bodies.Named, changing: Changing) -> replies.Proposal:
    """Change the name that accepting will use."""
    with changing as model:
        return replies.Proposal.of(model.proposals.rename(id, typed_name(body.name, model.classes)))


@router.post("/proposals/{id}/drop")
def drop(id: InPath, body: bodies.Pooled, changing: Changing) -> replies.Proposal:
    """Leave items out of a proposal. They stay in the pool."""
    with changing as model:
        return replies.Proposal.of(model.proposals.drop(id, body.pooled))


@router.post("/proposals/{id}/split")
def split(id: InPath, changing: Changing) -> replies.Reshaped:
    """Two new proposals in place of this one."""
    with changing as model:
        old = model.proposals.get(id)
        return _reshaped(model.proposals.split(id), [old])


@router.post("/accept")
def accept(body: bodies.Accept, changing: Changing) -> Change:
    """Learn proposals as classes. An existing name adds to that class."""
    with changing as model:
        name = None if body.name is None else typed_name(body.name, model.classes)
        return model.accept(body.proposals, name, without=body.without)


@router.post("/dismiss")
def dismiss(body: bodies.Proposals, changing: Changing) -> Change:
    """Learn proposals as none of the classes, so that their like is not proposed again."""
    with changing as model:
        return model.dismiss(body.proposals)


def _summaries(found: Iterable[Proposal]) -> list[replies.Summary]:
    return [replies.Summary.model_validate(one) for one in found]


def _reshaped(new: Iterable[Proposal], old: Iterable[Proposal]) -> replies.Reshaped:
    replaced = [
        bodies.Propose(
            name=one.name,
            keywords=one.keywords,
            nearest=one.nearest,
            pooled=[member.number for member in one.members],
        )
        for one in old
    ]
    return replies.Reshaped(proposals=_summaries(new), replaced=replaced)
