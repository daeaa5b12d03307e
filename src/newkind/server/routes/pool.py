"""Look at and look after the pool."""

from datetime import timedelta

from fastapi import APIRouter

from newkind.results import Island, PooledItem
from newkind.server import bodies, replies
from newkind.server.bodies import Limit, Offset
from newkind.server.service import Served

router = APIRouter(prefix="/v1", tags=["Pool"])


@router.get("/pool")
def pool(
    service: Served, unknown: bool | None = None, limit: Limit = 100, offset: Offset = 0
) -> list[PooledItem]:
    """The pooled items, oldest first."""
    pooled = service.flushed(writing=False).pool.select(unknown=unknown, limit=limit, offset=offset)
    return replies.captioned(pooled)


@router.delete("/pool")
def clear(service: Served) -> replies.Deleted:
    """Delete for good every pooled item and proposal."""
    return replies.Deleted(service.flushed(writing=True).pool.clear())


@router.post("/pool/expire")
def expire(body: bodies.Expire, service: Served) -> replies.Deleted:
    """Delete for good the pooled items that are older than this."""
    return replies.Deleted(service.flushed(writing=True).pool.expire(timedelta(days=body.days)))


@router.get("/traffic")
def traffic(service: Served) -> list[replies.Day]:
    """For each day in UTC, how many items were collected and how many were unknown."""
    return [replies.Day(*day) for day in service.flushed(writing=False).pool.traffic()]


@router.get("/map")
def islands(service: Served) -> list[Island]:
    """The classes, the proposals and the latest other unknowns, placed on a plane."""
    model = service.flushed(writing=False)

    def state() -> tuple[object, ...]:
        found = [(one.id, one.name, one.size) for one in model.proposals.summaries(members=0)]
        return model.revision, model.pool.count(unknown=True), *found

    return service.map.at(state)
