"""The options that are fixed when a model is started, and the keeper that they call for."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from numbers import Integral
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, cast

from newkind import methods
from newkind.encoders import Encoder
from newkind.errors import InputError
from newkind.loop.retention.base import Keeper
from newkind.loop.retention.examples import AllExamples, SomeExamples
from newkind.methods import Method, Refitting
from newkind.store import settings
from newkind.store.database import Database

if TYPE_CHECKING:
    from newkind.methods.network import Network


@dataclass(frozen=True)
class Mode:
    """None leaves an option open."""

    method: str | None = None
    memory: int | None = None
    keep_examples: bool | None = None
    settings: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        memory = self.memory
        if memory is not None and (
            not isinstance(memory, Integral) or memory is True or not memory >= 1
        ):
            raise InputError(f"memory is a number of examples, at least 1, not {memory!r}")
        if self.keep_examples not in (None, True, False):
            raise InputError(f"keep_examples is True or False, not {self.keep_examples!r}")
        if self.keep_examples is not None and not self.keep_examples and memory is not None:
            raise InputError("memory bounds the examples kept; keep_examples=False keeps none")
        self._completed()

    @cached_property
    def learner(self) -> type[Method]:
        return methods.load(self.method or methods.DEFAULT)

    @property
    def _network(self) -> "type[Network] | None":
        learner = self.learner
        return None if issubclass(learner, Refitting) else cast("type[Network]", learner)

    def _completed(self) -> dict[str, Any]:
        """Every option as a new file stores it, so that later defaults do not change a model."""
        method, memory = self.method or methods.DEFAULT, self.memory and int(self.memory)
        keep, own = self.keep_examples in (None, True), {}
        if network := self._network:
            if not network.memory and (memory or self.keep_examples):
                raise InputError(f"the method {method} keeps no example, and has no use for any")
            keep = keep and network.memory > 0
            memory = (memory or network.memory) if keep else None
            own = network.settings_type.checked(self.settings or {}).model_dump(mode="json")
        elif self.settings:
            raise InputError(f"name the method that the settings are for; {method} has no settings")
        return {"method": method, "memory": memory, "keep_examples": keep, "settings": own}

    def fixed_in(self, database: Database) -> "Mode":
        """The file's own mode, which for a new file is this one. A conflict is an error."""
        with database.read() as db:
            stored = {name: settings.get(db, name) for name in asdict(self)}
        mine = self._completed()
        if stored["method"] is None:
            with database.write() as db:
                if settings.get(db, "method") is None:  # another process may have been quicker
                    for name, value in mine.items():
                        settings.put(db, name, value)
            return self.fixed_in(database)

        if stored["method"] not in methods.METHODS or self.method not in (None, stored["method"]):
            raise InputError(
                f"{database.path} learns by the method {stored['method']}, "
                f"not {self.method or 'one here'}"
            )
        pairs = [(name, stored[name], getattr(self, name)) for name in ("memory", "keep_examples")]
        pairs += [(n, stored["settings"].get(n), mine["settings"][n]) for n in self.settings or ()]
        for name, held, wanted in pairs:
            if wanted not in (None, held):
                raise InputError(
                    f"{database.path} was started with {name}={held}, not {wanted}; "
                    "to change that, start another model"
                )
        return Mode(**stored)

    def keeper(
        self, device: str | None, loader: Callable[[Connection], Callable[[], Encoder]]
    ) -> Keeper:
        # Imported late, since most models start without either.
        if network := self._network:
            from newkind.loop.retention.networks import NetworkKeeper
            from newkind.methods.network import Setup

            own = network.settings_type.checked(self.settings or {})
            return NetworkKeeper(
                str(self.method),
                network,
                lambda db: Setup(own, device, loader(db)),
                self.memory or 0,
            )
        if not self.keep_examples:
            from newkind.loop.retention.sums import OnlySums

            return OnlySums()
        method = cast("type[Refitting]", self.learner)
        return AllExamples(method) if self.memory is None else SomeExamples(method, self.memory)
