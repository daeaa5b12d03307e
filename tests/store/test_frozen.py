"""Model files of each format must open in every later version, whole and with the same labels.

The files under frozen/ are never changed. A new format adds a folder of its own:

    python tests/store/test_frozen.py
"""

import io
import json
import lzma
import tempfile
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from newkind import Model
from newkind.encoders.encoded import Encoded
from newkind.methods.sums.features import features
from newkind.store.migrations import FORMAT

FROZEN = Path(__file__).with_name("frozen")

TOPICS = {
    "refund": ["I want my money back", "please refund my order", "when is my refund paid"],
    "login": ["I forgot my password", "I cannot sign in", "my account is locked"],
    "parcel": ["where is my parcel", "my delivery is late", "track my package"],
    "weather": ["will it rain today", "is rain forecast", "will it rain or snow"],
}
ENDINGS = ["", " please", " again", " right now"]


def bag_of_words(texts):
    """So wide that sums need no Fourier features, and so sparse that their file packs small."""
    vectors = np.zeros((len(texts), 2048))
    for row, text in enumerate(texts):
        for word in text.split():
            vectors[row, zlib.crc32(word.encode()) % 2048] += 1
    return vectors


KINDS = {
    "text": {},
    "corrected": {},
    "memory": {"memory": 20},
    "sums": {"keep_examples": False, "encoder": bag_of_words},
    "opencml": {"method": "opencml", "settings": {"filters": 8, "windows": [1, 2], "hidden": 16}},
    "negotiated": {"method": "negotiated", "settings": {"code_length": 16}},
    "pictures": {},
    "pictures-filters": {"encoder": "filters"},
    "pictures-negotiated": {"method": "negotiated"},
}


def items(kind, topic):
    if not kind.startswith("pictures"):
        return [text + ending for ending in ENDINGS for text in TOPICS[topic]]
    y, x = np.mgrid[:28, :28]
    ramp = dict(zip(TOPICS, [x, y, x + y, 4 * (np.hypot(x - 14, y - 14) < 3)], strict=True))[topic]
    files = [io.BytesIO() for _ in range(12)]
    for shade, file in enumerate(files):
        Image.fromarray((ramp // 4 % 2 * (200 + shade) + shade).astype(np.uint8)).save(file, "PNG")
    return [file.getvalue() for file in files]


def shown(item):
    return item if isinstance(item, str) else np.asarray(Image.open(io.BytesIO(item))).sum().item()


def contents(model):
    return {
        "options": [model.method, model.settings, model.memory, model.keep_examples, model.kind],
        "sizes": model.sizes,
        "examples": [[one.number, shown(one.item), one.label, one.id] for one in model.examples()],
        "pool": [[one.number, shown(one.item), one.id, one.proposal] for one in model.pool],
        "proposals": [[one.id, one.name, one.size] for one in model.proposals],
        "history": [[one.action, one.summary, one.state] for one in model.history()],
    }


def answers(model, kind):
    predictions = model.predict([items(kind, topic)[-1] for topic in TOPICS])
    numbers = [number for one in predictions for number in (one.score, one.confidence)]
    return [one.label for one in predictions], [model.threshold, *numbers]


@pytest.mark.parametrize(
    "file", sorted(FROZEN.glob("*/*.nk.xz")), ids=lambda file: f"{file.parent.name}-{file.name}"
)
def test_a_frozen_file_opens_whole_answers_the_same_and_learns_on(file, path):
    kind = file.name.removesuffix(".nk.xz")
    if "method" in KINDS[kind]:
        pytest.importorskip("torch")
    expected = json.loads(file.with_name(f"{kind}.json").read_bytes())
    path.write_bytes(lzma.decompress(file.read_bytes()))
    model = Model(path, encoder=KINDS[kind].get("encoder"), create=False)

    assert contents(model) == expected["contents"]
    labels, numbers = answers(model, kind)
    assert labels == expected["labels"]
    if "method" in KINDS[kind]:
        # Processors round differently, and an int8 encoder makes that visible.
        assert numbers[1::2] == pytest.approx(expected["numbers"][1::2], abs=0.04)
    elif kind in ("text", "corrected", "memory"):  # fitted again, by the present rules
        fresh = Model()
        fresh.learn(*zip(*((one.item, one.label) for one in model.examples()), strict=True))
        assert numbers == pytest.approx(answers(fresh, kind)[1], abs=0.04)
    model.accept(next(iter(model.proposals)).id, "weather")
    assert answers(model, kind)[0][-1] == "weather"
    if kind != "sums":
        model.undo()
        assert model.sizes == expected["contents"]["sizes"]


def test_the_features_that_narrow_sums_hold_never_change():
    vector = np.cos(np.arange(384, dtype=np.float32))[None] / np.float32(192**0.5)
    [row] = features(Encoded(vector, ["where is my parcel"]))
    assert len(row) == 4096
    assert row[384:3072:250].tolist() == pytest.approx(
        [-1, 0, 5, 3, -7, 5, 3, -3, 1, -3, -11], abs=1
    )
    assert np.flatnonzero(row[3072:])[:6].tolist() == [8, 40, 51, 58, 63, 93]


def test_every_released_format_is_frozen_in_every_kind():
    for version in range(1, FORMAT):
        assert {file.stem for file in (FROZEN / str(version)).glob("*.json")} == set(KINDS)


def freeze(kind, path):
    model = Model(path, **KINDS[kind])
    known = [(item, topic) for topic in list(TOPICS)[:3] for item in items(kind, topic)[:-1]]
    with patch("newkind.methods.kernel.full_fit.ALWAYS_REFIT", 10 if kind == "corrected" else 2000):
        for rows in (known[2:], known[:2]) if kind == "corrected" else (known,):
            model.learn(*zip(*rows, strict=True), ids=range(len(rows)))
        model.rename("parcel", "delivery")
    model.collect(items(kind, "weather")[:-1], ids=[f"T-{row}" for row in range(11)])
    model.propose([one.number for one in model.pool], "rain")
    labels, numbers = answers(model, kind)
    return {"labels": labels, "numbers": numbers, "contents": contents(model)}


if __name__ == "__main__":
    folder = FROZEN / str(FORMAT)
    folder.mkdir(parents=True)
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            expected = freeze(kind, model_file := Path(scratch) / "model.nk")
            (folder / f"{kind}.nk.xz").write_bytes(lzma.compress(model_file.read_bytes()))
        (folder / f"{kind}.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
