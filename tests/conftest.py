import csv
import io
import json
import os
import subprocess
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from newkind import Model
from newkind.cli import main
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


@pytest.fixture(scope="session")
def tickets(sample):
    """The sample's examples as records."""
    items = [
        {"subject": " ".join(text.split()[:3]), "body": text, "channel": ("mail", "chat")[row % 2]}
        for row, text in enumerate(sample.items)
    ]
    return SimpleNamespace(items=items, labels=sample.labels)


@pytest.fixture(scope="session")
def tagged(sample):
    """The sample's examples, of which every third is also urgent."""
    rows = list(enumerate(zip(sample.items, sample.labels, strict=True)))
    return SimpleNamespace(
        items=[text if row % 3 else f"Urgent, please hurry! {text}" for row, (text, _) in rows],
        labels=[[label] if row % 3 else [label, "urgent"] for row, (_, label) in rows],
    )


@pytest.fixture
def desk(path, tickets):
    with Model(path) as model:
        model.learn(tickets.items, tickets.labels)
        yield model


@pytest.fixture
def tags(path, tagged):
    with Model(path, multi_label=True) as model:
        model.learn(tagged.items, tagged.labels)
        yield model


@pytest.fixture
def proposals(model, sample):
    model.collect(sample.traffic, ids=[f"T-{row}" for row in range(len(sample.traffic))])
    return model.discover()


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["newkind", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(out=out, err=err, lines=lines, json=lines[0] if lines else None)

    return run


@pytest.fixture
def table(tmp_path):
    def write(name, *rows):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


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


def draw(name, seed):
    """A small PNG of a pattern, whose place, size and shade vary with the seed."""
    random = np.random.default_rng([zlib.crc32(name.encode()), seed])
    y, x = np.mgrid[-24:24, -24:24] + random.uniform(-3, 3, (2, 1, 1))
    size = random.uniform(0.9, 1.1)
    mask, colour = {
        "ball": (np.hypot(x, y) < 14 * size, (220, 30, 30)),
        "bars": (np.sin(x * size / 1.5) > 0, (30, 60, 220)),
        "board": (np.sin(x * size / 2.5) * np.sin(y * size / 2.5) > 0, (20, 20, 20)),
        "cross": (np.minimum(abs(x), abs(y)) < 4 * size, (20, 160, 40)),
        "rings": (np.sin(np.hypot(x, y) * size / 1.2) > 0, (240, 150, 0)),
        "sand": (random.random(x.shape) > 0.5, (150, 40, 170)),
        "wedge": ((y < 16 * size) & (2 * abs(x) < y + 16 * size), (0, 190, 200)),
    }[name]
    pixels = np.where(mask[..., None], colour, 235) + random.normal(0, 6, (48, 48, 3))
    pixels = (pixels + random.uniform(-15, 15, 3)).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture(scope="session")
def drawings(tmp_path_factory):
    """Like `sample`, as paths under `folder`/{learn,traffic,test}/{class}/."""
    folder = tmp_path_factory.mktemp("drawings")
    known, new = ["ball", "bars", "board", "cross"], ["rings", "sand", "wedge"]

    def save(part, names, seeds):
        paths = [folder / part / name / f"IMG_{seed}.png" for name in names for seed in seeds]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(draw(path.parent.name, int(path.stem[4:])))
        return paths

    items = save("learn", known, range(10))
    traffic = save("traffic", new, range(10, 18))
    test = save("test", known, range(20, 24)) + save("test", new, [20])
    return SimpleNamespace(
        folder=folder,
        items=items,
        labels=[path.parent.name for path in items],
        traffic=traffic,
        test=test,
        truth={path: path.parent.name for path in [*items, *traffic, *test]},
    )
