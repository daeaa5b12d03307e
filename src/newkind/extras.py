"""Import what only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from newkind.errors import InputError, NewkindError


@contextmanager
def needing(extra: str, user: str, kind: type[NewkindError] = InputError) -> Iterator[None]:
    """Import inside this, and a missing package becomes a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise kind(
            f'{user} needs the package {error.name}: in newkind\'s folder, pip install ".[{extra}]"'
        ) from error
