"""Report long work to whoever listens. The library itself never prints."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Reporter = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def silent(title: str, total: int | None) -> Iterator[Advance]:
    yield lambda done: None


reporter: ContextVar[Reporter] = ContextVar("reporter", default=silent)


def task(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Enter this around long work, and call what it yields with each amount done.

    A total of 0 is for work that can be counted but not foreseen, such as a stream.
    """
    return reporter.get()(title, total)
