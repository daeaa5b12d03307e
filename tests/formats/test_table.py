import subprocess
import sys

import pytest

from newkind.errors import InputError
from newkind.formats import open_table, read


def rows(source, **options):
    with open_table(source, **options) as table:
        return [row for batch in table.batches(2) for row in batch]


def texts(source, **options):
    with open_table(source, **options) as table:
        return [row[table.text] for batch in table.batches(2) for row in batch]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "one, two\n\n7\n"),
        ("a.csv", "text\none, two\n\n7\n"),
        ("a.csv", '"one, two"\n""\n7\n'),
        ("a.csv", 'id,text\n1,"one, two"\n2,\n\n3,7\n'),
        ("a.txt", "id\tticket_text\n1\tone, two\n2\t\n3\t7\n"),
        ("a.jsonl", '{"text": "one, two"}\n{"text": null}\n{"text": 7}\n'),
        ("a.json", '["one, two", "", "7"]'),
    ],
)
def test_one_row_for_each_row_and_a_blank_text_stays(save, name, content):
    assert texts(save(name, content)) == ["one, two", "", "7"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Hi, new message", "yes, please", "no, thanks"],
        ["question", "# not a comment", '"quoted', "[urgent] help", "a\u2028b\x0cc"],
        ["{name} is wrong"],
        [],
    ],
)
def test_piped_lines_stay_lines(pipe, lines):
    pipe("".join(f"{line}\r\n" for line in lines))
    assert texts("-") == lines


@pytest.mark.parametrize(
    "content",
    [
        "text,label\n#1 fan,x\n",
        '{"text": "#1 fan", "label": "x"}\n',
        '[\n  {\n    "text": "#1 fan", "label": "x"}]',
        "# each line has __label__name, then a text\n\n__label__x #1 fan\n",
        "#1 fan __label__x\n",
    ],
)
def test_standard_input_is_told_by_its_content(pipe, content):
    pipe(content)
    examples = read("-")
    assert (examples.items, examples.labels) == (["#1 fan"], ["x"])


def test_a_fasttext_line_may_have_two_labels(save):
    path = save("a.train", "__label__a __label__b hello\nno label\n")
    assert read(path).labels == [["a", "b"], ""]
    assert texts(path) == ["hello", "no label"]


@pytest.mark.parametrize(
    ("start", "line"), [("", "%s\n"), ("id,text\n", "1,%s\n"), ("", '{"text": "%s"}\n')]
)
def test_the_first_batch_comes_before_the_input_ends(pipe, start, line):
    stream = pipe(start + line % ("word " * 20) * 40_000)
    with open_table("-") as table:
        assert len(next(table.batches(100))) == 100
        assert stream.tell() < len(stream.getvalue()) / 2


def test_a_late_key_is_a_column_of_a_file_and_a_note_on_a_pipe(save, pipe):
    content = '{"text": "a"}\n' * 1500 + '{"text": "b", "id": 1}\n'
    assert rows(save("a.jsonl", content))[0] == {"text": "a", "id": None}
    pipe(content)
    with open_table("-") as table:
        [batch] = table.batches(2000)
    assert batch[-1] == {"text": "b", "id": 1}
    assert "'id'" in table.notes[-1]


def test_columns_are_unique_and_found_as_typed(save):
    file = save("a.csv", "Ticket ID,text,note,note,\n1,a,b,c,d\n")
    with open_table(file, id="ticket id", time="3") as table:
        assert table.columns == ["Ticket ID", "text", "note", "note (2)", "column 5"]
        [batch] = table.item_batches()
    assert (batch.items, batch.ids, batch.times) == (["a"], ["1"], ["b"])
    with pytest.raises(InputError, match=r"no column 'time'. Its columns are 'Ticket ID', "):
        read(file, time="time")


def test_importing_loads_no_heavy_library():
    code = "import sys, newkind.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"chardet", "pyarrow", "python_calamine", "xlsxwriter", "yaml"} & set(loaded)
