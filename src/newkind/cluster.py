"""Work over many files: in this process, or on a Dask cluster with the very same results.

`files` is a path, a pattern, a folder of Parquet or CSV files, or several of these. `client` is a
Dask client or a scheduler's address; its workers must see the files, but need no model file.
`device` is where the workers run the encoder. The other options name columns, as `read`'s do.
"""

from typing import Any

from newkind.batch.learn import learn_examples, read_files
from newkind.batch.paths import Sources
from newkind.batch.predict import Totals, predict_files
from newkind.batch.predictor import Predictor
from newkind.batch.tables import Reading
from newkind.batch.workers import connect
from newkind.formats import Location, Names
from newkind.model import Model
from newkind.results import Change

__all__ = ["Predictor", "Totals", "collect", "learn", "predict"]


def predict(
    model: Model,
    files: Sources,
    output: Location,
    *,
    client: Any = None,
    device: str | None = None,
    text: Names = None,
    sheet: str | None = None,
) -> Totals:
    """Write each file's rows with their predictions, under its own name, into the folder `output`.

    For a single file, `output` may be a file.
    """
    with connect(client, device) as workers:
        return predict_files(model, files, Reading(text, sheet), output=output, workers=workers)


def collect(
    model: Model,
    files: Sources,
    output: Location | None = None,
    *,
    client: Any = None,
    device: str | None = None,
    text: Names = None,
    sheet: str | None = None,
    id: str | None = None,
    time: str | None = None,
    day_first: bool | None = None,
) -> Totals:
    """Add the items to the model's pool and, given an `output`, write what `predict` writes."""
    reading = Reading(text, sheet, id, time, day_first)
    with connect(client, device) as workers:
        return predict_files(model, files, reading, output=output, collect=True, workers=workers)


def learn(
    model: Model,
    files: Sources,
    *,
    client: Any = None,
    device: str | None = None,
    text: Names = None,
    label: Names = None,
    sheet: str | None = None,
    none: str | int | None = None,
    id: str | None = None,
    time: str | None = None,
    day_first: bool | None = None,
) -> Change:
    """Learn them all as one change. Workers read and encode, and this process fits."""
    with connect(client, device) as workers:
        examples = read_files(
            model,
            files,
            workers,
            text=text,
            label=label,
            sheet=sheet,
            none=none,
            id=id,
            time=time,
            day_first=day_first,
        )
        return learn_examples(model, examples, workers)
