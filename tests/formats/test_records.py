"""Several columns as a record, and several labels in a row."""

import json

import pytest

from newkind import InputError, read
from newkind.formats import open_table, write_examples

TICKETS = (
    "id,Subject,Body,channel,team\n1,No parcel,It never came,mail,post\n2,Pay back,,phone,money\n"
)
FIELDS = ["subject", "body", "channel"]


def items_of(path, **options):
    with open_table(path, **options) as table:
        return [item for batch in table.item_batches() for item in batch.items], table.notes


def test_named_columns_make_a_record_and_one_a_text(save):
    path = save("t.csv", TICKETS)
    assert read(path, text=["subject", "4"], label="team").items == [
        {"Subject": "No parcel", "channel": "mail"},
        {"Subject": "Pay back", "channel": "phone"},
    ]
    assert read(path, text=["body"], label="team").items == ["It never came", ""]
    with pytest.raises(InputError, match="both name 'team'"):
        read(path, text=["body", "team"], label="team")


def test_a_subject_and_a_body_are_both_read(save):
    path = save("t.csv", TICKETS)
    examples = read(path, label="team")
    assert examples.items[0] == {"Subject": "No parcel", "Body": "It never came"}
    assert "the fields 'Subject', 'Body'" in examples.notes[0]
    with open_table(path) as table:
        assert next(table.batches(1))[0][table.text] == "It never came"


@pytest.mark.parametrize("column", ["subject", "title"])
def test_a_subject_that_is_a_label_is_not_read(save, column):
    rows = "".join(f"question number {n},{('maths', 'art')[n % 2]}\n" for n in range(6))
    assert items_of(save("t.csv", f"text,{column}\n{rows}"))[0][0] == "question number 0"


@pytest.mark.parametrize(
    ("content", "item", "note"),
    [
        (TICKETS, {"subject": "No parcel", "body": "It never came", "channel": "mail"}, "fields"),
        ("body,other\nhi there,x\n", {"body": "hi there"}, "blank: 'subject', 'channel'"),
        ("Title,Description\na b,c d\n", {"subject": "a b", "body": "c d"}, "(as 'subject')"),
        ("text,label\nhi there,x\n", "hi there", "not read: 'subject', 'body', 'channel'"),
        ("text,channel\nhi there,mail\n", {"body": "hi there", "channel": "mail"}, "(as 'body')"),
    ],
)
def test_a_file_is_read_by_a_models_fields(save, content, item, note):
    items, notes = items_of(save("t.csv", content), fields=FIELDS)
    assert items[0] == item
    assert note in " ".join(notes)


def test_fields_may_be_nested_lists_and_numbers(save):
    row = {"data": {"title": "No parcel", "body": "Not here"}, "tags": ["a", 2], "size": 7.0}
    path = save("t.jsonl", json.dumps(row))
    assert items_of(path)[0] == [{"data.title": "No parcel", "data.body": "Not here"}]
    fields = ["data.body", "tags", "size"]
    assert items_of(path, fields=fields)[0] == [
        dict(zip(fields, ["Not here", "a, 2", "7"], strict=True))
    ]
    with pytest.raises(InputError, match="an object in 'data'"):
        items_of(path, text=["data", "tags"])


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("tags", ['"[""a"", ""b""]"', '"[""a""]"', "[]", ""], {}),
        ("tags", ["\"['a', 'b']\"", "['a']", "[]", ""], {}),
        ("tags", ["a; b", "a", "__none__", ""], {"multi_label": True}),
        ("tags", ['"a,b,"', "a", "oos", ""], {"multi_label": True, "none": "oos"}),
        ("one,two", ["a,b", ",a", "__none__,", ","], {"label": ["one", "two"]}),
        ("a,b", ["1,1", "1,0", "0,0", ","], {}),
        ("a,b", ["TRUE,TRUE", "TRUE,", "FALSE,FALSE", ","], {"label": ["a", "b"]}),
    ],
)
def test_several_labels_a_row(save, header, cells, options):
    rows = "".join(f"the text {n},{cell}\n" for n, cell in enumerate(cells))
    assert read(save("t.csv", f"text,{header}\n{rows}"), **options).labels == [
        ["a", "b"],
        ["a"],
        None,
        "",
    ]


def test_a_separator_counts_only_where_it_is_meant_or_shown(save):
    named = save("n.csv", 'text,label\none,"Returns, refunds"\ntwo,Returns\n')
    assert read(named).labels == ["Returns, refunds", "Returns"]
    shown = save("s.csv", "text,label\none,a|b\ntwo,a\nthree,b\nfour,b|c\n")
    assert read(shown).labels == [["a", "b"], ["a"], ["b"], ["b", "c"]]
    assert read(shown, multi_label=False).labels == ["a|b", "a", "b", "b|c"]
    mixed = save("m.csv", 'text,label\none,"Returns, refunds; C#"\n')
    assert read(mixed, multi_label=True).labels == [["Returns, refunds", "C#"]]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
def test_records_and_their_labels_read_back(tmp_path, suffix):
    items = [
        {"subject": "=No parcel", "body": "It never\ncame", "channel": "mail"},
        {"subject": "Pay back", "body": "", "channel": "phone"},
        "a plain text",
    ]
    labels = [["post", "a, b; c"], ["money"], None]
    [note] = write_examples(path := tmp_path / f"out{suffix}", items, labels)
    assert "text=['subject', 'body', 'channel', 'text']" in note
    for options in ({"fields": FIELDS, "multi_label": True}, {"text": [*FIELDS, "text"]}):
        back = read(path, **options)
        assert [item.get("text") or "" for item in back.items[:2]] == ["", ""]
        assert [{name: item[name] for name in FIELDS} for item in back.items[:2]] == items[:2]
        assert (back.items[2], back.labels) == (items[2], labels)


def test_rasa_holds_a_record_as_a_text_and_refuses_several_labels(tmp_path):
    write_examples(path := tmp_path / "nlu.yml", [{"subject": "Hi", "body": "there"}], ["greet"])
    assert read(path).items == ["Hi | there"]
    with pytest.raises(InputError, match=r"one intent.*\.jsonl"):
        write_examples(path, ["Hi"], [["greet", "ask"]])
