"""Choose a model's encoder, record it, and keep other encoders' vectors and other items out."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from newkind import encoders
from newkind.arrays import blocks
from newkind.encoders import Encoder, Identity
from newkind.encoders.encoded import Encoded
from newkind.encoders.sessions import on_all_cores
from newkind.encoders.text.language import foreign_language
from newkind.errors import EncoderError, InputError
from newkind.extras import needing
from newkind.items.checking import Item, Kind, kind_of, texts_among
from newkind.items.pictures import Picture
from newkind.loop.retention import Mode
from newkind.store import settings
from newkind.store.database import DamageError

log = logging.getLogger("newkind")

ITEMS_A_BLOCK: dict[Kind | None, int] = {"text": 16_384, "picture": 4096, None: 1}


class Encoding:
    def __init__(
        self, choice: encoders.Choice | None, path: Path | None, mode: Mode, device: str | None
    ) -> None:
        self.choice, self._path, self._mode, self.device = choice, path, mode, device
        self._loaded: tuple[Identity, Encoder] | None = None

    def encoder(self, stored: Identity) -> Encoder:
        loaded = self._loaded
        if loaded is None or loaded[0] != stored:
            loaded = self._loaded = stored, encoders.restore(stored, self.choice, self.device)
        return loaded[1]

    def loader(self, db: Connection) -> Callable[[], Encoder]:
        """Loads the model's encoder, when called. Its first items have chosen one."""
        if (stored := settings.encoder(db)) is None:
            raise DamageError
        return lambda: self.encoder(stored)

    def blocks(self, identity: Identity, items: Sequence[Item]) -> Iterator[tuple[slice, Encoded]]:
        """Encode items that are tidied and not blank, a bounded number at a time."""
        for block in blocks(len(items), ITEMS_A_BLOCK[kind_of(items)]):
            vectors = self.encoder(identity).encode(items[block])
            yield block, Encoded(vectors, texts_among(items[block]) or None)

    def identity_for(self, items: Sequence[Item], stored: Identity | None) -> Identity:
        """The model's encoder or, for its first items, one that suits them. None is blank."""
        check_kind(items, stored)
        if (kind := kind_of(items)) and kind not in self._mode.learner.reads:
            raise InputError(f"the method {self._mode.method} cannot learn from {kind}s")
        if stored and stored.settled:
            return stored
        return settle(self.encoder(stored) if stored else self._default(items), items)

    def _default(self, items: Sequence[Item]) -> Encoder:
        name, purpose = self._mode.learner.picture_encoder or encoders.PICTURES, "pictures"
        if kind_of(items) == "text":
            language = foreign_language(texts_among(items))
            name = encoders.MULTILINGUAL if language else encoders.ENGLISH
            purpose = f"texts in '{language}'" if language else "texts in English"
        log.info("Encoder: %s, for %s.", name, purpose)
        return encoders.load(name, device=self.device)

    def check_language(self, items: Sequence[Item], stored: Identity | None) -> None:
        english = stored and stored.name == encoders.ENGLISH and kind_of(items) == "text"
        if english and (language := foreign_language(texts_among(items))):
            log.warning(
                "These texts seem to be in '%s', which the model's English encoder reads poorly. "
                "To switch: newkind rebuild %s --encoder %s",
                *(language, self._path or "MODEL", encoders.MULTILINGUAL),
            )

    def keep(self, db: Connection, used: Identity) -> None:
        """Call before storing vectors: records their encoder, or checks that it is unchanged."""
        stored = settings.encoder(db, state=False)
        if stored is None or (used.settled and not stored.settled):
            settings.set_encoder(db, used)
        elif used.kind not in (None, stored.kind) or not self.encoder(used).matches(stored):
            raise EncoderError("another process has just changed the model's encoder; try again")

    @contextmanager
    def choosing(self, choice: encoders.Choice) -> Iterator[None]:
        """Look for the encoder here from now on, unless the block fails."""
        former, self.choice = self.choice, choice
        try:
            yield
        except BaseException:
            self.choice = former
            raise


def settle(encoder: Encoder, items: Sequence[Item]) -> Identity:
    """The identity that this encoder has once these are its first items."""
    kind, reads = kind_of(items), encoder.identity.kind
    if reads not in (None, kind):
        raise InputError(f"the encoder {encoder.identity.name} reads {reads}s, not {kind}s")
    return replace(encoder.fitted_to(items).identity, kind=kind)


def check_kind(items: Sequence[Item], stored: Identity | None) -> None:
    kind, held = kind_of(items), stored and stored.kind
    if kind and held and kind != held:
        hint = "; a str is always a text, so give a path as pathlib.Path" if kind == "text" else ""
        raise InputError(f"this model is for {held}s, and cannot take {kind}s{hint}")


def files_to_keep(items: Sequence[Item]) -> Sequence[bytes | None]:
    """Of each picture, the file for the model to keep; None for each text."""
    pictures = [item for item in items if isinstance(item, Picture)]
    return on_all_cores(Picture.kept, pictures) or [None] * len(items)


def check_device(device: str | None) -> None:
    if device not in encoders.INT8_DEVICES:
        with needing("torch", f"the device {device}"):
            from newkind.devices import torch_device
        torch_device(device)
