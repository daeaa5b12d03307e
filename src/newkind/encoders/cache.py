"""Where prepared encoders are kept. Finding one there takes no network and no heavy import."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from newkind.errors import EncoderError
from newkind.items import Kind

# Part of every fingerprint. Change it with anything that changes the vectors.
RECIPE = "int8-rows-1"

MANIFEST = "manifest.json"
GRAPH = "graph.onnx"
EMBEDDINGS = "words.npy"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Manifest:
    fingerprint: str
    revision: str | None
    source: str
    """The folder of the original files."""
    pooling: str | None
    """"mean" or "cls"; None for an architecture that only sentence-transformers can run."""
    window: int
    """Most tokens read at once, or the side of a picture in pixels."""
    kind: Kind = "text"


def cache_folder() -> Path:
    return Path(os.environ.get("NEWKIND_CACHE") or platformdirs.user_cache_dir("newkind"))


def folder_for(name: str, revision: str | None) -> Path:
    source = Path(name)
    # Sizes and times stand in for the contents, which are too slow to hash at every start.
    files = sorted([*source.glob("*.*"), *source.glob("*/*.json")]) if source.is_dir() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    digest = hashlib.sha256(json.dumps([name, revision, RECIPE, stamps]).encode())
    return cache_folder() / f"{source.name}-{digest.hexdigest()[:12]}"


def manifest_in(folder: Path) -> Manifest:
    try:
        return Manifest(**json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError) as error:
        raise damaged(folder) from error


def damaged(folder: Path) -> EncoderError:
    return EncoderError(
        "the prepared encoder is damaged; delete ", folder, " to have it made again"
    )


def named(name: str) -> str | Path:
    """An encoder's name as a part of a message."""
    return Path(name) if Path(name).is_absolute() else name
