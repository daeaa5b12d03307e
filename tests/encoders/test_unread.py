import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind import Model, encoders

THAI = "ฉันต้องการยกเลิกคำสั่งซื้อ"
THANKS = ["thanks", "thank you so much", "cheers", "great, thanks a lot", "much appreciated", "👍"]


def cosine(one, other, name=encoders.ENGLISH):
    return float(np.dot(*encoders.load(name).encode([one, other])))


@pytest.mark.parametrize("keep_examples", [True, False])
@pytest.mark.parametrize("more", [[], ["🙏", "👌", "😊", "🎉", "спасибо"]])
def test_what_is_not_read_is_known_only_by_its_like(sample, keep_examples, more):
    model = Model(encoder=encoders.ENGLISH, keep_examples=keep_examples)
    model.learn([*sample.items, *THANKS, *more], [*sample.labels, *["thanks"] * (6 + len(more))])
    unlike = ["👎", "😡", "❤️", THAI, "где моя посылка", "我的包裹在哪里", "no 👎", "₿"]
    assert [one.label for one in model.predict(unlike)] == [None] * len(unlike)
    alike = ["👍", "👍👍👍", "👍🏽", "thanks👍", "thanks 🥳"]
    assert {one.label for one in model.predict(alike)} == {"thanks"}


def test_a_class_of_unrelated_emoji_does_not_take_all_the_others():
    thanks = [*THANKS, "🙏", "👌", "😊", "🎉", "ขอบคุณมากครับ", "спасибо большое"]
    late = ["where is my parcel", "my order is late", "delivery has not arrived"]
    model = Model(encoder=encoders.ENGLISH)
    model.learn(thanks + late, ["thanks"] * len(thanks) + ["late"] * len(late))
    assert not any(one.label for one in model.predict(["👎", "😡", "🙈", THAI]))


def test_an_emoji_counts_as_a_short_word():
    assert cosine("ok 👍", "ok 👎") < 0.5
    assert cosine("my parcel has still not come😡", "my parcel has still not come") > 0.95


def test_an_encoder_keeps_the_scripts_that_it_reads():
    assert cosine("my coffee is cold", "コーヒーが冷たい", encoders.MULTILINGUAL) > 0.7
    assert cosine("I want to cancel the order", THAI, encoders.MULTILINGUAL) > 0.7
    assert cosine("👍", "👎", encoders.MULTILINGUAL) < 0.2


def test_texts_in_an_unread_script_are_alike_by_their_wording():
    assert cosine("где моя посылка", "где же моя посылка") > 0.7
    assert cosine("где моя посылка", "спасибо большое") < 0.2


@settings(max_examples=30)
@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=20))
def test_any_text_has_a_unit_vector_that_needs_no_more_mending(text):
    encoder = encoders.load(encoders.ENGLISH)
    stored = encoder.encode([text]).astype("f2").astype("f4")
    assert np.linalg.norm(stored) == pytest.approx(1, abs=1e-3)
    assert np.array_equal(encoder.mended([text], stored), stored)


def test_the_directions_are_those_that_model_files_hold():
    [vector] = encoders.load(encoders.ENGLISH).encode(["👍"])
    assert vector[:3] == pytest.approx([-0.0827, -0.039, 0.0198], abs=1e-4)
