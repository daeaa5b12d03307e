"""Where prepared encoders are kept. Finding one there takes no network and no heavy import."""

import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from newkind.errors import EncoderError

# Part of every fingerprint. Change it with anything that changes the vectors.
RECIPE = "int8-rows-1"

MANIFEST = "manifest.json"
GRAPH = "graph.onnx"
WORDS = "words.npy"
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
    kind: str = "text"


def cache_folder() -> Path:
    return Path(os.environ.get("NEWKIND_CACHE") or platformdirs.user_cache_dir("newkind"))


def prepared(name: str, revision: str | None = None) -> tuple[Path, Manifest]:
    """The folder that holds this encoder ready to run, made on first use."""
    folder = cache_folder() / _key(name, revision)
    if not folder.is_dir():
        try:
            _prepare_once(name, revision, folder)
        except OSError as error:
            raise EncoderError(
                f"cannot prepare the encoder in {folder.parent}: {error.strerror or error}; "
                "set NEWKIND_CACHE to a folder that can be written"
            ) from error
    try:
        return folder, Manifest(**json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError) as error:
        raise damaged(folder) from error


def damaged(folder: Path) -> EncoderError:
    return EncoderError(f"the prepared encoder is damaged; delete {folder} to have it made again")


def _key(name: str, revision: str | None) -> str:
    source = Path(name)
    # Sizes and times stand in for the contents, which are too slow to hash at every start.
    files = sorted([*source.glob("*.*"), *source.glob("*/*.json")]) if source.is_dir() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    digest = hashlib.sha256(json.dumps([name, revision, RECIPE, stamps]).encode())
    return f"{source.name}-{digest.hexdigest()[:12]}"


def _prepare_once(name: str, revision: str | None, folder: Path) -> None:
    from filelock import FileLock

    from newkind.encoders.prepare import prepare

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.is_dir():
            return
        # The folder appears whole or not at all, whenever this process is killed.
        draft = Path(f"{folder}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        manifest = prepare(name, revision, draft)
        (draft / MANIFEST).write_text(json.dumps(asdict(manifest)), encoding="utf-8")
        draft.rename(folder)
