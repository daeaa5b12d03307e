"""Take a request's body as a file, and read it."""

import re
import sys
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import Field

from newkind import formats
from newkind.batch.learn import read_answers, reader
from newkind.errors import InputError, Option, worded
from newkind.items import Id, checking, is_blank
from newkind.items.labels import Labelling
from newkind.items.pictures import Picture, PictureFile
from newkind.model import Model
from newkind.plurals import counted
from newkind.server.bodies import Learning, Trial
from newkind.server.refusals import for_http
from newkind.server.service import Served

_Word = Annotated[str, Field(max_length=checking.LONGEST_LABEL)]
_Words = Annotated[list[_Word], Field(max_length=1000)]
READING = ("text", "sheet", "id", "time", "day_first")


class Options(Learning, Trial, extra="forbid"):
    name: _Word = Field(description="The file's name. Only its suffix is used, for the format.")
    text: _Words = Field([], description="The texts' or pictures' column. Several make a record.")
    label: _Words = Field([], description="The labels' column or columns, when learning.")
    none: _Word | None = Field(None, description='The label that means "no class", when learning.')
    id: _Word | None = Field(None, description="A column of your own ids.")
    time: _Word | None = Field(None, description="A column of times.")
    day_first: bool | None = Field(None, description="How to read a time such as 01/02/2027.")
    sheet: _Word | None = Field(None, description="A workbook's sheet.")


@dataclass
class Traffic:
    items: list[Any]
    ids: list[Id | None]
    times: list[float]
    notes: list[str]


@dataclass
class Upload:
    path: Path
    options: Options
    model: Model

    def examples(self) -> formats.Examples:
        named = self.options.model_dump(include={*READING, "label", "none"})
        read = reader(self.model, trusted=False, **named)(self.path)
        return replace(
            read,
            items=list(map(self._lasting, read.items)),
            notes=list(map(self.reworded, read.notes)),
        )

    def traffic(self) -> Traffic:
        """Checked to the last row, so that a bad file is not collected in part."""
        o = self.options
        self.allow(*READING)
        named = o.model_dump(include=set(READING))
        with formats.open_table(
            self.path, fields=self.model.fields, trusted=False, **named
        ) as table:
            [whole] = table.item_batches(sys.maxsize)
        if not (items := whole.items):
            raise InputError(f"{o.name} has no rows")
        ids, times = (
            checking.as_ids(whole.ids, len(items)),
            checking.as_times(whole.times, len(items)),
        )
        lasting = list(map(self._lasting, items))
        for item in checking.as_items(lasting):
            if isinstance(item, Picture):
                item.image(1)  # only decoding shows that a file is damaged
        filled = [not is_blank(item) for item in items]
        notes = list(map(self.reworded, table.notes))
        if blank := filled.count(False):
            notes.append(f"Skipped {counted(blank, 'blank row')}.")
        return Traffic(
            [*compress(lasting, filled)],
            [*compress(ids, filled)],
            [*compress(times, filled)],
            notes,
        )

    def allow(self, *options: str) -> None:
        given = {name for name, value in self.options if value} - {"name", "dry_run", *options}
        if given:
            raise InputError(Option(min(given)), " does not apply here")

    def answers(self) -> dict[int, Labelling]:
        self.allow("none", "sheet")
        o = self.options
        return read_answers(self.model, self.path, none=o.none, sheet=o.sheet, trusted=False)

    def columns(self) -> list[str]:
        return formats.column_names(self.path, sheet=self.options.sheet, trusted=False)

    def reworded(self, message: object) -> str:
        """The readers know the file by its temporary path."""
        return worded(message, lambda it: self.options.name if it == self.path else for_http(it))

    def _lasting(self, item: object) -> Any:
        """An upload that is itself a picture is gone from its path when the request ends."""
        if not isinstance(item, Path):
            return item
        return PictureFile(self.path.read_bytes(), self.options.name)


async def _receive(
    request: Request, options: Annotated[Options, Query()], service: Served
) -> AsyncIterator[Upload]:
    suffix = re.search(r"\.[A-Za-z0-9]{1,10}\Z", options.name)
    with tempfile.TemporaryDirectory(prefix="newkind-") as folder:
        upload = Upload(
            Path(folder) / f"upload{suffix[0] if suffix else ''}", options, service.model
        )
        with upload.path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        try:
            yield upload
        except InputError as error:
            raise InputError(upload.reworded(error)) from error


Uploaded = Annotated[Upload, Depends(_receive, scope="function")]
