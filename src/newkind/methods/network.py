"""What a method offers that trains a network task by task, and cannot learn all over again."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from newkind.arrays import Arrays, Floats, Ints
from newkind.encoders import Encoder
from newkind.encoders.encoded import Encoded
from newkind.methods.base import Method
from newkind.methods.calibration import Calibration


class Settings(BaseModel):
    """A method's own settings, each with a default. They are stored as JSON."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: NonNegativeInt = 0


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
    """(examples,): the output that should answer for each, or NO_CLASS."""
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
        """All that `restore` needs to answer, and to train on, exactly as this one would."""

    @classmethod
    @abstractmethod
    def restore(cls, arrays: Arrays, setup: Setup[Any]) -> Self: ...
