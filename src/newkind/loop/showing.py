"""Hand out what a model holds: its examples as a file, and a picture as a thumbnail."""

import os

from newkind import formats
from newkind.errors import NotFoundError
from newkind.items.pictures import Picture
from newkind.loop.core import Core, log
from newkind.plurals import counted
from newkind.store import examples, items


def export(core: Core, target: str | os.PathLike[str], none: str | None) -> int:
    if not core.keeper.keeps_examples:
        core.keeper.need_examples("export the examples")
    with core.database.read() as db:
        rows, encoder = examples.select(db), core.snapshot(db).encoder
        sizes = core.keeper.sizes(db)
        held = items.held(db, "examples") if encoder and encoder.kind == "picture" else {}
    labels = [row.label for row in rows]
    if pictures := [item for item in held.values() if isinstance(item, Picture)]:
        notes = formats.write_pictures(target, pictures, labels, none=none)
    else:
        notes = formats.write_examples(target, [row.item for row in rows], labels, none=none)
    if none is None and (strays := labels.count(None)):
        notes.append(
            f"The label {formats.NONE_LABEL} marks {counted(strays, 'example')} of no class; "
            "--none sets another."
        )
    if (learned := sum(sizes.values())) > len(rows):
        notes.append(f"The model keeps only {len(rows):,} of the {learned:,} that it learned.")
    for note in notes:
        log.info("%s", note)
    return len(rows)


def thumbnail(core: Core, table: items.Table, number: int) -> bytes:
    with core.database.read() as db:
        picture = items.held(db, table, [number]).get(number)
    if not isinstance(picture, Picture):
        raise NotFoundError(f"there is no picture number {number} in the {table}")
    return thumbnail_of(picture)


def thumbnail_of(picture: Picture) -> bytes:
    from newkind.items.pictures.copies import THUMBNAIL_SIDE, reduced

    return reduced(picture.image(THUMBNAIL_SIDE), THUMBNAIL_SIDE)
