import io
import sqlite3
from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

import newkind
from newkind import EncoderError, InputError, Model, NotFoundError


def colours(images):
    """Stands in where the encoder does not matter."""
    pixels = [np.asarray(image).reshape(-1, 3) // 64 @ [16, 4, 1] for image in images]
    return [np.bincount(some, minlength=64)[:63] ** 0.5 for some in pixels]


def files_held(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT count(*) FROM pictures").fetchone()[0]


@pytest.fixture
def model(path, drawings):
    with Model(path, encoder=colours) as model:
        model.learn(drawings.items, drawings.labels)
        yield model


FORMS = {
    "path": lambda path: path,
    "bytes": lambda path: path.read_bytes(),
    "image": lambda path: Image.open(io.BytesIO(path.read_bytes())),
    "array": lambda path: np.array(Image.open(path)),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_gives_the_same_answer_and_comes_back_as_given(model, drawings, form):
    given = [FORMS[form](path) for path in drawings.traffic]
    assert model.collect(given) == model.predict(drawings.traffic)
    for item, pooled in zip(given, model.pool, strict=True):
        assert type(pooled.item) is type(item)
        assert np.array_equal(pooled.item, item)


def test_a_stack_is_a_batch_and_one_picture_is_not(model, drawings):
    stack = np.stack([FORMS["array"](path) for path in drawings.test])
    assert model.predict(stack) == model.predict(drawings.test)
    for single in (stack[0], drawings.test[0], drawings.test[0].read_bytes()):
        with pytest.raises(InputError, match="must be a list"):
            model.predict(single)


def test_each_kind_of_model_refuses_the_other_kind(model, drawings):
    texts = Model()
    texts.learn(["where is my card"], ["card"])
    assert (model.kind, texts.kind, Model().kind) == ("picture", "text", None)
    for one, item, cause in [
        (model, str(drawings.test[0]), r"for pictures.*pathlib\.Path"),
        (texts, drawings.test[0], "for texts, and cannot take pictures"),
    ]:
        for call in (one.predict, one.collect, lambda items, one=one: one.learn(items, ["a"])):
            with pytest.raises(InputError, match=cause):
                call([item])
        with pytest.raises(InputError, match=cause):
            one.explain(item)
    with pytest.raises(InputError, match="texts and pictures"):
        Model().learn(["a text", drawings.test[0]], ["a", "b"])
    with pytest.raises(InputError, match="reads pictures, not texts"):
        texts.rebuild("filters")


def test_an_unreadable_picture_is_named_and_nothing_is_learned(model, drawings, tmp_path):
    (cut := tmp_path / "cut.png").write_bytes(drawings.test[0].read_bytes()[:900])
    with pytest.raises(InputError, match=r"cut\.png: it is damaged"):
        model.learn([drawings.traffic[0], cut], ["new", "new"])
    with pytest.raises(InputError, match="picture number 2: it is damaged"):
        model.predict([drawings.traffic[0], cut.read_bytes()])
    assert len(model.history()) == 1


def test_the_default_encoder_finds_the_new_classes_and_names_them_by_folder(drawings):
    model = Model()
    model.learn(drawings.items, drawings.labels)
    model.collect(drawings.traffic)
    proposals = model.discover()
    assert sorted(proposal.name for proposal in proposals) == ["rings", "sand", "wedge"]
    assert all(item.parent.name == p.name for p in proposals for item in p.items)
    model.accept([proposal.id for proposal in proposals])
    assert model.evaluate(drawings.test, map(drawings.truth.get, drawings.test)).best_accuracy == 1
    assert model.encoder == "facebook/dinov2-small"


def test_nameless_pictures_get_numbered_proposals(model, drawings):
    model.collect([path.read_bytes() for path in drawings.traffic])
    names = [proposal.name for proposal in model.discover()]
    assert sorted(names) == [f"group {number + 1}" for number in range(len(names))] != []


def test_a_model_outlives_its_files(path, drawings, tmp_path):
    copies = [tmp_path / f"{row}.png" for row in range(len(drawings.items))]
    for copy, original in zip(copies, drawings.items, strict=True):
        copy.write_bytes(original.read_bytes())
    model = Model(path, encoder=colours)
    model.learn(copies, drawings.labels)
    for copy in copies:
        copy.unlink()
    model.rebuild("filters")
    assert [p.best for p in Model(path).predict(drawings.items)] == drawings.labels
    assert Image.open(io.BytesIO(model.thumbnail(1))).format == "JPEG"
    with pytest.raises(NotFoundError, match="no picture number 1 in the pool"):
        model.thumbnail(1, pooled=True)


def test_understanding_and_editing(model, drawings):
    why = model.explain(drawings.test[0])
    assert (why.examples[0][0].item.parent.name, why.words) == ("ball", [])
    assert model.learn([drawings.items[0].read_bytes()], ["ball"]).number is None
    model.relabel([drawings.items[0]], "bars")
    assert [one.item for one in model.evaluate().wrong][:1] == [str(drawings.items[0])]
    assert [one.item for one in model.examples("bars", search="ball")] == drawings.items[:1]
    assert {island.name for island in model.map()} == set(drawings.labels)


def test_a_file_goes_when_its_last_row_does(model, path, drawings):
    model.collect(drawings.traffic)
    model.forget("ball")
    assert files_held(path) == 40 + 24  # undo may want them
    model.pool.expire(timedelta(0))
    model.forget(examples=[drawings.items[-1]], erase=True)
    assert files_held(path) == 29
    assert drawings.items[-1].read_bytes()[200:232] not in path.read_bytes()
    model.learn(drawings.traffic, ["new"] * 24)
    model.undo()
    assert files_held(path) == 29


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_an_export_can_be_learned_again(model, drawings, tmp_path, suffix):
    model.export(target := tmp_path / f"examples.{suffix}")
    again, read = Model(encoder=colours), newkind.read(target)
    again.learn(read.items, read.labels)
    assert again.predict(drawings.test) == model.predict(drawings.test)


def test_filters_come_from_the_first_pictures_only(path, drawings):
    def filters():
        with closing(sqlite3.connect(path)) as db:
            return sorted(db.execute("SELECT name, checksum FROM arrays WHERE part = 'encoder'"))

    model = Model(path, encoder="filters")
    with pytest.raises(InputError, match="at least 10 different ones, not 9"):
        model.learn(drawings.items[:9] * 2, ["ball"] * 18)
    model.learn(drawings.items, drawings.labels)
    first = filters()
    model.learn(drawings.traffic, map(drawings.truth.get, drawings.traffic))
    assert filters() == first != []
    assert [p.best for p in model.predict(drawings.test)] == [p.parent.name for p in drawings.test]
    with pytest.raises(EncoderError, match="learned with the encoder filters"):
        Model(path, encoder=colours)


def test_filters_tell_a_picture_from_its_mirror_image():
    random = np.random.default_rng(0)
    letters = random.integers(0, 40, (30, 32, 32), np.uint8)
    for letter, shift in zip(letters, random.integers(0, 4, 30), strict=True):
        letter[4:28, 8 + shift : 11 + shift] = letter[18:28, 8 + shift : 22] = 255
    model = Model(encoder="filters")
    model.learn([*letters[:20], *letters[:20, :, ::-1]], ["b"] * 20 + ["d"] * 20)
    answers = model.predict([*letters[20:], *letters[20:, :, ::-1]])
    assert [answer.best for answer in answers] == ["b"] * 10 + ["d"] * 10


@pytest.mark.parametrize("shade", [1, 20])
def test_filters_cope_with_flat_pictures(shade):
    flat = [np.full((8, 8), row * shade, np.uint8) for row in range(12)]
    model = Model(encoder="filters")
    model.learn(flat, ["dark"] * 6 + ["light"] * 6)
    assert [answer.best for answer in model.predict([flat[0], flat[-1]])] == ["dark", "light"]
