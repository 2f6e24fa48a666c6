"""The two number formats that change what a cell means: leading zeros, and a currency other than the rouble."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import xlrd
from defusedxml.ElementTree import fromstring, iterparse

# By sheet, then by row and column from 0: as many zeros as the cell shows digits, or its currency.
_Formats = dict[str, dict[tuple[int, int], str]]
# `[$-419]` and `[$₽-419]` hold a dollar sign only as syntax.
_CURRENCY = re.compile(r"(?<!\[)\$|[€£¥₸₴]|\b(?:USD|EUR|CNY|JPY|AED|BYN|KZT|UAH|у\.е)")
_ODS_SIGNS = re.compile(rb'<(?:text:)?p>0\d+<|currency="(?!RU)')
_MOST_REPEATS = 1000


def zipped_formats(data: bytes) -> _Formats:
    """Those of an xlsx or an ods."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "content.xml" in names:
            return _of_ods(archive.read(names["content.xml"]))
        return _of_xlsx(archive, names) if "xl/styles.xml" in names else {}


def meaning_of_format(code: str) -> str:
    if re.fullmatch(r"00+", digits := code.partition(";")[0]):
        return digits
    return found[0] if (found := _CURRENCY.search(code)) else ""


def xls_formats(book: xlrd.Book, spell: Callable[[str], str]) -> _Formats:
    """`spell` gives the letters that a text of the book stands for."""
    # Formats below 164 are built in, and their "$" stands for the reader's own currency.
    codes = {key: spell(each.format_str) for key, each in book.format_map.items() if key >= 164}
    styles = {xf.xf_index: said for xf in book.xf_list if (said := meaning_of_format(codes.get(xf.format_key, "")))}
    return {
        sheet.name: {
            (row, column): styles[style]
            for row in range(sheet.nrows)
            for column in range(sheet.row_len(row))
            if (style := sheet.cell_xf_index(row, column)) in styles
        }
        for sheet in (book.sheets() if styles else ())
    }


def _of_xlsx(archive: zipfile.ZipFile, names: dict[str, str]) -> _Formats:
    def parsed(name: str) -> Any:
        return fromstring(archive.read(names[name]))

    book = parsed("xl/styles.xml")
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in book.iterfind("{*}numFmts/{*}numFmt")}
    meanings = (meaning_of_format(codes.get(xf.get("numFmtId"), "")) for xf in book.iterfind("{*}cellXfs/{*}xf"))
    if not (styles := {str(index): said for index, said in enumerate(meanings) if said}):
        return {}
    targets = {each.get("Id"): each.get("Target").lower() for each in parsed("xl/_rels/workbook.xml.rels")}
    formats = {}
    for sheet in parsed("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        path = "xl/" + targets[attributes_of(sheet)["id"]].removeprefix("/").removeprefix("xl/")
        with archive.open(names[path]) as file:
            formats[sheet.get("name")] = dict(_styled_cells(file, styles))
    return formats


def _styled_cells(file: Any, styles: dict[str, str]) -> Iterator[tuple[tuple[int, int], str]]:
    line = 0
    for _event, row in iterparse(file):
        if row.tag.endswith("}row"):
            line, column = int(row.get("r", line + 1)), -1
            for cell in row:
                column = column_index(place.rstrip("0123456789")) if (place := cell.get("r")) else column + 1
                if cell.get("s") in styles:
                    yield (line - 1, column), styles[cell.get("s")]
            row.clear()


def column_index(letters: str) -> int:
    """0 for A, 26 for AA."""
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def _of_ods(content: bytes) -> _Formats:
    """A cell holds its text as shown, beside its value."""
    formats: _Formats = {}
    cells: dict[tuple[int, int], str] = {}
    line = 0
    for _event, element in iterparse(io.BytesIO(content)) if _ODS_SIGNS.search(content) else ():
        if element.tag.endswith("}table"):
            formats[attributes_of(element).get("name", "")], cells, line = cells, {}, 0
        elif element.tag.endswith("}table-row"):
            repeats = int(attributes_of(element).get("number-rows-repeated", 1))
            for column, said in _shown_cells(element):
                cells |= {(line + step, column): said for step in range(min(repeats, _MOST_REPEATS))}
            line += repeats
            element.clear()
    return formats


def _shown_cells(row: Any) -> Iterator[tuple[int, str]]:
    column = 0
    for cell in row:
        about = attributes_of(cell)
        repeats = int(about.get("number-columns-repeated", 1))
        if "value" in about:
            text, currency = "".join(cell.itertext()).strip(), about.get("currency", "RUB")
            said = "0" * len(text) if re.fullmatch(r"0\d+", text) else "" if currency.startswith("RU") else currency
            yield from ((column + step, said) for step in range(min(repeats, _MOST_REPEATS)) if said)
        column += repeats


def attributes_of(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
