"""What a method offers that trains a network task by task, and cannot learn all over again."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from newkind.arrays import Arrays, Floats, Ints
from newkind.encoders import Encoder
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.methods.base import Method
from newkind.methods.calibration import Calibration


class Settings(BaseModel):
    """A method's own settings, each with a default. They are stored as JSON."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0] if first["loc"] else None
            if first["type"] == "extra_forbidden":
                names = ", ".join(cls.model_fields)
                raise InputError(f"there is no setting {name}; choose from {names}") from None
            what = "the settings" if name is None else f"the setting {name}"
            raise InputError(f"{what} cannot be {first['input']!r}: {first['msg']}") from None


Own = TypeVar("Own", bound=Settings)


@dataclass(frozen=True)
class Setup(Generic[Own]):
    """What a network needs besides its weights."""

    settings: Own
    device: str | None
    """A PyTorch device. None takes a GPU when there is one."""
    encoder: Callable[[], Encoder]
    """Loads the encoder that made the items' vectors."""


@dataclass(frozen=True)
class Task:
    """The examples of one change, with those in the memory. Their order says nothing."""

    items: Encoded
    outputs: Ints
    """(examples,): the output that should score highest for each."""
    count: int
    """The outputs after this task. Those that the last network lacks are new, and have examples."""


class Network(Method, ABC):
    """It never changes once trained, so threads can share it. It knows outputs, not classes."""

    settings_type: ClassVar[type[Settings]]
    memory: ClassVar[int] = 0
    """The most examples kept unless the user says otherwise. With 0, it can use none."""

    calibration: Calibration

    @classmethod
    @abstractmethod
    def train(cls, task: Task, previous: Self | None, setup: Setup[Any]) -> Self: ...

    @abstractmethod
    def scores(self, items: Encoded) -> Floats:
        """(items, outputs), between 0 and 1. Higher is likelier."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that `restore` needs to predict, and to train on, exactly as this one would."""

    @classmethod
    @abstractmethod
    def restore(cls, arrays: Arrays, setup: Setup[Any]) -> Self: ...
