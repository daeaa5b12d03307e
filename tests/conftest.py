import csv
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from newkind import Model
from newkind.cli.demo import sample as bundled_sample

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample():
    """The demo's messages. `traffic` and `test` also hold three classes that `items` lacks."""
    examples, traffic, test = bundled_sample()
    return SimpleNamespace(
        items=list(examples),
        labels=list(examples.values()),
        traffic=list(traffic),
        test=list(test),
        truth=examples | traffic | test,
    )


@pytest.fixture(scope="session")
def public():
    """Reads a public text set, or skips the test where the sets are absent."""

    def read(name, part):
        file = PUBLIC_DATA / "text" / name / f"{part}.csv"
        if not file.exists():
            pytest.skip(f"needs {file}")
        with file.open(encoding="utf-8", newline="") as stream:
            rows = list(csv.DictReader(stream))
        return [row["text"] for row in rows], [row["label"] for row in rows]

    return read


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.nk"


@pytest.fixture
def model(path, sample):
    """A model file that has learned the sample's six classes."""
    with Model(path) as model:
        model.learn(sample.items, sample.labels)
        yield model


@pytest.fixture
def proposals(model, sample):
    model.collect(sample.traffic, ids=[f"T-{row}" for row in range(len(sample.traffic))])
    return model.discover()


@pytest.fixture(scope="session")
def assert_same_answers():
    def check(these, those, tolerance=1e-4):
        assert [(p.label, p.best) for p in these] == [(p.label, p.best) for p in those]
        for name in ("score", "confidence"):
            expected = pytest.approx([getattr(p, name) for p in those], abs=tolerance)
            assert [getattr(p, name) for p in these] == expected

    return check


@pytest.fixture(scope="session")
def python():
    """Starts code in a new process. `.finish()` gives its output, once it has succeeded."""

    def start(code, *arguments, **environment):
        process = subprocess.Popen(
            [sys.executable, "-c", code, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
        )

        def finish():
            output, errors = process.communicate(timeout=300)
            assert process.returncode == 0, errors
            return output

        process.finish = finish
        return process

    return start
