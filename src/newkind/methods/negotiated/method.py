"""One task of the method, from top to bottom, and the minimum-distance classifier."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from newkind.arrays import Arrays, Floats, Ints, Key, from_arrays, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.encoders.pictures import pixels
from newkind.errors import InputError
from newkind.methods.negotiated import formulas, rejection
from newkind.methods.negotiated.negatives import scrambled
from newkind.methods.negotiated.settings import NegotiatedSettings
from newkind.methods.negotiated.training import TrainState
from newkind.methods.network import Network, Setup, Task

SAMPLE = 256  # examples of a class that are enough for a median


@dataclass(frozen=True)
class Agreement:
    """What the tasks so far have agreed."""

    rows: Annotated[Ints, Key("rows")]
    """(classes,): each class's row in the book of codes."""
    reached: Annotated[Floats, Key("reached")]
    """(classes,): how near each class's items came to its code, just after its task."""
    rate: Annotated[float, Key("rate")]
    """Of the last task that brought a class or, before any has, of the first."""


class Negotiated(Network):
    settings_type = NegotiatedSettings
    picture_encoder = pixels.PIXELS

    def __init__(self, state: TrainState, agreement: Agreement) -> None:
        self.state, self.agreement = state, agreement
        self.codes = _book(state)[agreement.rows]
        self.calibration = rejection.calibration(agreement.reached, state.preset)

    @classmethod
    def train(cls, task: Task, previous: Self | None, setup: Setup[NegotiatedSettings]) -> Self:
        before = previous or cls._untrained(task.items, setup)
        state, agreed = before.state, before.agreement
        vectors, classes, book = task.items.vectors, task.outputs, _book(state)
        _check_room(task.count, len(book))
        new = [np.flatnonzero(classes == one) for one in range(len(agreed.rows), task.count)]
        outputs = state.outputs(vectors)

        # 1. Each new class takes the free code that is nearest to what the network says of it.
        means = np.array([outputs[own].mean(axis=0) for own in new]).reshape(-1, len(book))
        chosen = formulas.nearest_free(means, book, agreed.rows, state.preset.code_softening)
        rows = np.append(agreed.rows, chosen)
        codes = book[rows]

        # 2. The rate rises from task to task, so that all get an equal share of the output.
        rate = agreed.rate
        if new and len(agreed.rows) and setup.settings.schedule == "equal":
            rate = formulas.next_rate(rate)

        # 3. The targets are negotiated, once, between the codes and the network as it stands.
        is_new = classes >= len(agreed.rows)
        ceiling = rejection.nearness_needed(agreed.reached, state.preset) / 2
        targets = np.empty_like(outputs)
        targets[is_new] = formulas.negotiate(codes[classes[is_new]], outputs[is_new], rate)
        targets[~is_new] = formulas.corrected(
            outputs[~is_new], classes[~is_new], codes, rate, ceiling
        )
        if new and np.ptp(classes) == 0 and state.preset.layers and setup.settings.decoys:
            vectors, targets = _with_negatives(vectors, targets, state, rate)

        # 4. The network learns them, from this task's examples alone.
        state = state.trained(vectors, targets)

        # How near the examples came to their codes shows what to ask of a known item.
        reached = agreed.reached.tolist()
        for own, code in zip(new, book[chosen], strict=True):
            trained = formulas.nearness(state.outputs(vectors[own[:SAMPLE]]), code[None], rate)
            reached.append(rejection.reach(trained, len(own)))
        return cls(state, Agreement(rows, np.array(reached, np.float32), rate))

    def scores(self, items: Encoded) -> Floats:
        """The highest is that of the nearest code, among the classes of all tasks."""
        outputs = self.state.outputs(items.vectors)
        return rejection.as_scores(formulas.nearness(outputs, self.codes, self.agreement.rate))

    def arrays(self) -> Arrays:
        shape = np.array(self.state.shape)
        return {"shape": shape, **self.state.arrays(), **to_arrays(self.agreement)}

    @classmethod
    def restore(cls, arrays: Arrays, setup: Setup[NegotiatedSettings]) -> Self:
        state = TrainState(arrays["shape"].tolist(), setup.settings, setup.device, arrays)
        return cls(state, from_arrays(Agreement, arrays))

    @classmethod
    def _untrained(cls, items: Encoded, setup: Setup[NegotiatedSettings]) -> Self:
        encoder, shape = setup.encoder().identity, items.vectors.shape[1:]
        if encoder.name == pixels.PIXELS and setup.settings.network != "head":
            shape = pixels.SHAPES[encoder.fingerprint]
        state = TrainState(shape, setup.settings, setup.device)
        nothing = Agreement(np.zeros(0, np.int64), np.zeros(0, np.float32), state.preset.rate)
        return cls(state, nothing)


def _book(state: TrainState) -> Floats:
    """(codes, bits): all the codes there are."""
    length = state.preset.code_length
    if state.settings.codes == "walsh":
        return formulas.walsh(length)
    return np.eye(length, dtype=np.float32)


def _with_negatives(
    vectors: Floats, targets: Floats, state: TrainState, rate: float
) -> tuple[Floats, Floats]:
    """A negative's target is negotiated like any other, with no code to lean to."""
    others = scrambled(vectors, state.shape, state.settings.seed)
    outputs = state.outputs(others)
    theirs = formulas.negotiate(np.full_like(outputs, formulas.UNDECIDED), outputs, rate)
    return np.vstack([vectors, others]), np.vstack([targets, theirs])


def _check_room(classes: int, codes: int) -> None:
    if classes > codes:
        raise InputError(
            f"this model has {codes:,} codes, too few for {classes:,} classes (merged and "
            "forgotten ones count); start one with the setting "
            f"code_length={1 << (classes - 1).bit_length()} or more"
        )
