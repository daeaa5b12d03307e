"""What a model keeps of its examples: all of them, a bounded number, or only their sums."""

from dataclasses import asdict, dataclass
from numbers import Integral

from newkind import methods
from newkind.errors import InputError
from newkind.loop.keeping.base import Keeper
from newkind.loop.keeping.examples import AllExamples, SomeExamples
from newkind.store import settings
from newkind.store.database import Database

__all__ = ["Keeper", "Mode"]


@dataclass(frozen=True)
class Mode:
    """The options that are fixed when a model is started. None leaves one open."""

    method: str | None = None
    memory: int | None = None
    keep_examples: bool | None = None

    def __post_init__(self) -> None:
        method, memory = self.method, self.memory
        if method is not None and method not in methods.METHODS:
            raise InputError(
                f"there is no method {method}; choose from {', '.join(methods.METHODS)}"
            )
        if memory is not None and (
            not isinstance(memory, Integral) or memory is True or not memory >= 1
        ):
            raise InputError(f"memory is a number of examples, at least 1, not {memory!r}")
        if self.keep_examples not in (None, True, False):
            raise InputError(f"keep_examples is True or False, not {self.keep_examples!r}")
        if self.keep_examples is not None and not self.keep_examples:
            if memory is not None:
                raise InputError("memory bounds the examples kept; keep_examples=False keeps none")
            if method not in (None, methods.DEFAULT):
                raise InputError(f"keep_examples=False cannot learn by the method {method}")

    def fixed_in(self, database: Database) -> "Mode":
        """The file's own mode, which for a new file is this one. A conflict is an error."""
        with database.read() as db:
            stored = {name: settings.get(db, name) for name in asdict(self)}
        if stored["method"] is None:
            with database.write() as db:
                if settings.get(db, "method") is None:  # another process may have been quicker
                    settings.put(db, "method", self.method or methods.DEFAULT)
                    settings.put(db, "memory", self.memory and int(self.memory))
                    settings.put(db, "keep_examples", self.keep_examples in (None, True))
            return self.fixed_in(database)

        if stored["method"] not in methods.METHODS or self.method not in (None, stored["method"]):
            raise InputError(
                f"{database.path} learns by the method {stored['method']}, "
                f"not {self.method or 'one here'}"
            )
        for name, wanted in asdict(self).items():
            if wanted not in (None, stored[name]):
                raise InputError(
                    f"{database.path} was started with {name}={stored[name]}, not {wanted}; "
                    "to change that, start another model"
                )
        return Mode(**stored)

    def keeper(self) -> Keeper:
        if not self.keep_examples:
            from newkind.loop.keeping.sums import OnlySums  # most models start without it

            return OnlySums()
        method = methods.METHODS[self.method or methods.DEFAULT]
        return AllExamples(method) if self.memory is None else SomeExamples(method, self.memory)
