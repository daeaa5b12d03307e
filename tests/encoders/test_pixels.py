import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from newkind import Model, encoders
from newkind.encoders.pictures.pixels import SHAPES, to_pixels, to_vectors
from newkind.errors import EncoderError
from newkind.items import checking
from newkind.store.entries import pack, unpack


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def settled(pictures):
    return encoders.load("pixels").fitted_to(checking.as_items(pictures))


def test_a_vector_worked_by_hand():
    pixels = np.array([0, 255, 51, 204], np.uint8).reshape(1, 2, 2, 1)  # -1, 1, -0.6 and 0.6
    assert to_vectors(pixels)[0] == pytest.approx([-0.5, 0.5, -0.3, 0.3, 0.32**0.5])


@settings(max_examples=10)
@given(st.sampled_from(list(SHAPES.values())).flatmap(lambda shape: arrays(np.uint8, (1, *shape))))
def test_every_vector_has_length_one(pixels):
    assert np.linalg.norm(to_vectors(pixels)) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("shape", SHAPES.values())
def test_every_level_comes_back_from_a_stored_vector(shape):
    pixels = np.resize(np.arange(256, dtype=np.uint8), (2, *shape))
    assert np.array_equal(to_pixels(unpack(pack(to_vectors(pixels))), shape), pixels)


@pytest.mark.parametrize("shape", SHAPES.values())
def test_a_picture_of_the_published_shape_is_left_as_it_is(shape):
    pictures = noise(3, *shape)
    vectors = settled(list(pictures)).encode(checking.as_items(list(pictures)))
    assert np.array_equal(to_pixels(vectors, shape), pictures)


def test_one_colour_picture_among_the_first_makes_all_colour():
    grey = noise(60, 40)
    assert settled([grey]).identity.fingerprint == "grey"
    assert settled([grey, noise(28, 28, 3)]).identity.fingerprint == "colour"


def test_a_grey_encoder_stays_grey_and_sees_brightness():
    red = checking.as_items([np.full((50, 70, 3), (255, 0, 0), np.uint8)])
    encoder = encoders.restore(settled([noise(28, 28)]).identity, None).fitted_to(red)
    assert (to_pixels(encoder.encode(red), SHAPES["grey"]) == 76).all()  # 0.299 x 255


def test_it_cannot_encode_before_its_first_pictures():
    with pytest.raises(EncoderError, match="grey and colour"):
        encoders.load("pixels").encode(checking.as_items([noise(28, 28)]))


def test_the_default_method_can_use_it(path, drawings):
    with Model(path, encoder="pixels") as model:
        model.learn(drawings.items, drawings.labels)
    known = [item for item in drawings.test if drawings.truth[item] in ("ball", "cross")]
    with Model(path) as model:
        assert [p.best for p in model.predict(known)] == [drawings.truth[item] for item in known]
