"""Workbooks: Excel's formats and OpenDocument."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from newkind.errors import Message, Option
from newkind.formats import grid
from newkind.formats.columns import same_name
from newkind.formats.rows import CannotHoldError, Row, Rows, Target, Write, listed, shown
from newkind.formats.source import Source

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_UNPACKED = 1 << 30  # bytes
MAX_ROWS, MAX_COLUMNS, MAX_CELL, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15  # Excel's own


def read(source: Source) -> Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(source)
        with CalamineWorkbook.from_filelike(source.file) as workbook:
            merges = source.suffix != ".ods"
            sheet = workbook.get_sheet_by_name(_name(source, workbook), load_merged_cells=merges)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise source.error(
            f"cannot be read as a workbook ({error}). Save it again as .xlsx, with no password."
        ) from error
    return grid.to_rows(source, _lines(sheet, sheet.merged_cell_ranges if merges else []))


def _check_size(source: Source) -> None:
    if zipfile.is_zipfile(source.file):
        with zipfile.ZipFile(source.file) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise source.error(f"unpacks to over {MAX_UNPACKED:,} bytes. Save it as CSV.")
    source.file.seek(0)


def _name(source: Source, workbook: "CalamineWorkbook") -> str:
    from python_calamine import SheetVisibleEnum

    names = workbook.sheet_names
    if source.sheet is None:
        shown_tabs = (s for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
        name = next((sheet.name for sheet in shown_tabs), None)
    else:
        name = next((name for name in names if same_name(name, source.sheet)), None)
    if name is None:
        raise source.error(
            "has no such sheet. Pass ", Option("sheet"), f" with one of {listed(names)}."
        )
    if source.sheet is None and len(names) > 1:
        source.hint = Message(
            f"Read the sheet {name!r} of {listed(names)}; ", Option("sheet"), " names another."
        )
        source.note(source.hint)
    return name


def _lines(
    sheet: "CalamineSheet", merges: list[tuple[tuple[int, int], tuple[int, int]]]
) -> Iterator[grid.Line]:
    if sheet.start is None:
        return
    # A label merged down beside several texts belongs to each, but only its top cell has it.
    bottoms: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        if 0 <= left - sheet.start[1] < sheet.width:
            bottoms.setdefault(top, []).append((left - sheet.start[1], bottom))
    merged: list[tuple[int, int, object]] = []
    for place, raw in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
        cells = [cell if type(cell) is str else _value(cell) for cell in raw]
        if bottoms:
            merged = [merge for merge in merged if merge[1] >= place]
            merged += [(left, bottom, cells[left]) for left, bottom in bottoms.get(place, ())]
            for left, _, cell in merged:
                cells[left] = cell
        yield place + 1, cells


def _value(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return getattr(cell, "value", cell)  # an error cell's value is its text, such as #N/A


@contextmanager
def write(target: Target) -> Iterator[Write]:
    if len(target.columns) > MAX_COLUMNS:
        raise CannotHoldError(f"Excel holds {MAX_COLUMNS:,} columns, not {len(target.columns):,}")
    written = 0

    def put(rows: list[Row]) -> None:
        nonlocal written
        if written + len(rows) > MAX_ROWS:
            raise CannotHoldError(f"Excel holds {MAX_ROWS - 1:,} rows, and there are more")
        for row in rows:
            for place, column in enumerate(target.columns):
                _put_cell(sheet, written, place, row.get(column), dates)
            written += 1

    with _workbook(target) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(target.columns) - 1, 20)  # a narrower one shows a time as ####
        dates = {
            False: book.add_format({"num_format": "yyyy-mm-dd"}),
            True: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        put([{column: column for column in target.columns}])
        yield put


@contextmanager
def _workbook(target: Target) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory() as spool:
        options = {"constant_memory": True, "tmpdir": spool, "use_zip64": True}
        try:
            with Workbook(target.file, options) as book:
                yield book
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError inside, such as a full disk


def _put_cell(sheet: Any, row: int, column: int, cell: object, dates: dict[bool, Any]) -> None:
    """What Excel would round or shift, such as a long id or a time with a zone, goes as text."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif _is_number(cell):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, date) and cell.year > 1900 and not getattr(cell, "tzinfo", None):
        sheet.write_datetime(row, column, cell, dates[isinstance(cell, datetime)])
    elif text := shown(cell):
        if (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL:
            raise CannotHoldError(
                f"an Excel cell holds {MAX_CELL:,} characters, and one in row {row} has {length:,}"
            )
        sheet.write_string(row, column, text)


def _is_number(cell: object) -> bool:
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).as_tuple().digits) <= MAX_DIGITS
    return isinstance(cell, float) and math.isfinite(cell)
