"""Encoders turn items into unit vectors."""

import logging
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name

from newkind.encoders import cache, function
from newkind.encoders.base import FILTERS, Encoder, Identity
from newkind.encoders.cache import cache_folder
from newkind.encoders.text.language import foreign_language
from newkind.errors import EncoderError, ForPython
from newkind.extras import needing
from newkind.items import Item, kind_of, texts_among

__all__ = [
    "ENGLISH",
    "FILTERS",
    "INT8_DEVICES",
    "MULTILINGUAL",
    "PICTURES",
    "Choice",
    "Encoder",
    "Identity",
    "cache_folder",
    "default_for",
    "load",
    "restore",
]

log = logging.getLogger("newkind")

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PICTURES = "facebook/dinov2-small"
REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    PICTURES: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
"""The commits that are downloaded. One that is prepared already is used, whichever it is."""
PREFIXES = {r"\be5-(small|base|large)(?!.*instruct)": "query:"}
"""By name, what an encoder was trained to find before each text, where its files do not say."""
BUILT_IN = {
    FILTERS: "newkind.encoders.pictures.filters:restore",
    "pixels": "newkind.encoders.pictures.pixels:restore",
}
"""Encoders that need no download. Each is made from a stored `Identity`, at first a blank one."""
INT8_DEVICES = (None, "cpu")
"""Any other name, even "cpu:0", asks for full precision on PyTorch."""

Choice = str | os.PathLike[str] | function.Function
"""A name on the Hugging Face Hub, a folder, one of BUILT_IN, or a function that gives vectors."""


def default_for(items: Sequence[Item], picture_encoder: str | None = None) -> str:
    """The encoder that suits a model's first items. A method may prefer its own for pictures."""
    if kind_of(items) == "picture":
        name, purpose = picture_encoder or PICTURES, "pictures"
    elif language := foreign_language(texts_among(items)):
        name, purpose = MULTILINGUAL, f"texts in '{language}'"
    else:
        name, purpose = ENGLISH, "texts in English"
    log.info("Encoder: %s, for %s.", name, purpose)
    return name


def load(
    choice: Choice,
    revision: str | None = None,
    device: str | None = None,
    prefix: str | None = None,
) -> Encoder:
    """Without a `prefix` for its texts, the encoder's name decides."""
    if callable(choice):
        return function.FunctionEncoder(choice)
    if isinstance(choice, str) and choice in BUILT_IN:
        return restore(Identity(choice, ""), None)
    name = os.fspath(choice)
    if Path(name).is_dir():
        name = str(Path(name).resolve())
    elif not isinstance(choice, str) or Path(name).is_absolute() or name.startswith("."):
        raise EncoderError("the encoder's folder ", Path(name), " does not exist")
    elif "/" not in name:
        name = f"sentence-transformers/{name}"
    if prefix is None:
        prefix = next(
            (one for names, one in PREFIXES.items() if re.search(names, name.lower())), ""
        )
    folder, manifest = prepared(name, revision)
    fingerprint = f"{manifest.fingerprint} {prefix}".strip()
    identity = Identity(name, fingerprint, manifest.revision, manifest.kind)
    return _start(identity, folder, manifest, device)


def restore(stored: Identity, choice: Choice | None, device: str | None = None) -> Encoder:
    """The encoder that a model learned with. A `choice` may only say where to find it."""
    if device not in INT8_DEVICES and stored.settled and stored.name in (*BUILT_IN, function.NAME):
        log.info("The encoder %s does not move to %s.", stored.name, device)
    if stored.name in BUILT_IN and choice in (None, stored.name):
        encoder: Encoder = resolve_name(BUILT_IN[stored.name])(stored)
        return encoder
    if choice is None and stored.name == function.NAME:
        raise EncoderError(
            "this model learned with a function as its encoder: open it from Python, "
            "with the same function",
            ForPython(" as `encoder=`"),
        )
    encoder = load(stored.name if choice is None else choice, None, device, stored.prefix)
    if not encoder.matches(stored) and stored.revision and encoder.identity.name == stored.name:
        encoder = load(stored.name, stored.revision, device, stored.prefix)
    if not encoder.matches(stored):
        raise EncoderError(
            *("this model learned with the encoder ", cache.named(stored.name), ", and "),
            *(cache.named(encoder.identity.name), " now gives other vectors; "),
            "use the original, or rebuild the model on this one",
        )
    return encoder


def prepared(name: str, revision: str | None = None) -> tuple[Path, cache.Manifest]:
    """The folder that holds this encoder ready to run, made on first use."""
    folder = cache.folder_for(name, revision)
    if not folder.is_dir():
        from newkind.encoders.prepare import prepare

        prepare(name, revision or REVISIONS.get(name), folder)
    return folder, cache.manifest_in(folder)


@lru_cache(maxsize=4)  # the models of one process share their encoder
def _start(
    identity: Identity, folder: Path, manifest: cache.Manifest, device: str | None
) -> Encoder:
    if manifest.pooling is None:
        from newkind.encoders.text.on_torch import TorchEncoder

        return TorchEncoder(identity, manifest, device)
    if device not in INT8_DEVICES:
        with needing("torch", f"the device {device}"):
            from newkind.encoders.on_device import Bert, Dinov2
        if manifest.kind == "picture":
            return Dinov2(identity, manifest, str(device))
        return Bert(identity, folder, manifest, str(device))
    if manifest.kind == "picture":
        from newkind.encoders.pictures.on_onnx import PictureEncoder

        try:
            return PictureEncoder(identity, folder / cache.GRAPH)
        except Exception as error:  # ONNX Runtime raises bare Exceptions
            raise cache.damaged(folder) from error
    from newkind.encoders.text.on_onnx import OnnxEncoder

    return OnnxEncoder(identity, folder, manifest)
