"""Make a proposal of items that the caller chose."""

from collections.abc import Iterable

from newkind.errors import InputError, NotFoundError
from newkind.items.checking import Label, folded
from newkind.loop.core import Core
from newkind.loop.labels import check_one_type, class_name
from newkind.results import Proposal
from newkind.store import classes, pool, proposals


def propose(
    core: Core, numbers: Iterable[int], name: Label, keywords: Iterable[str], nearest: Label | None
) -> Proposal:
    label, members = class_name(name), list(dict.fromkeys(numbers))
    if not members:
        raise InputError("a proposal needs at least one pooled item")
    with core.database.write() as db:
        labels = classes.labels(db)
        check_one_type([*labels.values(), label])
        if not pool.entries(db, members):
            raise NotFoundError("none of these items is in the pool")
        known = {folded(one): number for number, one in labels.items()}
        own = known.get(folded(label))
        near = own if own is not None or nearest is None else known.get(folded(nearest))
        draft = proposals.Draft(label, list(keywords), own is None, near, members)
        return proposals.select(db, [proposals.add(db, draft)])[0]
