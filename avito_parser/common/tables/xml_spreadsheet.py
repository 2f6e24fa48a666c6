"""Rows of an XML Spreadsheet 2003, which accounting programs and shops often save as .xls."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.cell_formats import attributes_of, meaning_of_format
from avito_parser.common.tables.rows import MAX_COLUMNS, MAX_LINES, Row
from avito_parser.common.tables.sheets import read_cell
from avito_parser.common.tables.workbook import damaged, too_many_cells, too_many_rows
from avito_parser.common.text import one_line

# Blank ones count, since a cell may claim any column.
_MOST_CELLS = 20_000_000


def xml_spreadsheet_rows(pieces: Callable[[], Iterable[str]]) -> Iterator[Row]:
    """The rows of every sheet. The text is read twice, since a sheet says only after its rows that it is hidden."""
    sheets = [_name_and_hiding(element) for tag, element in _elements(pieces()) if tag == "Worksheet"]
    has_several = sum(not hidden for _name, hidden in sheets) > 1
    count = 0
    try:
        for place, line, cells in _Reader().rows(pieces()):
            count += len(cells)
            if count > _MOST_CELLS:
                raise too_many_cells()
            name, hidden = sheets[place]
            if not (hidden or has_several):
                name = ""
            texts = [text for text, _value in cells]
            values = [value for _text, value in cells]
            yield Row(line, texts, name, values=values, hidden=hidden)
    except (ValueError, IndexError) as error:
        raise damaged() from error


def _elements(pieces: Iterable[str]) -> Iterator[tuple[str, Element]]:
    """Each element as it ends, with its bare tag. A row is forgotten once it has been given."""
    parser: Any = XMLPullParser(["end"])
    try:
        for place, piece in enumerate(pieces):
            parser.feed(piece if place else piece.lstrip())
            for _event, element in parser.read_events():
                tag = element.tag.rpartition("}")[2]
                yield tag, element
                if tag == "Row":
                    element.clear()
        parser.close()
    except ParseError as error:
        raise OperatorError(_("The workbook's XML is broken at line %d.") % error.position[0]) from error


def _name_and_hiding(sheet: Element) -> tuple[str, bool]:
    visibility = sheet.findtext("{*}WorksheetOptions/{*}Visible", "")
    name = attributes_of(sheet).get("Name", "")
    return one_line(name), "Hidden" in visibility


class _Reader:
    """Reads the rows while it keeps track of styles and places, which are stated only where they change."""

    def __init__(self) -> None:
        # What the number format means, by the style's id.
        self._meanings: dict[str, str] = {}
        self._column_styles: dict[int, str] = {}

    def rows(self, pieces: Iterable[str]) -> Iterator[tuple[int, int, list[tuple[str, Any]]]]:
        """The sheet's place, the line, and each cell's text and value."""
        sheet = line = column = 0
        for tag, element in _elements(pieces):
            if tag == "Style":
                self._add_style(element)
            elif tag == "Column":
                attributes = attributes_of(element)
                first, column = _columns_taken(attributes, column, "Span")
                for number in range(first, column + 1):
                    self._column_styles[number] = attributes.get("StyleID", "")
            elif tag == "Row":
                attributes = attributes_of(element)
                line = int(attributes.get("Index", line + 1))
                if line > MAX_LINES:
                    raise too_many_rows()
                yield sheet, line, self._cells(element, attributes.get("StyleID", ""))
                line += int(attributes.get("Span", 0))
            elif tag == "Worksheet":
                sheet += 1
                line = column = 0
                self._column_styles = {}

    def _add_style(self, style: Element) -> None:
        attributes = attributes_of(style)
        meaning = self._meanings.get(attributes.get("Parent", ""), "")
        number_format = style.find("{*}NumberFormat")
        if number_format is not None:
            code = attributes_of(number_format).get("Format", "")
            meaning = "€" if code == "Euro Currency" else meaning_of_format(code)
        self._meanings[attributes.get("ID", "Default")] = meaning

    def _cells(self, row: Element, row_style: str) -> list[tuple[str, Any]]:
        cells: list[tuple[str, Any]] = []
        last = 0
        for cell in row.iterfind("{*}Cell"):
            attributes = attributes_of(cell)
            column, last = _columns_taken(attributes, last, "MergeAcross")
            value = _value(cell)
            if value == "":
                continue
            blanks_before = column - 1 - len(cells)
            cells += [("", "")] * blanks_before
            style = attributes.get("StyleID") or row_style or self._column_styles.get(column, "")
            cells.append(read_cell(value, self._meanings.get(style, "")))
        return cells


def _columns_taken(attributes: dict[str, str], previous: int, span: str) -> tuple[int, int]:
    """The first and the last column, from 1, of a cell or a run of columns. `span` names its width's attribute."""
    first = int(attributes.get("Index", previous + 1))
    last = first + int(attributes.get(span, 0))
    if not previous < first <= last <= MAX_COLUMNS:
        raise damaged()
    return first, last


def _value(cell: Element) -> Any:
    data = cell.find("{*}Data")
    if data is None:
        return ""
    text = "".join(data.itertext())
    kind = attributes_of(data).get("Type")
    try:
        if kind == "Number":
            return float(text)
        if kind == "DateTime":
            return datetime.fromisoformat(text)
        return text
    except ValueError:
        # Programs other than Excel also put "1 500,00", or nothing, under these types.
        return text
