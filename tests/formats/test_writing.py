from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind.errors import InputError
from newkind.formats import open_table, read, write_examples, write_table

TABLES = ["csv", "tsv", "xlsx", "jsonl", "parquet"]
AWKWARD = [
    *("=1+1", "'=1+1", "''-x", "- dash", "-5", "+49 30", "@you", "\tindent", " outer ", "007"),
    *("[a](b)", '[a]{"entity": "b"}', "[sic]", "a: b # c", '"quoted"', 'a,b;c|d"', "one\r\ntwo"),
    *("a[0][1] (b)", "[a]{b}", "[a]  (b)", r"C:\users"),
    *("<r>a & b</r>", "_x0041_", "\x00\x1b\x85\u2028\ufeff", "😀 cafe\u0301", "null", "text"),
]
TEXTS = st.text(min_size=1).filter(str.strip) | st.sampled_from(AWKWARD)


def tally(items, labels):
    return Counter(zip(items, labels, strict=True))


def read_back(path, **options):
    examples = read(path, **options)
    return tally(examples.items, examples.labels)


@pytest.mark.parametrize("suffix", [*TABLES, "yml"])
def test_awkward_examples_come_back_exactly(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    items, labels = [*AWKWARD, "no class"], [*reversed(AWKWARD), None]
    assert write_examples(path, items, labels) == []
    assert read_back(path) == tally(items, labels)


@pytest.mark.parametrize("suffix", [*TABLES, "yml"])
@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(TEXTS, TEXTS | st.none()), min_size=1, max_size=5))
def test_any_examples_come_back_exactly(tmp_path_factory, suffix, pairs):
    path = tmp_path_factory.getbasetemp() / f"back.{suffix}"
    path.unlink(missing_ok=True)
    write_examples(path, *zip(*pairs, strict=True))
    assert read_back(path) == Counter(pairs)


@pytest.mark.parametrize(("suffix", "none"), [("jsonl", None), ("parquet", "-1")])
def test_integer_labels_stay_integers_in_typed_formats(tmp_path, suffix, none):
    path = tmp_path / f"a.{suffix}"
    assert write_examples(path, ["a", "b"], [0, None], none=none) == []
    assert read(path, none=none).labels == [0, None]


def test_integer_labels_that_become_text_are_told(tmp_path):
    [note] = write_examples(tmp_path / "a.csv", ["a"], [7])
    assert "gives them back as text" in note


def test_what_would_not_come_back_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"would change 'text'. Write a \.jsonl file"):
        write_examples(tmp_path / "a.csv", ["a", "text"], ["x", "label"])
    with pytest.raises(InputError, match=r"'oos' is a class. Pass none="):
        write_examples(tmp_path / "a.csv", ["a", "b"], ["OOS", None], none="oos")
    assert not list(tmp_path.iterdir())


def test_plain_examples_make_ordinary_rasa_data(tmp_path):
    write_examples(path := tmp_path / "a.yml", ["nope", "hi", "never"], ["no", "hi", "no"])
    assert path.read_text().splitlines()[1:6] == [
        "nlu:",
        '- intent: "no"',
        "  examples: |",
        "    - nope",
        "    - never",
    ]


def test_csv_on_standard_output_runs_no_formula(capfdbinary):
    with write_table("-", ["text", "number", "predicted"]) as writer:
        writer.write([{"text": "=A1", "number": "-1.5", "predicted": None}])
    assert capfdbinary.readouterr().out == b"text,number,predicted\r\n'=A1,-1.5,\r\n"


@pytest.mark.parametrize("suffix", TABLES)
def test_the_input_may_be_the_output(tmp_path, suffix):
    write_examples(path := tmp_path / f"a.{suffix}", ["=a", "b"], ["x", "y"])
    with open_table(path) as table, write_table(path, [*table.columns, "predicted"]) as writer:
        for [row], predicted in zip(table.batches(1), [None, "z"], strict=True):
            writer.write([row | {"predicted": predicted}])
    assert read_back(path, label="predicted") == tally(["=a", "b"], ["", "z"])


@pytest.mark.parametrize("suffix", TABLES)
def test_a_failure_leaves_the_old_file_and_nothing_else(save, suffix):
    def interrupted():
        with write_table(path, ["text"]) as writer:
            writer.write([{"text": "new"}])
            raise KeyboardInterrupt

    path = save(f"a.{suffix}", "old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_private_file_stays_private(save):
    (path := save("a.csv", "old")).chmod(0o600)
    mode = path.stat().st_mode
    write_examples(path, ["a"], ["x"])
    assert path.stat().st_mode == mode


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pdf", "a", r"Use one of \.csv, \.tsv"),
        ("a.yml", "a", "holds examples, not a table"),
        ("missing/a.csv", "a", "cannot be written: No such file"),
        *((f"a.{suffix}", "\ud83d", "surrogates") for suffix in ("csv", "xlsx", "parquet")),
    ],
    ids=ascii,
)
def test_mistakes_name_the_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message), write_table(tmp_path / name, ["text"]) as writer:
        writer.write([{"text": text}])


def test_a_column_with_one_value_is_not_taken_for_the_labels(save):
    path = save("in.csv", "text,status\n" + "".join(f"ticket {n},open\n" for n in range(30)))
    with pytest.raises(InputError, match="or use discover"):
        read(path)
