"""Files in and out. A file travels as the body, and no request names a path."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import FileResponse, Response

from newkind.arrays import blocks
from newkind.batch.learn import add_checks, label_pool, learn_examples
from newkind.errors import InputError
from newkind.formats.table import ROWS_A_BATCH
from newkind.items import for_json
from newkind.items.labels import EMPTY, Labelling, each
from newkind.items.records import Record
from newkind.results import Change
from newkind.server.bodies import InPath, Learning, Limit, Share
from newkind.server.service import Served
from newkind.server.uploads import READING, Uploaded

ROWS_PREVIEWED = 5

router = APIRouter(prefix="/v1", tags=["Files"])

_BYTES = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}
_UPLOAD: dict[str, Any] = {"openapi_extra": {"requestBody": _BYTES | {"required": True}}}
_DOWNLOAD: dict[str, Any] = {"response_class": FileResponse, "responses": {200: _BYTES}}

Table = Literal["csv", "xlsx", "jsonl", "parquet"]


@dataclass
class Learned:
    change: Change
    notes: list[str]


@dataclass
class Collected:
    rows: int
    unknown: int
    notes: list[str]


@dataclass
class Preview:
    columns: list[str] = field(default_factory=list)
    rows: int = 0
    classes: int = 0
    items: list[str | Record] = field(default_factory=list)
    labels: list[Labelling] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str | None = None


@router.post("/files/learn", **_UPLOAD)
def learn_file(upload: Uploaded, service: Served) -> Learned:
    """Learn from a file of texts or pictures, and their labels."""
    examples = upload.examples()
    options = upload.options.model_dump(include=set(Learning.model_fields))
    with service.changing(upload.options.dry_run) as model:
        return Learned(learn_examples(model, examples, **options), examples.notes)


@router.post("/files/checks", **_UPLOAD)
def checks_file(upload: Uploaded, service: Served) -> Learned:
    """Keep a file's labelled items as checks."""
    upload.allow(*READING, "label", "none")
    examples = upload.examples()
    with service.changing(upload.options.dry_run) as model:
        return Learned(add_checks(model, examples), examples.notes)


@router.post("/files/answers", **_UPLOAD)
def answers_file(upload: Uploaded, service: Served) -> Learned:
    """Take back the file of /v1/export/questions, with its label column filled in."""
    answers = upload.answers()
    with service.changing(upload.options.dry_run) as model:
        return Learned(label_pool(model, answers), [])


@router.post("/files/collect", **_UPLOAD)
def collect_file(upload: Uploaded, service: Served) -> Collected:
    """Predict a file's items and add them to the pool."""
    traffic, unknown = upload.traffic(), 0
    with service.changing(upload.options.dry_run) as model:
        for rows in blocks(len(traffic.items), ROWS_A_BATCH):
            predictions = model.collect(
                traffic.items[rows], ids=traffic.ids[rows], times=traffic.times[rows]
            )
            unknown += sum(one.label is None for one in predictions)
    return Collected(len(traffic.items), unknown, traffic.notes)


@router.post("/files/preview/{purpose}", **_UPLOAD)
def preview_file(purpose: Literal["learn", "collect"], upload: Uploaded) -> Preview:
    """How a file would be read, or the `problem` with it. Changes nothing."""
    preview = Preview()
    try:
        preview.columns = upload.columns()
        read = upload.examples() if purpose == "learn" else upload.traffic()
    except InputError as error:
        preview.problem = upload.reworded(error)
        return preview
    labels = getattr(read, "labels", [])
    preview.rows, preview.classes = (
        len(read.items),
        len({one for some in labels for one in each(some)} - {EMPTY}),
    )
    preview.items, preview.labels = (
        list(map(for_json, read.items[:ROWS_PREVIEWED])),
        labels[:ROWS_PREVIEWED],
    )
    preview.notes = read.notes
    return preview


def _folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="newkind-") as folder:
        yield Path(folder)


Folder = Annotated[Path, Depends(_folder)]


@router.get("/export/examples", **_DOWNLOAD)
def export_examples(
    service: Served, folder: Folder, format: Table | Literal["yml"] = "csv"
) -> FileResponse:
    """The examples as a file. `yml` is Rasa's format."""
    service.model.export(file := folder / f"examples.{format}")
    return _download(file)


@router.get("/export/pool", **_DOWNLOAD)
def export_pool(service: Served, folder: Folder, format: Table = "csv") -> FileResponse:
    """The pool as a file, with your ids and the proposals' names."""
    service.flushed().pool.export(file := folder / f"pool.{format}")
    return _download(file)


@router.get("/export/checks", **_DOWNLOAD)
def export_checks(service: Served, folder: Folder, format: Table = "csv") -> FileResponse:
    """The checks as a file."""
    service.model.checks.export(file := folder / f"checks.{format}")
    return _download(file)


@router.get("/export/questions", **_DOWNLOAD)
def export_questions(
    service: Served, folder: Folder, format: Table = "csv", count: Limit = 20, checks: Share = 0.2
) -> FileResponse:
    """Questions as a file, with a label column to fill in."""
    service.flushed().pool.export_questions(file := folder / f"questions.{format}", count, checks)
    return _download(file)


@router.get("/export/model", **_DOWNLOAD)
def backup(service: Served, folder: Folder) -> FileResponse:
    """A copy of the model for others: it holds nothing that was forgotten, and no undo."""
    service.flushed().export(file := folder / "model.nk")
    return _download(file)


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/thumbnails/{among}/{number}", response_class=Jpeg)
def thumbnail(
    among: Literal["examples", "pool", "checks"], number: InPath, service: Served
) -> Jpeg:
    """An example, a pooled item or a check, by its number, as a small JPEG."""
    return Jpeg(service.model.thumbnail(number, pooled=among == "pool", check=among == "checks"))


def _download(file: Path) -> FileResponse:
    return FileResponse(file, filename=file.name, media_type="application/octet-stream")
