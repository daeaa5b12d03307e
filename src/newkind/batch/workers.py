"""Reach the workers that a user names, if any."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from newkind.errors import ForPython, InputError, Option
from newkind.model import Workers


def connect(client: Any, device: str | None) -> AbstractContextManager[Workers | None]:
    """`client` is a Dask client, a scheduler's address, or None to work in this process."""
    if client is None:
        if device is not None:
            raise InputError(
                Option("device"),
                " is for a client's workers",
                ForPython("; without one, give it to Model"),
            )
        return nullcontext()
    from newkind.batch.dask import dask_workers

    return dask_workers(client, device)
