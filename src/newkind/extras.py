"""Import what only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from newkind.errors import InputError


@contextmanager
def needing(extra: str, user: str) -> Iterator[None]:
    """Import inside this, and a missing package becomes a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f'{user} needs the package {error.name}: in newkind\'s folder, pip install ".[{extra}]"'
        ) from error
