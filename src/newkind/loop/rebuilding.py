"""Learn everything again on another encoder."""

from newkind import encoders
from newkind.loop.core import Core
from newkind.loop.encoding import settle
from newkind.results import Change
from newkind.store import items, settings


def rebuild(core: Core, choice: encoders.Choice) -> Change:
    core.keeper.need_examples("rebuild")
    encoder = encoders.load(choice, device=core.encoding.device)
    with core.encoding.choosing(choice), core.change("rebuild") as edit:
        held = {table: items.held(edit.db, table) for table in items.TABLES}
        everything = [item for some in held.values() for item in some.values()]
        identity = settle(encoder, everything) if everything else encoder.identity
        for table, some in held.items():
            numbers = list(some)
            for block, encoded in core.encoding.blocks(identity, list(some.values())):
                items.set_vectors(edit.db, table, numbers[block], encoded.vectors)
        settings.set_encoder(edit.db, identity)
        edit.final = edit.afresh = True
        edit.summary = f"Rebuilt on the encoder {identity.name}."
    return edit.result
