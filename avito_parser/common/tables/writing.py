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
# Excel's limits.
SHEET_ROWS = 1_048_576
SHEET_LINKS = 65_530
# XlsxWriter holds every link until the workbook is closed, at about 700 bytes each.
WORKBOOK_LINKS = 2 * SHEET_LINKS
_OPTIONS = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
_CSV_PIECE = 2**16
_PADDING = r'(?:[^\S\t\r\n]|")*+'
# A dash before nothing but words, as in a description's list, can call nothing.
_LIST_ITEM = r" *+- ++[^\W\d][\w .,%-]*+(?:[;\r\n]|\Z)"
# Russian Excel splits on ";" and so misses our quotes: a cell may begin after any ";", tab or line break.
_BEFORE_FORMULA = re.compile(rf"\A(?=[\t\r]|{_PADDING}[=+@-])|(?<=[;\t\r\n])(?!{_LIST_ITEM})(?={_PADDING}[=+@-])")


@dataclass(frozen=True)
class Column:
    """A column's heading and look."""

    title: str
    width: int = 14
    number_format: str = "General"
    # Only for addresses that we build ourselves, never for a site's text.
    links: bool = False


@dataclass(frozen=True)
class Sheet:
    """A table to write. Its rows are read once, as they are written."""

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
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(timespec="seconds")
    return value


def write_workbook(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    with xlsxwriter.Workbook(file, _OPTIONS) as book:
        links_left = WORKBOOK_LINKS
        for sheet in sheets:
            links_left -= _write_sheet(book, sheet, links_left)


class Grid(NamedTuple):
    """A sheet with no header of its own: each row is its place from 0, and its cells with their number formats."""

    name: str
    rows: Iterable[tuple[int, Sequence[tuple[Cell, str]]]]
    widths: Sequence[int] = ()


def write_grids(file: IO[bytes], grids: Iterable[Grid]) -> None:
    with xlsxwriter.Workbook(file, _OPTIONS) as book:
        style = cache(lambda code: book.add_format({"num_format": code}))
        for place, grid in enumerate(grids, start=1):
            page = book.add_worksheet(_allowed_name(book, grid.name, place))
            for index, width in enumerate(grid.widths):
                page.set_column(index, index, width)
            for line, cells in grid.rows:
                for index, (value, code) in enumerate(cells):
                    _write_cell(page, line, index, value, style(code))


def _allowed_name(book: Any, wanted: str, place: int) -> str:
    """A sheet's name that Excel accepts: short, with none of its special characters, and not taken."""
    name = re.sub(r"[\[\]:*?/\\']", " ", wanted)[:31].strip()
    taken = {page.name.lower() for page in book.worksheets()} | {"history"}
    if name and name.lower() not in taken:
        return name
    return f"{name[:24]} ({place})".strip()


def _write_sheet(book: Any, sheet: Sheet, most_links: int) -> int:
    """Write a sheet, and return how many links it took. Rows past Excel's limit go on to "Name 2", and so on."""
    formats = [book.add_format({"num_format": column.number_format}) for column in sheet.columns]
    top = 1 if sheet.notice else 0
    rows = iter(sheet.rows)
    name = sheet.name
    links = 0
    for next_number in count(2):
        page = _add_page(book, name, sheet, top)
        # Past it, links are written as plain addresses.
        link_limit = min(links + SHEET_LINKS, most_links)
        line = top
        for line, row in enumerate(islice(rows, SHEET_ROWS - 1 - top), start=top + 1):
            for index, value in enumerate(row):
                if value and links < link_limit and sheet.columns[index].links:
                    page.write_url(line, index, value)
                    links += 1
                else:
                    _write_cell(page, line, index, value, formats[index])
        page.autofilter(top, 0, line, len(sheet.columns) - 1)
        following = next(rows, None)
        if following is None:
            break
        rows = chain([following], rows)
        name = f"{sheet.name} {next_number}"
    return links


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
    elif isinstance(value, datetime):
        page.write(line, index, timezone.localtime(value), style)
    else:
        page.write(line, index, value, style)
