import re

import numpy as np
import pytest

from newkind import InputError, Model
from newkind.discovery.naming.phrases import words_of
from newkind.discovery.naming.singlerank import name_by_singlerank, single_rank, word_ranks
from newkind.encoders.encoded import Encoded

# "card" meets "lost" twice and "stolen" once, and each gives it all their rank:
# card = 0.05 + 0.85 (1 - card), lost = 0.05 + 0.85 (2/3) card, stolen = 0.05 + 0.85 (1/3) card.
TEXTS = ["lost card", "my card is lost", "stolen card"]
CARD = 0.9 / 1.85
LOST, STOLEN = 0.05 + 0.85 * 2 / 3 * CARD, 0.05 + 0.85 / 3 * CARD


def namings(*groups, taken=()):
    encoded = [Encoded(np.zeros((len(texts), 1), np.float32), texts) for texts in groups]
    return name_by_singlerank(encoded, None, taken, None)


def test_a_phrase_scores_the_sum_of_its_words_ranks():
    scores = single_rank(TEXTS)
    assert list(scores) == ["lost card", "stolen card", "card", "lost", "stolen"]
    expected = [LOST + CARD, STOLEN + CARD, CARD, LOST, STOLEN]
    assert list(scores.values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("between", "linked"), [(8, True), (9, False)])
def test_words_are_linked_within_a_window_of_ten(between, linked):
    ranks = word_ranks([words_of(f"lost {'the ' * between}card"), words_of("alone")])
    assert (ranks["card"] > ranks["alone"]) == linked


def test_filler_and_punctuation_end_a_phrase():
    phrases = single_rank(["blocked card, wrong pin and fee"])
    assert {phrase for phrase in phrases if " " in phrase} == {"blocked card", "wrong pin"}


def test_names_are_free_even_where_there_are_no_words():
    first, second, empty = namings(TEXTS, TEXTS, ["?", "the"], taken=["Lost_Card"])
    assert [first.name, second.name, empty.name] == ["stolen card", "card", "group 1"]
    assert first.keywords == ["card", "lost", "stolen"]


@pytest.mark.parametrize(
    ("texts", "word"),
    [
        (["カードを紛失しました", "カードをなくしました", "財布とカードを落とした"], "カード"),
        (["明日の天気を教えて", "週末の天気は", "東京の天気が知りたい"], "天気"),
        (["请问明天的天气怎么样", "北京天气怎么样", "周末天气好吗"], "天气"),
    ],
)
def test_scripts_without_spaces(texts, word):
    [naming] = namings(texts)
    assert word in naming.name
    assert re.fullmatch(r"\S{2,6}", naming.name)


def test_the_default_method_can_name_with_it(model, sample):
    model.collect(sample.traffic)
    proposals = [proposal for proposal in model.discover(naming="singlerank") if proposal.new]
    names = [proposal.name.replace("_", " ") for proposal in proposals]
    assert names == [next(iter(single_rank(proposal.items))) for proposal in proposals]
    assert {"subscription", "code", "invoice"} <= set(" ".join(names).split())


def test_it_is_refused_for_pictures(drawings):
    model = Model(encoder=lambda images: [np.mean(image, axis=(0, 1)) for image in images])
    model.collect(drawings.traffic)
    with pytest.raises(InputError, match="only texts"):
        model.discover(naming="singlerank")
