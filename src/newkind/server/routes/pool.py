"""Look at and look after the pool."""

from datetime import timedelta

from fastapi import APIRouter

from newkind.batch.learn import label_pool
from newkind.errors import InputError
from newkind.results import Change, ClassTraffic, Island, PooledItem, Question
from newkind.server import bodies, replies
from newkind.server.bodies import Limit, Offset, Share
from newkind.server.service import Changing, Served

router = APIRouter(prefix="/v1", tags=["Pool"])


@router.get("/pool")
def pool(
    service: Served,
    unknown: bool | None = None,
    label: str | None = None,
    search: str = "",
    since: str | None = None,
    until: str | None = None,
    least_sure_first: bool = False,
    limit: Limit = 100,
    offset: Offset = 0,
) -> list[PooledItem]:
    """The pooled items, oldest first. `label` is as predicted, and the times are ISO 8601."""
    return replies.captioned(
        service.flushed().pool.select(
            unknown=unknown,
            label=label,
            search=search,
            since=since,
            until=until,
            least_sure_first=least_sure_first,
            limit=limit,
            offset=offset,
        )
    )


@router.get("/pool/questions")
def questions(service: Served, count: Limit = 20, checks: Share = 0.2) -> list[Question]:
    """The pooled items whose labels would teach most. Answer them at /v1/pool/label."""
    return replies.captioned(service.flushed().pool.questions(count, checks))


@router.post("/pool/label")
def label(body: bodies.LabelPool, changing: Changing) -> Change:
    """Answer questions, or correct pooled items. Each becomes an example or a check."""
    if not len(set(body.pooled)) == len(body.pooled) == len(body.labels):
        raise InputError("give each pooled item once, and one label for each")
    with changing as model:
        return label_pool(model, dict(zip(body.pooled, body.labels, strict=True)), learn=body.learn)


@router.delete("/pool")
def clear(changing: Changing) -> replies.Deleted:
    """Delete for good every pooled item and proposal."""
    with changing as model:
        return replies.Deleted(model.pool.clear())


@router.post("/pool/expire")
def expire(body: bodies.Expire, changing: Changing) -> replies.Deleted:
    """Delete for good the pooled items that are older than this."""
    with changing as model:
        return replies.Deleted(model.pool.expire(timedelta(days=body.days)))


@router.get("/traffic")
def traffic(service: Served) -> list[replies.Day]:
    """For each day in UTC, how many items were collected and how many were unknown."""
    return [replies.Day(*day) for day in service.flushed().pool.traffic()]


@router.get("/traffic/classes")
def traffic_by_class(service: Served) -> list[ClassTraffic]:
    """For each day in UTC and each class, the items collected and their mean confidence."""
    return service.flushed().pool.traffic_by_class()


@router.get("/map")
def islands(service: Served) -> list[Island]:
    """The classes, the proposals and the latest other unknowns, placed on a plane."""
    model = service.flushed()

    def state() -> tuple[object, ...]:
        found = [(one.id, one.name, one.size) for one in model.proposals.summaries(members=0)]
        return model.revision, model.pool.count(unknown=True), *found

    return service.map.at(state)
