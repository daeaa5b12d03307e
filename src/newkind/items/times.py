"""What moment a caller's time stands for."""

import numbers
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from newkind.errors import InputError

YEARS = range(1700, 2200)
"""Any other is a slip or stands for "never", and a data frame's column could not hold it."""
FEWEST_SECONDS = 1e8  # in 1973
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = (29_221, 73_051)  # 1980 to 2099


class Seconds(float):
    """Since 1970, and checked already, so that it is not mistaken for another kind of number."""


def as_time(value: Any) -> Seconds:
    """A time without a zone is UTC."""
    if isinstance(value, Seconds):
        return value
    try:
        moment = _moment(value)
        if moment.year not in YEARS:
            raise OverflowError
        return Seconds((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    except OverflowError:
        cause = f"is not in the years {YEARS[0]} to {YEARS[-1]}"
    except ValueError:
        cause = "is not a time such as 2027-01-31T09:30"
    raise InputError(f"{str(value)[:40]} {cause}")


def from_number(number: float) -> datetime | None:
    """20270131, a spreadsheet's day, or seconds to nanoseconds since 1970, told apart by size."""
    digits = str(int(number)) if number % 1 == 0 else ""
    if len(digits) in (8, 12, 14) and int(digits[:4]) in YEARS:
        with suppress(ValueError):
            return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}Z")
        if len(digits) == 12:  # a faulty date, and not milliseconds in the 1970s
            return None
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    for unit in (1, 1e3, 1e6, 1e9):
        if FEWEST_SECONDS * unit <= number < 100 * FEWEST_SECONDS * unit:
            return _EPOCH + timedelta(seconds=number / unit)
    return None


def _moment(value: Any) -> datetime:
    if isinstance(value, datetime):
        return value
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if not is_number and not NUMBER.fullmatch(text):
        return datetime.fromisoformat(text)
    number = float(value if is_number else text)
    if moment := from_number(number):
        return moment
    # A program may count from 0, but eight digits that are no date are a faulty date.
    if not is_number or (number % 1 == 0 and number >= 10**7):
        raise ValueError
    return _EPOCH + timedelta(seconds=number)
