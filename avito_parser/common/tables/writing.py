"""CSV and xlsx that stream, and in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import chain, count, islice
from typing import IO, Any, NamedTuple

import xlsxwriter
from django.utils import timezone

Cell = str | int | float | Decimal | bool | datetime | None
SHEET_ROWS = 1_048_576
SHEET_LINKS = 65_530
_OPTIONS = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
_CSV_PIECE = 2**16
_PADDING = r'(?:[^\S\t\r\n]|")*+'
# A dash before nothing but words, as in a description's list, can call nothing.
_LIST_ITEM = r" *+- ++[^\W\d][\w .,%-]*+(?:[;\r\n]|\Z)"
# Russian Excel splits on ";" and so misses our quotes: a cell may begin after any ";", tab or line break.
_BEFORE_FORMULA = re.compile(rf"\A(?=[\t\r]|{_PADDING}[=+@-])|(?<=[;\t\r\n])(?!{_LIST_ITEM})(?={_PADDING}[=+@-])")


@dataclass(frozen=True)
class Column:
    title: str
    width: int = 14
    number_format: str = "General"
    # Only for addresses that we build ourselves, never for a site's text.
    links: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Cell]]
    # A line above a workbook's headings, merged across them.
    notice: str = ""
    frozen_columns: int = 1


def write_csv(file: IO[bytes], sheet: Sheet) -> None:
    file.writelines(piece.encode() for piece in csv_pieces(sheet))


def csv_pieces(sheet: Sheet) -> Iterator[str]:
    text = io.StringIO()
    # Excel takes a CSV for UTF-8 only if it has a BOM.
    text.write("\ufeff")
    writer = csv.writer(text)
    writer.writerow(column.title for column in sheet.columns)
    for row in sheet.rows:
        writer.writerow(map(_csv_cell, row))
        if text.tell() >= _CSV_PIECE:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()


def _csv_cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return _BEFORE_FORMULA.sub("'", value)
    return timezone.localtime(value).isoformat(timespec="seconds") if isinstance(value, datetime) else value


def write_workbook(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    with xlsxwriter.Workbook(file, _OPTIONS) as book:
        for sheet in sheets:
            _write_sheet(book, sheet)


class Grid(NamedTuple):
    """A sheet with no header of its own: each row is its place from 0, and its cells with their number formats."""

    name: str
    rows: Iterable[tuple[int, Sequence[tuple[Cell, str]]]]
    widths: Sequence[int] = ()


def write_grids(file: IO[bytes], grids: Iterable[Grid]) -> None:
    with xlsxwriter.Workbook(file, _OPTIONS) as book:
        style = cache(lambda code: book.add_format({"num_format": code}))
        for place, grid in enumerate(grids, start=1):
            name = re.sub(r"[\[\]:*?/\\']", " ", grid.name)[:31].strip()
            is_free = name.lower() not in ("history", *(each.name.lower() for each in book.worksheets()))
            page = book.add_worksheet(name if name and is_free else f"{name[:24]} ({place})".strip())
            for index, width in enumerate(grid.widths):
                page.set_column(index, index, width)
            for line, cells in grid.rows:
                for index, (value, code) in enumerate(cells):
                    _write_cell(page, line, index, value, style(code))


def _write_sheet(book: Any, sheet: Sheet) -> None:
    """Rows past Excel's limit go on to "Name 2", and so on. Links past its limit are plain addresses."""
    formats = [book.add_format({"num_format": column.number_format}) for column in sheet.columns]
    rows, top = iter(sheet.rows), 1 if sheet.notice else 0
    for part in count(1):
        page = _add_page(book, sheet.name if part == 1 else f"{sheet.name} {part}", sheet, top)
        line, links = top, 0
        for line, row in enumerate(islice(rows, SHEET_ROWS - 1 - top), start=top + 1):
            for index, value in enumerate(row):
                if value and links < SHEET_LINKS and sheet.columns[index].links:
                    page.write_url(line, index, value)
                    links += 1
                else:
                    _write_cell(page, line, index, value, formats[index])
        page.autofilter(top, 0, line, len(sheet.columns) - 1)
        if (following := next(rows, None)) is None:
            return
        rows = chain([following], rows)


def _add_page(book: Any, name: str, sheet: Sheet, top: int) -> Any:
    page = book.add_worksheet(name)
    if sheet.notice:
        style = book.add_format({"bold": True, "font_size": 13, "align": "left"})
        page.merge_range(0, 0, 0, len(sheet.columns) - 1, "", style)
        page.write_string(0, 0, sheet.notice, style)
    heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
    page.set_row(top, 48)
    for index, column in enumerate(sheet.columns):
        page.set_column(index, index, column.width)
        page.write_string(top, index, column.title, heading)
    page.freeze_panes(top + 1, sheet.frozen_columns)
    page.ignore_errors({"number_stored_as_text": f"A1:XFD{SHEET_ROWS}"})
    return page


def _write_cell(page: Any, line: int, index: int, value: Cell, style: Any) -> None:
    if value is None or value == "":
        return
    if isinstance(value, str):
        # XlsxWriter takes <r>…</r> for its own rich-text markup and would write it unescaped.
        page.write_string(line, index, f"{value} " if value.endswith("</r>") else value, style)
    else:
        page.write(line, index, timezone.localtime(value) if isinstance(value, datetime) else value, style)
