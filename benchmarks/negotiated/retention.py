"""What a network's last features still support, whatever its dense layer has forgotten."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import RidgeClassifierCV

from benchmarks.negotiated.results import GREY, heading, row, spread
from benchmarks.negotiated.runs import OFF, Run, Runs, numbered
from benchmarks.protocols.data import Dataset
from newkind import Model, encoders
from newkind.encoders.pictures.pixels import PIXELS
from newkind.items import checking
from newkind.methods.negotiated.training import TrainState

PROBE_EXAMPLES = 3000


def retention(runs: Runs, sets: list[str]) -> Iterator[str]:
    """A linear probe's accuracy on the last features, and its ratio to a joint network's."""
    yield from heading("Set", "Trained jointly", "Negotiated", "No negotiation", "Untrained")
    for name in sets or GREY:
        probe = Probe(numbered(runs.data, name))
        joint, negotiated, off = (
            [_state(run) for run in runs.of_each_seed(name, **settings)]
            for settings in (OFF | {"tasks": 1}, {}, OFF)
        )
        untrained = [TrainState(one.shape, one.settings, None) for one in joint]
        best, *others = (
            list(map(probe.accuracy, way)) for way in (joint, negotiated, off, untrained)
        )
        ratios = (f"{spread(own)}, ratio {np.mean(own) / np.mean(best):.3f}" for own in others)
        yield row(name, spread(best), *ratios)


def _state(run: Run) -> TrainState:
    """A model's public interface has no way to its network's inner layers."""
    with Model(run.file, create=False) as model:
        return model._state.snapshot().classifier.network.state


class Probe:
    """Ridge regression from examples of all classes, with its penalty chosen by leave-one-out."""

    def __init__(self, data: Dataset) -> None:
        each = PROBE_EXAMPLES // len(data.test.classes)
        train = data.train.of(data.test.classes).draw(each, np.random.RandomState(0))[0]
        encoder = encoders.load(PIXELS).fitted_to(checking.as_items(train.items))
        self._train, self._test = (
            (encoder.encode(checking.as_items(rows.items)), rows.labels.astype(int))
            for rows in (train, data.test)
        )

    def accuracy(self, state: TrainState) -> float:
        known = state.features(self._train[0])
        penalties = np.geomspace(1e-5, 10, 13) * known.var(axis=0).sum()
        ridge = RidgeClassifierCV(penalties).fit(known, self._train[1])
        return 100 * ridge.score(state.features(self._test[0]), self._test[1])
