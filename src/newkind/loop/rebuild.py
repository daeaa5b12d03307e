"""Read and encode everything again, on another encoder."""

from newkind import encoders
from newkind.items import Item
from newkind.loop.change import Edit, change
from newkind.loop.encoding import Encoders, first_identity
from newkind.loop.state import State
from newkind.results import Change
from newkind.store import (
    Transaction,
    items,
    settings,
)
from newkind.store.entries import Packed
from newkind.store.items import PLACES


def rebuild(state: State, choice: encoders.Choice) -> Change:
    with state.store.read() as tx:
        state.retention(tx).require_relearning("rebuild")
        held = _unencoded(tx, {})
    new = Encoders(choice, state.encoders.device)
    encoder = encoders.load(choice, device=new.device)
    identity = first_identity(encoder, list(held.values())) if held else encoder.identity
    vectors = dict(zip(held, new.packed(identity, list(held.values())), strict=True))

    def step(edit: Edit) -> None:
        late = _unencoded(edit.tx, vectors)  # collected while the rest were being encoded
        vectors.update(zip(late, new.packed(identity, list(late.values())), strict=True))
        for place in PLACES:
            rows = items.digests(edit.tx, place).items()
            items.repack(edit.tx, place, ((number, vectors[own]) for number, own in rows))
        settings.set_encoder(edit.tx, identity)
        edit.final, edit.summary = True, f"Rebuilt on the encoder {identity.name}."

    state.encoders.offer(identity, new.get(identity))
    result = change(state, "rebuild", step, afresh=True)
    state.encoders.choice = choice
    return result


def _unencoded(tx: Transaction, vectors: dict[int, Packed]) -> dict[int, Item]:
    """The items that have no vector here, by digest."""
    found: dict[int, Item] = {}
    for place in PLACES:
        digests = {n: own for n, own in items.digests(tx, place).items() if own not in vectors}
        found |= {digests[n]: item for n, item in items.held(tx, place, digests).items()}
    return found
