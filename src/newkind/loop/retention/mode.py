"""The options that are fixed when a model is started, and the retention that they call for."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from newkind import methods
from newkind.errors import InputError, Option
from newkind.loop.encoding import Encoders
from newkind.loop.retention.base import Retention
from newkind.loop.retention.examples import Examples
from newkind.methods import Refitting

if TYPE_CHECKING:
    from newkind.methods.network import Network


@dataclass(frozen=True)
class Mode:
    """None leaves an option open."""

    method: str | None = None
    memory: int | None = None
    keep_examples: bool | None = None
    settings: Mapping[str, Any] | None = None
    multi_label: bool | None = None

    def __post_init__(self) -> None:
        memory = self.memory
        if memory is not None and (
            not isinstance(memory, Integral) or memory is True or not memory >= 1
        ):
            raise InputError(f"memory is a number of examples, at least 1, not {memory!r}")
        if self.keep_examples not in (None, True, False):
            raise InputError(f"keep_examples is True or False, not {self.keep_examples!r}")
        if self.keep_examples is not None and not self.keep_examples and memory is not None:
            raise InputError(
                "memory bounds the examples kept; ", Option("keep_examples", False), " keeps none"
            )
        self.completed()

    @classmethod
    def stored(cls, mode: Mapping[str, Any]) -> Self:
        return cls(
            mode["method"],
            mode["memory"],
            mode["keep_examples"],
            mode["settings"],
            bool(mode["multi_label"]),
        )

    def completed(self) -> dict[str, Any]:
        """Every option as a new file stores it, so that later defaults do not change a model."""
        method, memory = self.method or methods.DEFAULT, self.memory and int(self.memory)
        keep, own = self.keep_examples in (None, True), {}
        if network := _network(method):
            if not network.memory and (memory or self.keep_examples):
                raise InputError(f"the method {method} keeps no example, and has no use for any")
            keep = keep and network.memory > 0
            memory = (memory or network.memory) if keep else None
            own = network.settings_type.checked(self.settings or {}).model_dump(mode="json")
        elif self.settings:
            raise InputError(f"name the method that the settings are for; {method} has no settings")
        if self.multi_label and (network or memory or not keep):
            raise InputError(
                Option("multi_label", True), " needs the default method, and all examples kept"
            )
        several = bool(self.multi_label)
        return {
            "method": method,
            "memory": memory,
            "keep_examples": keep,
            "settings": own,
            "multi_label": several,
        }

    def check_against(self, stored: Mapping[str, Any], path: Path | None) -> None:
        """Refuse a file that was started with other options."""
        model, method = path or "the model", stored["method"]
        if method not in methods.METHODS or self.method not in (None, method):
            wanted = self.method or "one here"
            raise InputError(model, f" learns by the method {method}, not {wanted}")
        mine = self.completed()["settings"]
        pairs = [(name, stored[name], getattr(self, name)) for name in ("memory", "keep_examples")]
        pairs += [("multi_label", bool(stored["multi_label"]), self.multi_label)]
        pairs += [(name, stored["settings"].get(name), mine[name]) for name in self.settings or ()]
        for name, held, given in pairs:
            if given not in (None, held):
                raise InputError(
                    model,
                    f" was started with {name}={held}, not {given}; "
                    "to change that, start another model",
                )

    def retention(self, encoders: Encoders) -> Retention:
        # Imported late, since most models start without either.
        name = self.method or methods.DEFAULT
        if network := _network(name):
            from newkind.loop.retention.networks import Networks

            own = network.settings_type.checked(self.settings or {})
            return Networks(name, network, encoders, own, self.memory or 0)
        method = cast("type[Refitting]", methods.load(name))
        if not self.keep_examples:
            from newkind.loop.retention.sums import OnlySums

            return OnlySums(name, method, encoders)
        return Examples(name, method, encoders, self.memory, multi_label=bool(self.multi_label))


def _network(name: str) -> "type[Network] | None":
    method = methods.load(name)
    return None if issubclass(method, Refitting) else cast("type[Network]", method)
