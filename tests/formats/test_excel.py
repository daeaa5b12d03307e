import zipfile
from datetime import UTC, date, datetime

import pytest
from xlsxwriter import Workbook

from newkind.errors import InputError
from newkind.formats import excel, open_table, read, write_table


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.xlsx"


def fill(sheet, rows, *, top=0, left=0):
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)
    return sheet


def test_cells_are_read_as_shown(path):
    with Workbook(path) as book:
        rows = [["Tickets"], [], ["Text", "Label"], [1234, 7], ["b", "007"], ["c", 1.5], ["d"]]
        fill(book.add_worksheet(), rows, top=2, left=1).write_formula(8, 2, "=NA()", None, "#N/A")
    examples = read(path)
    assert examples.items == ["1234", "b", "c", "d"]
    assert examples.labels == ["7", "007", "1.5", "#N/A"]
    assert examples.notes[0] == "Skipped 1 row above the header on line 5."


def test_a_merged_label_belongs_to_each_of_its_rows(path):
    with Workbook(path) as book:
        rows = [["label", "text"], [None, "a"], [None, "b"], [None, "c"]]
        fill(book.add_worksheet(), rows, top=1, left=1).merge_range("B3:B4", "x")
    assert read(path).labels == ["x", "x", ""]


def test_the_first_visible_sheet_is_read_unless_another_is_named(path):
    with Workbook(path) as book:
        hidden = fill(book.add_worksheet("Lists"), [["text", "label"], ["hidden", "x"]])
        fill(book.add_worksheet("Read me"), [["About this file"]]).activate()
        fill(book.add_worksheet("Data"), [["text", "label"], ["hi", "x"]])
        hidden.hide()
    assert read(path, sheet="data").items == ["hi"]
    with pytest.raises(InputError, match="'Read me' of 'Lists', 'Read me', 'Data'; sheet="):
        read(path)
    with pytest.raises(InputError, match="Pass sheet= with one of 'Lists'"):
        read(path, sheet="Other")


def test_a_far_off_cell_is_refused_before_memory_runs_out(path):
    with Workbook(path) as book:
        fill(book.add_worksheet(), [["text", "label"]]).write("XFD1048576", "x")
    with pytest.raises(InputError, match="Cell limit"):
        read(path)


def test_a_zip_bomb_is_refused(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.filelist[0].file_size = excel.MAX_UNPACKED + 1
    with pytest.raises(InputError, match="unpacks to over"):
        read(path)


def test_a_damaged_workbook_is_refused(save):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(save("a.xlsx", b"PK\x03\x04 cut short"))


def test_written_cells_keep_their_meaning(path):
    row = {
        "text": "=1+1",
        "count": 7,
        "flag": True,
        "day": date(2024, 1, 2),
        "time": datetime(2024, 1, 2, 3, 4, 5),
        "empty": None,
        "id": 12345678901234567,
        "zoned": datetime(2024, 1, 2, tzinfo=UTC),
    }
    with write_table(path, list(row)) as writer:
        writer.write([row])
    with open_table(path) as table:
        [[back]] = table.batches(9)
    assert back == row | {"id": "12345678901234567", "zoned": "2024-01-02 00:00:00+00:00"}
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"text": "a" * 32_768}], "32,767 characters, and one in row 1 has 32,768"),
        ([{"text": "a"}] * excel.MAX_ROWS, "1,048,575 rows"),
    ],
    ids=["cell", "rows"],
)
def test_what_excel_cannot_hold_is_refused(path, rows, message):
    with pytest.raises(InputError, match=message), write_table(path, ["text"]) as writer:
        writer.write(rows)
    assert not path.exists()
