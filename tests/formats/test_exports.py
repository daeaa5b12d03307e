"""Other tools' exports."""

import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newkind import InputError
from newkind.formats import column_names, open_table, read, write_examples


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def pairs(file, **options):
    examples = read(file, **options)
    return list(zip(examples.items, examples.labels, strict=True))


def verdicts(*rows):
    return lines(
        *(dict(zip(("text", "label", "answer"), row.split(), strict=True)) for row in rows)
    )


def task(text, *choices):
    results = [{"result": [{"value": {"choices": list(choices)}}]}] if choices else []
    return {"id": 1, "data": {"review": text}, "annotations": results}


CHOICE = {"options": [{"id": "x"}], "answer": "accept"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (verdicts("a x accept", "b X reject", "c x ignore"), [("a", "x"), ("b", None), ("c", "")]),
        (
            verdicts("a x reject", "a y accept", "b x reject", "c x reject", "c y reject"),
            [("a", ""), ("a", "y"), ("b", ""), ("c", None), ("c", None)],
        ),
        (verdicts("a x reject", "b y thanks"), [("a", "x"), ("b", "y")]),
        (
            lines(CHOICE | {"text": "a", "accept": ["x"]}, CHOICE | {"text": "b", "accept": []}),
            [("a", "x"), ("b", None)],
        ),
        (
            lines({"text": "a", "cats": {"x": 1.0, "y": 0.0}}, {"text": "b", "cats": {"x": 0}}),
            [("a", "x"), ("b", None)],
        ),
        (
            lines({"text": "a", "label": [0, 1, 1]}, {"text": "b", "label": [0, 0, 0]}),
            [("a", [1, 2]), ("b", None)],
        ),
        (
            lines({"text": "a", "label": [0, 1]}, {"text": "b", "label": [1]}),
            [("a", [0, 1]), ("b", [1])],
        ),
        (json.dumps([task("a", "x", "y"), task("b")]), [("a", ["x", "y"]), ("b", "")]),
        (
            json.dumps({"rasa_nlu_data": {"common_examples": [{"text": "a", "intent": "x"}]}}),
            [("a", "x")],
        ),
    ],
)
def test_labelling_tools_json(save, content, expected):
    assert pairs(save("a.json", content)) == expected


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("id,text,label,Comments\n1,a,x#y,\n2,b,C#,\n", {}, [("a", ["x", "y"]), ("b", ["C#"])]),
        ("text,label\na,x#y\nb,x\n", {}, [("a", "x#y"), ("b", "x")]),
        ('text,topic\na,"{""choices"": [""x"", ""y""]}"\n', {}, [("a", ["x", "y"])]),
        (
            "SUMMARY,Issue key,Labels,Labels,Description\na,S-1,x,y,\nb,S-2,,,more\n",
            {"label": "Labels"},
            [
                ({"SUMMARY": "a", "Description": ""}, ["x", "y"]),
                ({"SUMMARY": "b", "Description": "more"}, ""),
            ],
        ),
        ("label;text\nx;'a; b''s \"c\"'\ny;d\n", {}, [('a; b\'s "c"', "x"), ("d", "y")]),
        ("label;text\nx;'tis so\ny;'d'\n", {}, [("'tis so", "x"), ("'d'", "y")]),
    ],
)
def test_labelling_tools_csv(save, content, options, expected):
    assert pairs(save("a.csv", content), **options) == expected


def test_a_path_names_a_nested_value(save):
    row = {"ticket": {"no": 7, "turns": [{"says": "a"}, {"says": "b"}]}, "tags": [{"name": "x"}]}
    file = save("a.jsonl", lines(row))
    examples = read(file, text="ticket.turns.1.says", label="tags[].name", id="ticket.no")
    assert (examples.items, examples.labels, examples.ids) == (["b"], ["x"], [7])
    with pytest.raises(InputError, match=r"no column 'ticket\.typo'"):
        read(file, text="ticket.typo")
    with open_table(save("b.json", json.dumps([task("a")]))) as table:
        assert next(table.item_batches()).items == ["a"]


def test_class_numbers_get_their_names_but_only_as_labels(tmp_path):
    features = {"text": {"_type": "Value"}, "label": {"_type": "ClassLabel", "names": ["x", "y"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    file = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["a", "b"], "label": [1, -1]}, metadata=metadata), file)
    assert pairs(file) == [("a", "y"), ("b", "")]
    with open_table(file) as table:
        assert [row["label"] for row in next(table.batches(9))] == [1, -1]


def test_a_rasa_projects_tests_are_held_out_and_its_fallback_is_no_class(save, tmp_path):
    save("data/nlu.yml", "nlu:\n- intent: nlu_fallback\n  examples: |\n    - a\n")
    save("tests/nlu.yml", "nlu:\n- intent: x\n  examples: |\n    - b\n")
    assert pairs(tmp_path) == [("a", None)]


def test_a_dialogflow_agent(save, tmp_path):
    for file, intent in {
        "x_y": {"name": "x/y"},
        "z": {"name": "z", "fallbackIntent": True},
    }.items():
        save(f"intents/{file}.json", json.dumps(intent))
        save(f"intents/{file}_usersays_en.json", '[{"data": [{"text": "to "}, {"text": "Rome"}]}]')
    assert pairs(tmp_path) == [("to Rome", "x/y"), ("to Rome", None)]


def test_a_name_that_rasa_rejects_is_not_exported(tmp_path):
    with pytest.raises(InputError, match=r"one slash .* 'a/b/c'"):
        write_examples(tmp_path / "nlu.yml", ["x", "y"], ["a/b", "a/b/c"])


def test_a_zips_names_may_be_utf8_without_saying_so(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "a.zip", "w") as archive:
        archive.writestr("V__gel/a.png", b"")
        archive.writestr("Käse/a.png", b"")
    file.write_bytes(file.read_bytes().replace(b"V__gel", "Vögel".encode()))
    assert read(file).labels == ["Käse", "Vögel"]


def test_one_stray_byte_garbles_no_other_row(save):
    content = ("text,label\n" + "déjà payée,x\n" * 9).encode() + b"caf\xe9,y\n"
    with pytest.raises(InputError, match="line 11: is not utf-8"):
        read(save("a.csv", content))


def test_a_header_that_reads_like_a_row_is_asked_about(save):
    rows = "".join(f"where is parcel {n};{'xy'[n % 2]}\n" for n in range(6))
    file = save("a.csv", f"What they wrote to us;Reason\n{rows}")
    with pytest.raises(InputError, match="cannot tell whether the first row"):
        read(file)
    text, label = column_names(file)
    assert read(file, text=text, label=label).labels == list("xyxyxy")
