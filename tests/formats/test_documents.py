import json
from pathlib import Path

import pytest

from newkind.errors import InputError
from newkind.formats import read

REAL = Path(__file__).parents[3] / "shared" / "data" / "files"
RECORDS = [{"text": "where is it", "label": "card"}, {"text": "pay me back", "label": "refund"}]
LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)


@pytest.mark.skipif(not REAL.is_dir(), reason="the public data is not beside the repository")
@pytest.mark.parametrize(
    ("name", "rows", "labels", "has_none"),
    [
        ("rasa3_financial_nlu.yml", 578, 17, False),
        ("bitext_utterance_intent.csv", 810, 27, False),
        ("watson_workspace.json", 1385, 99, False),
        ("luis_app.json", 150, 13, True),
    ],
)
def test_real_files(name, rows, labels, has_none):
    examples = read(REAL / name)
    assert (len(examples.items), len(set(examples.labels))) == (rows, labels)
    assert (None in examples.labels) == has_none
    assert not any("](" in text or "]{" in text for text in examples.items)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}, indent=2),
        json.dumps({"card": ["where is it"], "refund": ["pay me back"]}, indent=2),
        json.dumps(
            {"query": ["where is it", "pay me back"], "intent": ["card", "refund"]}, indent=1
        ),
        json.dumps(
            {k: {str(i): r[k] for i, r in enumerate(RECORDS)} for k in RECORDS[0]}, indent=1
        ),
        json.dumps([["text", "label"], *(list(record.values()) for record in RECORDS)]),
    ],
)
def test_json_layouts(save, name, content):
    examples = read(save(name, content))
    assert examples.items == ["where is it", "pay me back"]
    assert examples.labels == ["card", "refund"]


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        ([3, 0, None, -1], [3, 0, "", None]),
        ([3.0, float("nan")], [3, ""]),
        ([3, "007"], ["3", "007"]),
        (["3", "4"], ["3", "4"]),
        ([1.5, 2], ["1.5", "2"]),
        ([True, False], ["true", "false"]),
        ([["a", "b"], [], ["c"]], [["a", "b"], None, ["c"]]),
        ([["a"], [], "c"], ["a", "", "c"]),
    ],
)
def test_labels_are_integers_only_when_all_are(save, written, labels):
    path = save("a.json", json.dumps([{"text": "hi", "label": label} for label in written]))
    found = read(path, none="-1").labels
    assert [(type(label), label) for label in found] == [(type(label), label) for label in labels]


def test_watson_counterexamples_have_no_class(save):
    workspace = {
        "intents": [{"intent": "None", "examples": [{"text": "hi"}]}],
        "counterexamples": [{"text": "blah"}],
    }
    examples = read(save("a.json", json.dumps(workspace)))
    assert (examples.items, examples.labels) == (["hi", "blah"], ["None", None])


RASA = """\
version: "3.1"
nlu:
- intent: no
  examples: |
    - to [Paris](city) or [NYC](city:New York)

    - to [Paris]{"entity": "city"} or [Rome][{"entity": "city"}, {"entity": "place"}]
    - -5 degrees [sic] (really) # cold
- synonym: credit
  examples: |
    - credit card
- regex: zip
  examples: |
    - \\d{5}
- intent: 007
  examples:
  - text: |
      who is [Bond](name)
    metadata: {sentiment: neutral}
- intent: faq/ask_name
  examples:
  - your name
"""


def test_rasa(save):
    examples = read(save("nlu.yml", RASA))
    assert list(zip(examples.items, examples.labels, strict=True)) == [
        ("to Paris or NYC", "no"),
        ("to Paris or Rome", "no"),
        ("-5 degrees [sic] (really) # cold", "no"),
        ("who is Bond", "007"),
        ("your name", "faq/ask_name"),
    ]


def test_yaml_documents_and_aliases(save):
    content = "- {text: a, label: &x no}\n- {text: b, label: *x}\n---\n- {text: c, label: 1}\n"
    assert read(save("a.yaml", content)).labels == ["no", "no", "1"]


BOMB = "a0: &a0 [lol]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9} x]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + '{"text": "cut', "line 3: is not valid JSON"),
        ("a.jsonl", LINES + "7\n", "line 3: has '7' where an object"),
        ("a.jsonl", '{"text": "a", "label": {"id": 1}}', "row 1 has an object in 'label'"),
        ("a.jsonl", '{"text": ["a"], "label": "x"}', "row 1 has a list or an object in 'text'"),
        ("a.json", '[\n{"text": "a"},\n]', "line 3: is not valid JSON"),
        ("a.json", '{"a": ["one"], "a": ["two"]}', "has the key 'a' twice"),
        ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), "'train', 'test'"),
        ("a.json", '{"intents": [{"intent": "a"}]}', "Watson data .an entry has no 'examples'"),
        ("a.json", "[" * 101 + "]" * 101, "nested more than 100"),
        ("a.json", "[" * 100_000, "nested more than 100"),
        ("a.yml", "[" * 101 + "]" * 101, "nested more than 100"),
        ("a.yml", "[" * 100_000, "nest"),
        ("a.yml", BOMB, "aliases that repeat over"),
        ("a.yml", "nlu: &a [*a]", "not valid YAML"),
        ("a.yml", "nlu:\n- intent: a\n\texamples: x", "line 3: is not valid YAML"),
        ("a.yml", "nlu:\n- intent: a\n  intent: b\n", "line 2: has the key 'intent' twice"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    hi\n", "'hi' of 'a' does not start"),
        ("a.yml", "nlu:\n- intnet: a\n  examples: |\n    - hi\n", "an entry has no 'intent'"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_name_the_cause(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_ids_and_times_come_once_a_row(save):
    rows = '{"text": "a", "label": ["x", "y"], "No": 7, "at": "2024"}\n{"text": "b", "label": "x"}'
    path = save("a.jsonl", rows)
    examples = read(path, id="no", time="at")
    assert (examples.ids, examples.times) == ([7, None], ["2024", None])
    assert read(path, time="at").ids is None
