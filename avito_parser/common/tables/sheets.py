"""The program that turns a workbook on standard input into a line of JSON for each row.

The library lays a sheet out whole, and a file of a few bytes can claim any size. So it runs apart, under a cap.
"""

import io
import json
import re
import resource
import sys
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from typing import Any

import xlrd
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from avito_parser.common.tables.cell_formats import SheetFormats, xls_formats, zipped_formats
from avito_parser.common.tables.rows import MAX_LINES, MAX_ROWS
from avito_parser.common.text import one_line, storable

# The exit codes.
LOCKED = 11
DAMAGED = 12
TOO_LONG = 13
TOO_LARGE = 14

_MEMORY = 1536 * 2**20
_EXACT_DIGITS = 15
_EXCEL_97 = 80


def _rows(data: bytes) -> Iterator[list[Any]]:
    """For each row that is not blank: its sheet's name, whether that is hidden, its line, its texts and its values."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    spell: Callable[[str], str] = str
    if data.startswith(b"PK"):
        formats = zipped_formats(data)
    else:
        old_book = _open_xls(data)
        if old_book.biff_version < _EXCEL_97 and old_book.codepage is None:
            spell = _as_windows_1251
        formats = xls_formats(old_book, spell)

    visible = [tab for tab in book.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]
    count = 0
    for tab in book.sheets_metadata:
        hidden = tab not in visible
        # The only visible sheet needs no name.
        name = ""
        if hidden or len(visible) > 1:
            name = one_line(spell(tab.name))
        sheet = book.get_sheet_by_name(tab.name)
        for index, row in _filled_rows(sheet):
            count += 1
            if count > MAX_ROWS:
                sys.exit(TOO_LONG)
            texts, values = _read_row(row, index, formats.get(tab.name, {}), spell)
            yield [name, hidden, index + 1, texts, values]


def _filled_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """Each row that is not blank, after its place from 0. It runs from column A to its last value."""
    if not (sheet.start and sheet.end):
        return
    _first_row, first_column = sheet.start
    last_row, _last_column = sheet.end
    if last_row >= MAX_LINES:
        sys.exit(TOO_LONG)
    margin = [""] * first_column
    for index, row in enumerate(sheet.iter_rows()):
        if row.count("") == len(row):
            continue
        while row[-1] == "":
            row.pop()
        yield index, [*margin, *row]


def _read_row(
    row: list[Any], index: int, formats: SheetFormats, spell: Callable[[str], str]
) -> tuple[list[str], list[Any]]:
    """The texts and the values of a row's cells."""
    texts = []
    values = []
    for column, stored in enumerate(row):
        if isinstance(stored, str):
            stored = spell(stored)
        text, value = read_cell(stored, formats.get((index, column), ""))
        texts.append(text)
        values.append(value)
    return texts, values


def _open_xls(data: bytes) -> xlrd.Book:
    return xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )


def _as_windows_1251(text: str) -> str:
    """Mend a text of an Excel 95 file that names no code page, as Russian programs write it.

    The libraries take each of its bytes for Latin-1.
    """
    return text.encode("latin-1").decode("cp1251", errors="replace")


def read_cell(value: Any, shown_with: str) -> tuple[str, Any]:
    """The text that a cell's author meant, and the value to keep. `shown_with` is padding zeros or a currency."""
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return f"{moment:%Y-%m-%d %H:%M:%S}", {"date": moment.isoformat()}
    if isinstance(value, bool):
        return str(value), value
    if type(value) in (int, float):
        return _read_number(value, shown_with)
    text = str(value)
    return one_line(text), storable(text)


def _read_number(number: float, shown_with: str) -> tuple[str, Any]:
    is_exact = abs(number) < 10**_EXACT_DIGITS
    if not is_exact:
        # Excel has already replaced the last digits with zeros, so show it as Excel does.
        return f"{number:.5E}", f"{number:.0f}"
    text = f"{number:.15g}"
    if shown_with.startswith("0"):
        if not text.isdecimal():
            return text, number
        padded = text.zfill(len(shown_with))
        return padded, padded
    if number == int(number):
        number = int(number)
    return f"{text} {shown_with}".rstrip(), number


def _cap_memory() -> None:
    _limit, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    is_capped_already = 0 < ceiling < _MEMORY
    if sys.platform == "linux" and not is_capped_already:
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, ceiling))
    # A crash at the cap must leave no core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _main() -> None:
    _cap_memory()
    try:
        data = sys.stdin.buffer.read()
        with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
            for row in _rows(data):
                out.write(json.dumps(row, ensure_ascii=False) + "\n")
    except PasswordError:
        sys.exit(LOCKED)
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001 - a damaged file may raise anything
        if re.search("limit exceeded|overflow", str(error)):
            sys.exit(TOO_LARGE)
        sys.exit(DAMAGED)


if __name__ == "__main__":
    _main()
