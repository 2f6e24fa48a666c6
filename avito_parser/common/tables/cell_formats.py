"""The two number formats that change what a cell means: leading zeros, and a currency other than the rouble."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import xlrd
from defusedxml.ElementTree import fromstring, iterparse

# A format's meaning is as many zeros as the cell shows digits, or its currency.
# A sheet's meanings go by row and column, from 0, and a workbook's by the sheet's name.
SheetFormats = dict[tuple[int, int], str]
Formats = dict[str, SheetFormats]
# `[$-419]` and `[$₽-419]` hold a dollar sign only as syntax.
_CURRENCY = re.compile(r"(?<!\[)\$|[€£¥₸₴]|\b(?:USD|EUR|CNY|JPY|AED|BYN|KZT|UAH|у\.е)")
# A number shown with a leading zero, or a foreign currency. An ods with neither need not be parsed.
_ODS_SIGNS = re.compile(rb'<(?:text:)?p>0\d+<|currency="(?!RU)')
_MOST_REPEATS = 1000
# Those below it are built in, and their "$" stands for the reader's own currency.
_FIRST_CUSTOM_FORMAT = 164


def zipped_formats(data: bytes) -> Formats:
    """The formats of an xlsx or an ods."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # Programs differ in how they spell the members' names.
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "content.xml" in names:
            return _ods_formats(archive.read(names["content.xml"]))
        if "xl/styles.xml" in names:
            return _xlsx_formats(archive, names)
    return {}


def meaning_of_format(code: str) -> str:
    """The zeros of a format such as "00000", the currency of one such as "0.00 €", or else nothing."""
    for_positive_numbers = code.partition(";")[0]
    if re.fullmatch(r"00+", for_positive_numbers):
        return for_positive_numbers
    if currency := _CURRENCY.search(code):
        return currency[0]
    return ""


def xls_formats(book: xlrd.Book, spell: Callable[[str], str]) -> Formats:
    """The formats of an xls. `spell` gives the letters that a text of the book stands for."""
    codes = {}
    for key, number_format in book.format_map.items():
        if key >= _FIRST_CUSTOM_FORMAT:
            codes[key] = spell(number_format.format_str)
    meanings = {}
    for style in book.xf_list:
        code = codes.get(style.format_key, "")
        if meaning := meaning_of_format(code):
            meanings[style.xf_index] = meaning
    if not meanings:
        return {}
    return {sheet.name: _xls_sheet_formats(sheet, meanings) for sheet in book.sheets()}


def _xls_sheet_formats(sheet: xlrd.sheet.Sheet, meanings: dict[int, str]) -> SheetFormats:
    formats = {}
    for row in range(sheet.nrows):
        for column in range(sheet.row_len(row)):
            style = sheet.cell_xf_index(row, column)
            if style in meanings:
                formats[row, column] = meanings[style]
    return formats


def _xlsx_formats(archive: zipfile.ZipFile, names: dict[str, str]) -> Formats:
    def parsed(name: str) -> Any:
        return fromstring(archive.read(names[name]))

    meanings = _xlsx_style_meanings(parsed("xl/styles.xml"))
    if not meanings:
        return {}
    paths = {}
    for relation in parsed("xl/_rels/workbook.xml.rels"):
        target = relation.get("Target").lower()
        paths[relation.get("Id")] = "xl/" + target.removeprefix("/").removeprefix("xl/")
    formats = {}
    for sheet in parsed("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        path = paths[attributes_of(sheet)["id"]]
        with archive.open(names[path]) as file:
            formats[sheet.get("name")] = _xlsx_sheet_formats(file, meanings)
    return formats


def _xlsx_style_meanings(styles: Any) -> dict[str, str]:
    """The meaning of each style that has one, by the style's number."""
    codes = {}
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[number_format.get("numFmtId")] = number_format.get("formatCode", "")
    meanings = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId"), "")
        if meaning := meaning_of_format(code):
            meanings[str(index)] = meaning
    return meanings


def _xlsx_sheet_formats(file: Any, meanings: dict[str, str]) -> SheetFormats:
    formats = {}
    line = 0
    for _event, row in iterparse(file):
        if not row.tag.endswith("}row"):
            continue
        # A row or a cell that does not state its place follows the one before.
        line = int(row.get("r", line + 1))
        column = -1
        for cell in row:
            if address := cell.get("r"):
                column = column_index(address.rstrip("0123456789"))
            else:
                column += 1
            style = cell.get("s")
            if style in meanings:
                formats[line - 1, column] = meanings[style]
        row.clear()
    return formats


def column_index(letters: str) -> int:
    """The place of the column with these letters: 0 for A, 26 for AA."""
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def _ods_formats(content: bytes) -> Formats:
    """The formats of an ods, in which a cell holds its text as shown, beside its value."""
    if not _ODS_SIGNS.search(content):
        return {}
    formats = {}
    sheet_formats: SheetFormats = {}
    line = 0
    for _event, element in iterparse(io.BytesIO(content)):
        if element.tag.endswith("}table-row"):
            repeats = int(attributes_of(element).get("number-rows-repeated", 1))
            for column, meaning in _ods_row_meanings(element):
                for step in range(min(repeats, _MOST_REPEATS)):
                    sheet_formats[line + step, column] = meaning
            line += repeats
            element.clear()
        elif element.tag.endswith("}table"):
            name = attributes_of(element).get("name", "")
            formats[name] = sheet_formats
            sheet_formats = {}
            line = 0
    return formats


def _ods_row_meanings(row: Any) -> Iterator[tuple[int, str]]:
    """The column and the meaning of each cell that has one."""
    column = 0
    for cell in row:
        attributes = attributes_of(cell)
        repeats = int(attributes.get("number-columns-repeated", 1))
        if meaning := _ods_cell_meaning(cell, attributes):
            for step in range(min(repeats, _MOST_REPEATS)):
                yield column + step, meaning
        column += repeats


def _ods_cell_meaning(cell: Any, attributes: dict[str, str]) -> str:
    if "value" not in attributes:
        return ""
    shown = "".join(cell.itertext()).strip()
    if re.fullmatch(r"0\d+", shown):
        return "0" * len(shown)
    currency = attributes.get("currency", "RUB")
    return "" if currency.startswith("RU") else currency


def attributes_of(element: Any) -> dict[str, str]:
    """An XML element's attributes, by their names without the namespace."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
