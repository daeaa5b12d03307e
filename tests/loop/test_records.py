"""A record is an item, through the whole loop."""

import csv
import pickle

import pandas as pd
import polars as pl
import pytest

from newkind import InputError, Model


def tickets(texts):
    return [{"Subject": text[:18], "body": text, "priority": len(text) % 3} for text in texts]


@pytest.fixture
def desk(path, sample):
    model = Model(path)
    model.learn(tickets(sample.items), sample.labels)
    return model


def accuracy(model, items, sample):
    pairs = zip(model.predict(items), sample.test, strict=True)
    marks = [p.best == sample.truth[t] for p, t in pairs if sample.truth[t] in model.classes]
    return sum(marks) / len(marks)


def test_records_and_texts_work_on_either_model(desk, sample):
    texts = Model()
    texts.learn(sample.items, sample.labels)
    for model in (desk, texts):
        for items in (sample.test, tickets(sample.test)):
            assert accuracy(model, items, sample) > 0.85
    assert (desk.kind, desk.fields, texts.fields) == ("text", ["Subject", "body", "priority"], [])


def test_a_record_comes_back_as_given_and_answers_alike_everywhere(desk, sample, path):
    assert [one.item for one in desk.examples()] == tickets(sample.items)
    items = tickets(sample.test)
    answers = desk.predict(items)
    assert Model(path).predict(items) == answers
    assert pickle.loads(pickle.dumps(desk.replica())).predict(items) == answers
    for frame in (pd.DataFrame(items), pl.DataFrame(items), pl.DataFrame(items).to_arrow()):
        assert desk.predict(frame) == answers
    assert [one.item for one in desk.examples(search=sample.items[0].upper())] == tickets(
        sample.items[:1]
    )


def test_order_case_spacing_and_blank_fields_make_no_other_record(desk, sample):
    [record] = tickets(sample.items[:1])
    again = {
        "extra": None,
        "PRIORITY": float(record["priority"]),
        "body ": record["body"] + "\n",
        "subject": record["Subject"],
        "note": " ",
    }
    assert desk.learn([again], sample.labels[:1]).number is None
    assert desk.predict([again]) == desk.predict([record])
    assert [one.best for one in desk.collect([{}, {"body": float("nan")}])] == [None, None]


def test_records_go_through_discovery_checks_and_erasing(desk, sample, path):
    secret = {"Subject": "Quixwort", "body": "please cancel my subscription\nQuixwort"}
    desk.collect([*tickets(sample.traffic), secret], ids=range(len(sample.traffic) + 1))
    desk.checks.add(tickets(sample.test), [sample.truth[text] for text in sample.test])
    first = desk.discover()[0]
    assert len({sample.truth.get(one["body"]) for one in first.items} - {None}) == 1
    assert first.as_json()["items"] == first.items
    desk.accept(first.id)
    assert desk.predict(first.items[:1])[0].label == first.name
    assert all(isinstance(one.item, dict) for one in desk.pool.questions(5))
    desk.relabel(tickets(sample.items[:1]), "other")
    desk.forget(ids=[len(sample.traffic)], erase=True)
    assert b"quixwort" not in path.read_bytes().lower()
    before = desk.predict(tickets(sample.test))
    desk.rebuild(desk.encoder)
    assert [p.best for p in desk.predict(tickets(sample.test))] == [p.best for p in before]


def test_explain_gives_each_fields_part(desk):
    why = desk.explain({"Subject": "Hello", "body": "I forgot my password", "priority": 1})
    strongest = max(why.fields, key=lambda field: field.weight)
    assert (strongest.name, max(strongest.words, key=lambda pair: pair[1])[0]) == (
        "body",
        "password",
    )
    assert why.read == {"body": "I forgot my password", "priority": "1", "subject": "Hello"}


def test_an_export_has_a_column_for_each_field(desk, sample, tmp_path):
    desk.learn([{"label": "urgent", "body": "help"}, "just a text"], ["refund", None])
    desk.export(tmp_path / "examples.csv")
    with (tmp_path / "examples.csv").open(encoding="utf-8-sig", newline="") as file:
        first, *_, odd, plain = csv.DictReader(file)
    assert (first["body"], first["label"]) == (sample.items[0], sample.labels[0])
    assert (odd["label (2)"], odd["label"], plain["text"]) == ("urgent", "refund", "just a text")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"a": {"b": 1}}, "the field 'a'.*dict is not a text"),
        ({"a": b"bytes"}, "the field 'a'"),
        ({"a": "x", "A": "y"}, "the same name"),
        (dict.fromkeys(range(65), "x"), "limit of 64"),
        ({"a": "x" * 2**20, "b": "y"}, "limit of 1,048,576"),
    ],
)
def test_a_bad_record_is_named(record, cause):
    with pytest.raises(InputError, match=f"item 1: .*{cause}"):
        Model().predict([record])


def test_explain_shows_a_category_that_decides(sample):
    model = Model()
    records = [{"body": text, "site": site} for text in sample.items for site in ("north", "south")]
    model.learn(records, [record["site"] for record in records])
    why = model.explain({"body": sample.test[0], "site": "south"})
    assert max(why.fields, key=lambda field: field.confidence).name == "site"
