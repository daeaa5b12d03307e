"""Choose a model's encoder, run it, and keep other encoders' vectors and other items out."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from newkind import encoders, progress
from newkind.arrays import blocks
from newkind.encoders import Encoder, Identity
from newkind.encoders.encoded import Encoded
from newkind.encoders.sessions import on_all_cores
from newkind.encoders.text.language import SAMPLE, foreign_language
from newkind.errors import EncoderError, ForPython, InputError, Message, Option, Step
from newkind.extras import needing
from newkind.items import Item, Kind, kind_of, texts_among
from newkind.items.labels import Label
from newkind.items.pictures import Picture
from newkind.items.reader import Reader
from newkind.loop.names import encode_names
from newkind.methods import Method, Names
from newkind.store import Transaction, entries, settings

log = logging.getLogger("newkind")

ITEMS_A_BLOCK: dict[Kind | None, int] = {"text": 16_384, "picture": 4096, None: 1}
ITEMS_A_TASK: dict[Kind | None, int] = {"text": 1024, "picture": 64, None: 1}

Part = TypeVar("Part")
Result = TypeVar("Result")


class Workers(Protocol):
    """Other processes, perhaps on other machines."""

    @property
    def device(self) -> str | None:
        """Where they run the encoder."""

    def map(self, job: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        """One result for each part, in order. A part may be run twice, so the job keeps nothing."""


class Encoders:
    """Finds the encoder that a model has recorded, where the caller says that it is."""

    def __init__(self, choice: encoders.Choice | None, device: str | None) -> None:
        self.choice, self.device = choice, device
        self._loaded: dict[Identity, Encoder] = {}

    def get(self, stored: Identity) -> Encoder:
        if (encoder := self._loaded.get(stored)) is None:
            self.offer(stored, encoder := encoders.restore(stored, self.choice, self.device))
        return encoder

    def offer(self, identity: Identity, encoder: Encoder) -> None:
        """The one before stays too, since it predicts while a rebuild is under way."""
        self._loaded = dict([*self._loaded.items(), (identity, encoder)][-2:])

    def portable(self, device: str | None) -> "Encoders":
        """The same, for a process that has another working folder."""
        choice = self.choice
        if choice is not None and not callable(choice) and choice not in encoders.BUILT_IN:
            choice = Path(choice).resolve() if Path(choice).is_dir() else choice
        return Encoders(choice, device or self.device)

    def identity_for(
        self, items: Sequence[Item], stored: Identity | None, method: type[Method], name: str
    ) -> Identity:
        """The model's encoder or, for its first items, one that suits them. None is blank."""
        check_kind(items, stored)
        if (kind := kind_of(items)) and kind not in method.reads:
            raise InputError(f"the method {name} cannot learn from {kind}s")
        if stored:
            return stored if stored.settled else first_identity(self.get(stored), items)
        choice = self.choice or encoders.default_for(_legible(items), method.picture_encoder)
        return first_identity(encoders.load(choice, device=self.device), items)

    def blocks(self, identity: Identity, items: Sequence[Item]) -> Iterator[tuple[slice, Encoded]]:
        """Read and encode items that are not blank, a bounded number at a time."""
        read = identity.reader or Reader()
        for block in blocks(len(items), ITEMS_A_BLOCK[kind_of(items)]):
            yield block, Encoded.of(list(map(read, items[block])), self.get(identity).encode)

    def packed(
        self, identity: Identity, items: Sequence[Item], workers: Workers | None = None
    ) -> list[entries.Packed]:
        """As the store holds them."""
        if workers is None:
            made = self.blocks(identity, items)
            return [one for block, some in made for one in entries.packed(items[block], some)]
        parts = (items[block] for block in blocks(len(items), ITEMS_A_TASK[kind_of(items)]))
        rows: list[entries.Packed] = []
        with progress.task("Encoding", len(items)) as advance:
            for some in workers.map(partial(self.portable(workers.device).packed, identity), parts):
                rows += some
                advance(len(some))
        return rows

    def names(
        self, labels: Sequence[Label], descriptions: Mapping[Label, str], identity: Identity | None
    ) -> Names | None:
        if identity is None or identity.kind != "text":
            return None
        return encode_names(labels, self.get(identity), descriptions)

    def record(self, tx: Transaction, used: Identity) -> None:
        """Call before storing vectors: records their encoder, or checks that it is unchanged."""
        stored = settings.encoder(tx, state=False)
        if stored is None or (used.settled and not stored.settled):
            settings.set_encoder(tx, used)
        elif used != stored and (
            used.kind not in (None, stored.kind) or not self.get(used).matches(stored)
        ):
            raise EncoderError("another process has just changed the model's encoder; try again")


def first_identity(encoder: Encoder, items: Sequence[Item]) -> Identity:
    """The identity that this encoder has once these are its first items."""
    kind, reads = kind_of(items), encoder.identity.kind
    if reads not in (None, kind):
        raise InputError(f"the encoder {encoder.identity.name} reads {reads}s, not {kind}s")
    return replace(encoder.fitted_to(items).identity, kind=kind, reader=Reader.of(items))


def check_kind(items: Sequence[Item], stored: Identity | None) -> None:
    kind, held = kind_of(items), stored and stored.kind
    if kind and held and kind != held:
        hint = "; a str is always a text, so give a path as pathlib.Path" if kind == "text" else ""
        raise InputError(f"this model is for {held}s, and cannot take {kind}s", ForPython(hint))


def check_language(items: Sequence[Item], stored: Identity | None) -> None:
    english = stored and stored.name == encoders.ENGLISH and kind_of(items) == "text"
    if english and (language := foreign_language(texts_among(_legible(items)))):
        cause = f"These texts seem to be in '{language}', which the English encoder reads poorly."
        remedy = Step("rebuild", Option("encoder", encoders.MULTILINGUAL))
        log.warning("%s", Message(cause, " To switch: ", remedy))


def _legible(items: Sequence[Item]) -> Sequence[Item]:
    """A sample to tell the language by, without the markup that would mislead."""
    if kind_of(items) == "picture":
        return items
    texts = sorted(
        item if isinstance(item, str) else max(texts_among([item]), key=len, default="")
        for item in items
    )
    return list(map(Reader().text, texts[:: 1 + len(texts) // SAMPLE]))


def check_device(device: str | None) -> None:
    if device not in encoders.INT8_DEVICES:
        with needing("torch", f"the device {device}"):
            from newkind.devices import torch_device
        torch_device(device)


def files_to_keep(items: Sequence[Item]) -> Sequence[bytes | None]:
    """Of each picture, the file for the model to keep; None for each text."""
    pictures = [item for item in items if isinstance(item, Picture)]
    return on_all_cores(Picture.kept, pictures) or [None] * len(items)
