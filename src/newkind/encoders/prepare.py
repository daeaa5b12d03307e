"""Fetch a sentence-transformers or DINOv2 model and convert it for ONNX Runtime."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Any

import numpy as np
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.numpy import load_file

from newkind import progress
from newkind.arrays import Floats
from newkind.encoders import cache, download, graph
from newkind.encoders.pictures import vit
from newkind.errors import EncoderError
from newkind.items import Kind

WEIGHTS = "model.safetensors"
WANTED = ["*.json", "*.safetensors", "*.model", "vocab.txt", "merges.txt"]
PICTURE_SIDE = 224  # as DINOv2 was trained; 168 is twice as fast and 2 points less accurate


def prepare(name: str, revision: str | None, folder: Path) -> None:
    """Make the encoder's folder in the cache, once however many processes ask."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if folder.is_dir():
                return
            # The folder appears whole or not at all, whenever this process is killed.
            draft = Path(f"{folder}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            manifest = _write(name, revision, draft)
            (draft / cache.MANIFEST).write_text(json.dumps(asdict(manifest)), encoding="utf-8")
            draft.rename(folder)
    except OSError as error:
        raise EncoderError(
            *("cannot prepare the encoder in ", folder.parent, f": {error.strerror or error}; "),
            "set NEWKIND_CACHE to a folder that can be written",
        ) from error


def _write(name: str, revision: str | None, target: Path) -> cache.Manifest:
    """Write the files that ONNX Runtime runs into `target`, if the architecture allows."""
    source = Path(name)
    if not source.is_dir():
        source = _download(name, revision)
        revision = source.name
    weights = sorted(source.rglob("*.safetensors"))
    if not weights or not (source / "config.json").is_file():
        raise EncoderError(cache.named(name), f" is no encoder: it needs config.json and {WEIGHTS}")

    target.mkdir()
    with progress.task("Preparing the encoder"):
        try:
            kind: Kind = "text"
            pooling, window = _pooling(source), _window(source)
            if (config := _settings(source / "config.json")).get("model_type") == "dinov2":
                kind, pooling, window = "picture", "cls", PICTURE_SIDE
                (target / cache.GRAPH).write_bytes(vit.dinov2(_weights(source), config, window))
            elif pooling:
                _convert(source, target)
        except (ValueError, KeyError, SafetensorError) as error:
            raise EncoderError(cache.named(name), f" is not a readable encoder: {error}") from error
        digest = hashlib.sha256(f"{cache.RECIPE} {pooling} {window}".encode())
        for file in [*weights, *source.glob(cache.TOKENIZER)]:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return cache.Manifest(digest.hexdigest(), revision, str(source), pooling, window, kind)


def original(name: str, manifest: cache.Manifest) -> Path:
    """The files that an encoder was prepared from. A cache may have been copied without them."""
    source = Path(name if Path(name).is_dir() else manifest.source)
    return source if any(source.rglob("*.safetensors")) else _download(name, manifest.revision)


def _download(name: str, revision: str | None) -> Path:
    command = [sys.executable, "-P", download.__file__, name, revision or "main", *WANTED]
    line, done = "", 0
    with (
        progress.task("Downloading the encoder, MB", 0) as advance,
        subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT) as process,
    ):
        try:
            for line in map(str.strip, map(os.fsdecode, process.stdout or ())):
                if line.isdecimal() and (megabytes := int(line) // 10**6) > done:
                    advance(megabytes - done)
                    done = megabytes
            process.wait()
        finally:
            process.kill()
    if process.returncode == download.UNREACHABLE:
        raise EncoderError(
            f"cannot download the encoder {name}: {line.rstrip('.')}. Or run `newkind prepare "
            f"{name}` on another machine, and copy its cache folder to ",
            cache.cache_folder(),
        )
    if process.returncode:
        raise EncoderError(f"cannot download the encoder {name}: {line}")
    return Path(line)


def _settings(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _pooling(source: Path) -> str | None:
    """How token vectors become one, or None if the model is more than a BERT and a pooling."""
    config = _settings(source / "config.json")
    modules = {
        module["type"].split(".")[-1]: module["path"]
        for module in _settings(source / "modules.json")
    }
    plain_bert = (
        (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and modules.keys() <= {"Transformer", "Pooling", "Normalize"}
        and (source / WEIGHTS).is_file()
        and (source / cache.TOKENIZER).is_file()
        and not _settings(source / "sentence_bert_config.json").get("do_lower_case")
        and not _settings(source / "config_sentence_transformers.json").get("default_prompt_name")
    )
    settings = _settings(source / modules.get("Pooling", "1_Pooling") / "config.json")
    switched_on = [key for key, on in settings.items() if key.startswith("pooling_mode_") and on]
    match settings.get("pooling_mode") or switched_on:
        case "mean" | ["pooling_mode_mean_tokens"] | [] if plain_bert:
            return "mean"
        case "cls" | ["pooling_mode_cls_token"] if plain_bert:
            return "cls"
    return None


def _window(source: Path) -> int:
    limits = [
        _settings(source / "sentence_bert_config.json").get("max_seq_length"),
        _settings(source / "tokenizer_config.json").get("model_max_length"),
        _settings(source / "config.json").get("max_position_embeddings"),
    ]
    return int(min(filter(None, [*limits, 512])))


def _weights(source: Path) -> dict[str, Floats]:
    return {
        _modern(key): tensor.astype(np.float32, copy=False)
        for key, tensor in load_file(source / WEIGHTS).items()
    }


def _modern(key: str) -> str:
    """The first BERT checkpoints have names of their own."""
    return key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _convert(source: Path, target: Path) -> None:
    weights = _weights(source)
    # Kept outside the graph and mapped into memory, so that a start reads only the rows it needs.
    embeddings = weights["embeddings.word_embeddings.weight"]
    np.save(target / cache.EMBEDDINGS, embeddings.astype(np.float16))
    (target / cache.GRAPH).write_bytes(graph.bert(weights, _settings(source / "config.json")))
    shutil.copyfile(source / cache.TOKENIZER, target / cache.TOKENIZER)
