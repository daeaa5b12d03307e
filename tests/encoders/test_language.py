import pytest

from newkind import Model, encoders
from newkind.encoders.text.language import foreign_language

GERMAN = {
    "Ich habe meine Karte verloren": "karte",
    "Meine Kreditkarte wurde gestohlen": "karte",
    "Wo bleibt mein Paket?": "lieferung",
    "Die Lieferung ist noch nicht angekommen": "lieferung",
}


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (list(GERMAN), "de"),
        (["カードを紛失しました"], "ja"),
        (["perdí mi tarjeta", "dónde está mi pedido"], "es"),
        (["где мой заказ"], "ru"),
        (["a", "b"], None),
        (["café latte please", "I want tea 😀"], None),
        ([f"item {number}" for number in range(50)], None),
        ([], None),
    ],
)
def test_languages(texts, language):
    assert foreign_language(texts) == language


def test_a_few_foreign_texts_among_english_ones_do_not_count(sample):
    assert foreign_language([*sample.items, *GERMAN]) is None
    assert foreign_language([*sample.items[:12], *GERMAN]) == "de"


def test_german_examples_get_the_multilingual_encoder(path, caplog):
    caplog.set_level("INFO", "newkind")
    Model(path).learn(list(GERMAN), list(GERMAN.values()))
    assert encoders.MULTILINGUAL in caplog.text
    assert Model(path).encoder == encoders.MULTILINGUAL
    answers = Model(path).predict(["Meine Karte ist weg", "荷物がまだ届きません"])
    assert [answer.best for answer in answers] == ["karte", "lieferung"]


@pytest.mark.parametrize("call", ["learn", "evaluate"])
def test_german_reaching_an_english_model_gets_the_rebuild_command(model, path, caplog, call):
    getattr(model, call)(list(GERMAN), list(GERMAN.values()))
    assert f"rebuild(encoder={encoders.MULTILINGUAL!r})" in caplog.text
