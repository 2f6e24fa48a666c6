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
from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from avito_parser.common.tables.cell_formats import xls_formats, zipped_formats
from avito_parser.common.tables.rows import MAX_LINES, MAX_ROWS
from avito_parser.common.text import one_line, storable

LOCKED, DAMAGED, TOO_LONG, TOO_LARGE = 11, 12, 13, 14
_MEMORY = 1536 * 2**20
_EXACT_DIGITS = 15
_EXCEL_97 = 80


def _rows(data: bytes) -> Iterator[list[Any]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    old_book = None if data.startswith(b"PK") else _open_xls(data)
    lacks_code_page = old_book and old_book.biff_version < _EXCEL_97 and old_book.codepage is None
    spell: Callable[[str], str] = _as_windows_1251 if lacks_code_page else str
    formats = xls_formats(old_book, spell) if old_book else zipped_formats(data)
    count = 0
    shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    for about in book.sheets_metadata:
        sheet, hidden = book.get_sheet_by_name(about.name), about not in shown
        if not (sheet.start and sheet.end):
            continue
        if sheet.end[0] >= MAX_LINES:
            sys.exit(TOO_LONG)
        name, margin = one_line(spell(about.name)) if hidden or shown[1:] else "", [""] * sheet.start[1]
        own = formats.get(about.name, {})
        for index, row in enumerate(sheet.iter_rows()):
            if row.count("") == len(row):
                continue
            if (count := count + 1) > MAX_ROWS:
                sys.exit(TOO_LONG)
            while row[-1] == "":
                row.pop()
            if lacks_code_page:
                row[:] = [spell(value) if isinstance(value, str) else value for value in row]
            cells = (read_cell(value, own.get((index, column), "")) for column, value in enumerate([*margin, *row]))
            yield [name, hidden, index + 1, *zip(*cells, strict=True)]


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
    """Russian programs write Excel 95 with no code page, and the libraries then take each byte for Latin-1."""
    return text.encode("latin-1").decode("cp1251", errors="replace")


def read_cell(value: Any, shown_with: str) -> tuple[str, Any]:
    """The text that its author meant, and the value to keep. `shown_with` is padding zeros or a currency."""
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return f"{moment:%Y-%m-%d %H:%M:%S}", {"date": moment.isoformat()}
    if type(value) not in (int, float):
        return one_line(str(value)), value if isinstance(value, bool) else storable(str(value))
    if not abs(value) < 10**_EXACT_DIGITS:
        # Excel has already replaced the last digits with zeros, so show it as Excel does.
        return f"{value:.5E}", f"{value:.0f}"
    text = f"{value:.15g}"
    if shown_with.startswith("0"):
        return (text.zfill(len(shown_with)),) * 2 if text.isdecimal() else (text, value)
    return f"{text} {shown_with}".rstrip(), int(value) if value == int(value) else value


def _main() -> None:
    ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
    if sys.platform == "linux" and not 0 < ceiling < _MEMORY:
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, ceiling))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
            out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in _rows(sys.stdin.buffer.read()))
    except PasswordError:
        sys.exit(LOCKED)
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001 - a damaged file may raise anything
        sys.exit(TOO_LARGE if re.search("limit exceeded|overflow", str(error)) else DAMAGED)


if __name__ == "__main__":
    _main()
