import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind.errors import InputError
from newkind.formats import read, write_examples

SHARED = Path(__file__).parents[3] / "shared"

FILES = {
    "domain.yml": "intents: [greet, pay, faq]\n",
    "tests/test_nlu.yml": "nlu:\n- intent: greet\n  examples: |\n    - held out\n",
    "data/nlu.yml": """\
version: "3.1"
nlu:
# Small talk
- intent: greet
  examples: |  # keep these short
    - hello
    # from the logs
    - hi [Jo](name)

- intent: nlu_fallback
  examples: |
    - blah
- synonym: card
  examples: |
    - visa
rules:
- {rule: greet, steps: [{intent: greet}]}
""",
    "data/more/pay.yaml": """\
nlu:
  - intent: pay  # money
    metadata: {owner: bank}
    examples:
    - text: |
        pay [Al]{"entity": "name"}
      metadata: {weight: 2}
    # a short one
    - text: pay now
  - intent: faq/hours
    examples: |
        - when are you open
responses:
  utter_faq/hours: [{text: Nine to five.}]
""",
}
HELD = {"hello": "greet", "hi Jo": "greet", "blah": None, "pay Al": "pay", "pay now": "pay"}
HELD["when are you open"] = "faq/hours"


def make(bot, line_end="\n", start=""):
    for name, text in FILES.items():
        (bot / name).parent.mkdir(parents=True, exist_ok=True)
        (bot / name).write_text(start + text, "utf-8", newline=line_end)
    return bot


@pytest.fixture
def bot(tmp_path):
    return make(tmp_path / "bot")


def export(target, examples):
    return write_examples(target, list(examples), list(examples.values()))


def contents(bot):
    files = filter(Path.is_file, bot.rglob("*"))
    return {file.relative_to(bot).as_posix(): file.read_bytes().decode() for file in files}


def edited(name, *changes):
    text = FILES[name]
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return {name: text}


@pytest.mark.parametrize("target", ["", "data", "data/nlu.yml", "data/more/pay.yaml", "data/a.yml"])
def test_what_a_bot_has_already_changes_nothing(bot, target):
    assert export(bot / target, HELD) == ["No file needed a change."]
    assert contents(bot) == FILES


@pytest.mark.parametrize(("line_end", "start"), [("\n", ""), ("\r\n", "\ufeff")])
def test_examples_join_their_intent_and_new_intents_the_named_file(tmp_path, line_end, start):
    bot = make(tmp_path, line_end, start)
    new = {"hey": "greet", "opening times": "faq/hours", "pay up": "pay", "nope": "no", "zz": None}
    notes = export(bot / "data/nlu.yml", HELD | new)
    assert notes == ["Changed the intents in 'nlu.yml', 'pay.yaml'."]
    expected = FILES | edited(
        "data/nlu.yml",
        ("(name)\n", "(name)\n    - hey\n"),
        ("blah\n", 'blah\n    - zz\n- intent: "no"\n  examples: |\n    - nope\n'),
    )
    expected |= edited(
        "data/more/pay.yaml",
        ("pay now\n", 'pay now\n    - text: "pay up"\n'),
        ("open\n", "open\n        - opening times\n"),
    )
    assert contents(bot) == {k: start + v.replace("\n", line_end) for k, v in expected.items()}


def test_a_renamed_intent_stays_where_it_is(bot):
    export(bot, HELD | {"pay Al": "send", "pay now": "send"})
    assert contents(bot) == FILES | edited("data/more/pay.yaml", ("intent: pay", 'intent: "send"'))


def test_a_relabelled_example_takes_its_markup_and_metadata_along(bot):
    export(bot, HELD | {"hi Jo": "pay", "pay Al": "faq/hours"})
    pay, hours = yaml.safe_load(contents(bot)["data/more/pay.yaml"])["nlu"]
    assert pay["examples"] == [{"text": "pay now"}, {"text": "hi [Jo](name)"}]
    assert hours["examples"] == [
        {"text": "when are you open"},
        {"text": 'pay [Al]{"entity": "name"}\n', "metadata": {"weight": 2}},
    ]
    assert "Jo" not in contents(bot)["data/nlu.yml"]


def test_only_the_named_file_loses_what_the_model_lacks(bot):
    assert "Kept 5 examples" in export(bot, {"hello": "greet"})[1]
    assert contents(bot) == FILES
    _, removed, kept = export(bot / "data/more/pay.yaml", {"hello": "greet"})
    assert (removed[:9], kept[:6]) == ("Removed 3", "Kept 2")
    left = "nlu: []\n" + FILES["data/more/pay.yaml"][FILES["data/more/pay.yaml"].index("resp") :]
    assert contents(bot) == FILES | {"data/more/pay.yaml": left}


def test_files_that_are_no_bots_are_left_alone(tmp_path):
    (tmp_path / "data").mkdir()
    export(old := tmp_path / "data/monday.yml", HELD)
    before = old.read_text()
    export(new := tmp_path / "data/tuesday.yml", HELD)
    assert old.read_text() == before == new.read_text()
    assert 'intent: "nlu_fallback"' in before
    with pytest.raises(InputError, match="cannot write this format"):
        export(tmp_path, HELD | {"hello": "pay"})


def test_a_class_named_as_the_fallback_is_the_fallback(bot, tmp_path):
    export(bot, HELD | {"blah": "nlu_fallback"})
    assert contents(bot) == FILES
    export(tmp_path / "a.yml", {"blah": "nlu_fallback", "zz": None})
    assert read(tmp_path / "a.yml").labels == [None, None]


@pytest.mark.parametrize(
    ("name", "text", "label", "message"),
    [
        ("nlu.yml", None, "a/b/c", "one slash"),
        ("rules.yml", "rules: []\nstories: []\n", "a", "would lose its rules, stories"),
        ("nlu.yml", "nlu:\n- intent: a\n examples", "a", "not valid YAML"),
        ("nlu.yml", "nlu: [{intent: a, examples: '- b'}]", "a", "cannot be changed in place"),
        ("nlu.yml", "nlu:\n- intent: a\n  examples: &x |\n    - b\nc: *x", "a", "in place"),
    ],
)
def test_a_refusal_changes_no_file(bot, name, text, label, message):
    if text:
        (bot / "data" / name).write_text(text)
    before = contents(bot)
    with pytest.raises(InputError, match=message):
        export(bot / "data" / name, HELD | {"pay up": "pay", "new": label})
    assert contents(bot) == before


@pytest.mark.parametrize(
    "old", ["nlu:", "nlu: []", "nlu:\n- examples: '- a\n\n    - b'\n  intent: x"]
)
def test_other_ways_of_writing_a_file(save, old):
    export(path := save("nlu.yml", old), {"a": "x", "c": "x", "d": "y"})
    assert (read(path).items, read(path).labels) == (["a", "c", "d"], ["x", "x", "y"])


def test_a_users_words_are_no_markup_or_escape_to_rasa(tmp_path):
    export(
        path := tmp_path / "a.yml", dict.fromkeys(["[a]{b}", "[a](b)", r"C:\users", "\x1b"], "x")
    )
    texts = [line.partition("- text: ")[2] for line in path.read_text().splitlines()[4::2]]
    assert texts == ['"[a] {b}"', '"[a] (b)"', r'"C:\\users"', r'"\x1b"']


TEXTS = st.sampled_from([*HELD, "a: b # c", "[a](b)", "two\nlines", " outer", "- x", "\x85é😀"])
LABELS = st.sampled_from(["greet", "pay", "faq/hours", "faq/new", "no", None])


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(FILES)[2:]), st.dictionaries(TEXTS, LABELS)), max_size=3
    )
)
def test_any_exports_give_each_intent_and_example_one_place(tmp_path_factory, exports):
    bot = make(tmp_path_factory.mktemp("bot"))
    for name, examples in exports:
        export(bot / name, examples | {"always": "greet"})
        back = read(bot)
        assert len(set(back.items)) == len(back.items)
        assert examples.items() <= set(zip(back.items, back.labels, strict=True))
    one, other = (yaml.safe_load(contents(bot)[name]) for name in list(FILES)[2:])
    intents = [entry.get("intent") for entry in one["nlu"] + other["nlu"]]
    assert len(set(intents)) == len(intents)
    assert {"synonym": "card", "examples": "- visa\n"} in one["nlu"]
    assert (len(one["rules"]), len(other["responses"])) == (1, 1)


@pytest.mark.parametrize("name", ["cases/rasa_project", "data/files/rasa3_financial_nlu.yml"])
def test_a_bot_that_is_learned_and_exported_is_as_it_was(tmp_path, run, path, name):
    if not (original := SHARED / name).exists():
        pytest.skip(f"needs {original}")
    copy = shutil.copytree if original.is_dir() else shutil.copyfile
    target = copy(original, tmp_path / original.name)
    run("learn", path, target)
    assert "No file needed a change" in run("export", path, target).err
