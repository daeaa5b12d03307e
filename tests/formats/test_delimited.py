import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind.errors import InputError
from newkind.formats import read

PAIRS = [
    ("where is my card", "card"),
    ("café près de chez moi, s'il vous plaît", "NA"),
    ('the 27" screen is broken', "007"),
    ("my card has not come", "card"),
    ("two\nlines; and more", "NA"),
]
HEADER = ("text", "label")


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def pairs(path, **options):
    examples = read(path, **options)
    return list(zip(examples.items, examples.labels, strict=True))


LAYOUTS = {
    "clean": [HEADER, *PAIRS],
    "title": [("Tickets",), (), HEADER, *PAIRS],
    "export details": [("Exported", "2024-01-02"), ("By", "Ann"), HEADER, *PAIRS],
    "two header rows": [("Input", "Output"), HEADER, *PAIRS],
    "no header": PAIRS,
    "label first": [row[::-1] for row in [HEADER, *PAIRS]],
    "label first and no header": [row[::-1] for row in PAIRS],
    "ids and no header": [(number, *row) for number, row in enumerate(PAIRS)],
    "other names": [("Customer Message ", "INTENT_NAME"), *PAIRS],
    "one unusual name": [("text", "team"), *PAIRS],
    "index column": [("", *HEADER), *((number, *row) for number, row in enumerate(PAIRS))],
    "empty rows": [(), HEADER, *PAIRS[:2], (), ("", ""), ("  ",), *PAIRS[2:], ("", "")],
    "trailing separator": [(*row, "") for row in [HEADER, *PAIRS]],
    "joined files": [HEADER, *PAIRS[:2], HEADER, *PAIRS[2:]],
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_as_the_clean_file(save, layout, separator):
    assert pairs(save("a.csv", table(LAYOUTS[layout], delimiter=separator))) == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac-roman"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_encodings_and_line_ends(save, encoding, end):
    content = table([HEADER, *PAIRS], lineterminator=end, quoting=csv.QUOTE_ALL)
    assert pairs(save("A.CSV", content, encoding)) == PAIRS


def test_a_guessed_encoding_is_told(save):
    path = save("a.csv", "text,label\nカードはどこですか,カード\n返金してください,返金\n", "cp932")
    assert read(path).labels == ["カード", "返金"]
    assert "CP932" in read(path).notes[0]


def test_the_first_accent_may_come_late(save):
    content = "text,label\n" + f"{'a' * 999},x\n" * 1100 + "café,y\n"
    assert read(save("a.csv", content)).items[-1] == "café"
    with pytest.raises(InputError, match="line 1102: is not utf-8"):
        read(save("a.csv", content, "cp1252"))


def test_spaces_after_the_separator(save):
    assert pairs(save("a.csv", 'label, text\nx, "one, two"\n')) == [("one, two", "x")]


def test_stray_quotes_in_a_tsv_join_no_rows(save):
    texts = ['"open', "plain", 'close"', '"hello" she said', 'a "b" c', '"never closed', "last"]
    content = "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts)
    assert read(save("a.tsv", content)).items == texts


def test_skipped_rows_and_the_choice_are_told(save):
    assert read(save("a.csv", "Tickets\nid,Body,Topic\n1,hi,x\n,,\n")).notes == [
        "Skipped 1 row above the header on line 2.",
        "Skipped 1 empty row.",
        "Texts are in 'Body' and labels in 'Topic'.",
    ]


def test_rows_come_through_as_written(save):
    path = save("a.csv", "text,label\nhi,A\nhi,A\nhi, a\nbye,\nshort\n,A\nwhat,OOS \nx,None\n")
    assert read(path, none="oos").labels == ["A", "A", " a", "", "", "A", None, "None"]


def test_a_none_label_that_no_row_has_is_told(save):
    assert "No row has the label 'oss'." in read(save("a.csv", table(PAIRS)), none="oss").notes


@pytest.mark.parametrize("label", ["question", "card_type", "no"])
def test_a_label_that_is_a_usual_name_makes_no_header(save, label):
    rows = [("hi", label), ("what is this", "other"), ("message", label), ("and this", "other")]
    assert pairs(save("a.csv", table(rows)), text="1", label="2") == rows


@pytest.mark.parametrize("text", ["will it rain today", "今日は雨が降るかどうか知っていますか"])
def test_a_first_label_that_ends_in_a_usual_name_makes_no_header(save, text):
    rows = [(text, "weather_query"), *((f"{text} {n}", "alarm_set") for n in range(5))]
    assert pairs(save("a.csv", table(rows))) == rows


def test_an_unusual_header_needs_the_flags(save):
    path = save("a.csv", "Alle Anfragen im März\n\nAnfrage;Thema\nwo ist sie;karte\n")
    with pytest.raises(InputError, match=r"'Anfrage', 'Thema'.*text= and label="):
        read(path)
    assert pairs(path, text="anfrage", label="THEMA") == [("wo ist sie", "karte")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("body,message,label\na,b,c\n", {}, "'body', 'message', 'label'. Pass text="),
        ("text,text,label\na,b,c\n", {}, r"'text', 'text \(2\)', 'label'. Pass text="),
        ("text,topic,category\na,b,c\n", {}, "Pass label="),
        ("id,text\n1,a\n2,b\n", {}, "Pass label="),
        ("text,label\na,b\nc,d\n", {"label": "b"}, "no column 'b'. Its columns are 'text', 'la"),
        ("text,label\na,b\n", {"label": "text"}, "text="),
        ("text\none, two\n", {}, "no labels"),
        ('text,label\n"a\nb",c\none, two,d\n', {}, "line 4: has 3 cells"),
        ('text,label\na,b\n"open,c\nd,e\n', {}, "line 3: has a quote"),
        ("text,label\n", {}, "has no rows"),
        ("", {}, "has no rows"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff", {}, "is not utf-8 text"),
    ],
)
def test_mistakes_get_one_line_with_the_cause(save, content, options, message):
    with pytest.raises(InputError, match=message) as caught:
        read(save("a.csv", content), **options)
    assert "a.csv" in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx", "parquet", "yml", "txt"])
def test_a_missing_file(tmp_path, suffix):
    with pytest.raises(InputError, match="cannot be read: No such file"):
        read(tmp_path / f"a.{suffix}")


def test_the_longest_text_is_read_and_an_endless_line_is_not(save):
    text = "word " * (1 << 18)
    assert read(save("a.csv", f'text,label\n"{text}",x\n')).items == [text]
    with pytest.raises(InputError, match="line 2: has over 16,777,216 characters"):
        read(save("a.csv", f"text,label\n{text * 13},x\n"))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('ab ,;\t"\n\r#{[=', max_size=40), st.sampled_from(["", "text,label\n", "text\t"]))
def test_any_text_gives_examples_or_a_message(tmp_path_factory, content, start):
    for suffix in ("csv", "txt", "json", "yml"):
        path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
        path.write_bytes(f"{start}{content}".encode())
        try:
            outcome = all(isinstance(text, str) for text, _ in pairs(path))
        except InputError as error:
            outcome = str(error).startswith(str(path))
        assert outcome
