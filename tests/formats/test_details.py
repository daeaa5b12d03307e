from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newkind import InputError, read
from newkind.items.checking import as_ids, as_times

DAY = datetime(2026, 1, 31, tzinfo=UTC).timestamp()
MORNING = DAY + 9.5 * 3600


def saved(folder, suffix, **columns):
    frame = pd.DataFrame({"text": "hello there", "label": "greet", **columns})
    file = folder / f"a.{suffix}"
    if suffix == "jsonl":
        frame.to_json(file, orient="records", lines=True)
    else:
        getattr(frame, "to_" + suffix.replace("xlsx", "excel"))(file, index=False)
    return file


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([7, 8], ["7", "8"]),
        ([7, None], ["7", None]),  # a column of floats
        (["007", "7"], ["007", "7"]),
        (["1.0", "1.10"], ["1.0", "1.10"]),
    ],
)
def test_an_id_is_the_same_from_any_format(tmp_path, suffix, cells, expected):
    ids = as_ids(read(saved(tmp_path, suffix, key=cells), id="key").ids, 2)
    assert [one if one is None else str(one) for one in ids] == expected


@pytest.mark.parametrize("cell", [Decimal("7.00"), Decimal(7), b"7"])
def test_a_database_export_gives_the_same_id(tmp_path, cell):
    [found] = as_ids(read(saved(tmp_path, "parquet", key=[cell]), id="key").ids, 1)
    assert str(found) == "7"


@pytest.mark.parametrize(
    ("suffix", "cell"), [("csv", "1.23457E+18"), ("xlsx", 2**60 + 1), ("parquet", 2.0**53)]
)
def test_a_rounded_id_is_refused(tmp_path, suffix, cell):
    with pytest.raises(InputError, match=r"row 1 has the id .* lost its last digits"):
        read(saved(tmp_path, suffix, key=[cell]), id="key")


@pytest.mark.parametrize("spelled", [str, float, Decimal, lambda number: number])
@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (20260131, DAY),
        (202601310930, MORNING),
        (20260131093000, MORNING),
        (46053, DAY),
        (46053.395833333336, MORNING),
        *((int(MORNING) * 1000**power, MORNING) for power in range(4)),
    ],
)
def test_a_number_is_the_time_that_it_looks_like(spelled, number, expected):
    assert as_times([spelled(number)], 1) == [expected]


@pytest.mark.parametrize(
    "value",
    [
        *("9999-12-31", "9999-12-31T23:59:59.999999", "0001-01-01T00:00+14:00", datetime.max),
        *(99991231, 20260231, 202602310930, 253402300799e9, 9999999999, 1e300, float("inf")),
        *(10**400, -1e11, "2026", True),
    ],
)
def test_what_is_no_usable_time_is_refused(value):
    with pytest.raises(InputError, match=r"time 1: .* is not"):
        as_times([value], 1)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize("number", [0, 2026, 260131, 99991231])
def test_no_number_in_a_file_lands_in_1970(tmp_path, suffix, number):
    cells = read(saved(tmp_path, suffix, sent=[20260131, number]), time="sent").times
    with pytest.raises(InputError, match=f"time 2: {number} is not a time"):
        as_times(cells, 2)


@pytest.mark.parametrize(
    "cell",
    [
        *("31/Jan/26 9:30 AM", "31.01.2026 09:30", "1/31/26 9:30", "2026/01/31 09:30:00 UTC"),
        *("Sat, 31 Jan 2026 10:30:00 +0100", "Sat Jan 31 2026 10:30:00 GMT+0100"),
        "January 31, 2026 at 9:30 am",
    ],
)
def test_times_as_help_desks_write_them(tmp_path, cell):
    assert as_times(read(saved(tmp_path, "csv", sent=[cell]), time="sent").times, 1) == [MORNING]


@pytest.mark.parametrize(
    ("cells", "day_first", "months"),
    [
        (["01/02/2026", "31/01/2026", "2026/03/04"], None, [2, 1, 3]),
        (["01/02/2026", "01/31/2026"], None, [1, 1]),
        (["02/02/2026"], None, [2]),
        (["1.2.26"], True, [2]),
        (["1.2.26"], False, [1]),
    ],
)
def test_the_day_is_where_the_file_or_the_user_says(tmp_path, cells, day_first, months):
    found = read(saved(tmp_path, "csv", sent=cells), time="sent", day_first=day_first).times
    assert [time.month for time in found] == months


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2026"], "row 1 .* first or second. Pass day_first=True or day_first=False"),
        (["31/01/2026", "01/31/2026"], "row 2 .* taken to come first"),
        *(([cell], "not a time") for cell in ("9:30", "Monday", "31 Jan", "31 Jan 2026 9:30 CST")),
    ],
)
def test_a_doubtful_time_is_not_guessed(tmp_path, cells, cause):
    with pytest.raises(InputError, match=cause):
        as_times(read(saved(tmp_path, "csv", sent=cells), time="sent").times, len(cells))


def test_the_command_asks_for_the_day_and_counts_blanks_apart(run, model, path, table):
    file = table("a.csv", ["text", "sent"], ["zebra quartz", "01/02/2026"], [" ", "01/02/2026"])
    arguments = "predict", path, "--input", file, "--collect", "--time", "sent"
    assert "--day-first or --no-day-first" in run(*arguments, status=1).err
    assert "Collected 1 row; 1 unknown; skipped 1 blank row." in run(*arguments, "--day-first").err
    assert [one.time.month for one in model.pool] == [2]


@given(st.datetimes(datetime(1700, 1, 1), datetime(2199, 12, 31), timezones=st.just(UTC)))
def test_a_checked_time_can_be_checked_again(moment):
    assert as_times(as_times([moment], 1), 1) == [moment.timestamp()]


def test_a_program_may_count_seconds_from_zero():
    assert as_times([0, 1000.5], 2) == [0, 1000.5]
