"""Excel 95 and XML Spreadsheet 2003."""

from pathlib import Path

import pytest

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.reading import read_rows

STYLES = """<Styles>
<Style ss:ID="zeros"><NumberFormat ss:Format="0000000"/></Style><Style ss:ID="heir" ss:Parent="zeros"/>
<Style ss:ID="euros"><NumberFormat ss:Format="Euro Currency"/></Style></Styles>"""


def book(*sheets, encoding="utf-8"):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    start = f'<?xml version="1.0" encoding="{encoding}"?>\n<Workbook xmlns="{space}" xmlns:ss="{space}">'
    return f"{start}{STYLES}{''.join(sheets)}</Workbook>".encode(encoding)


def sheet(rows, name="Прайс", visible="SheetVisible"):
    options = f"<WorksheetOptions><Visible>{visible}</Visible></WorksheetOptions>"
    return f'<Worksheet ss:Name="{name}"><Table>{rows}</Table>{options}</Worksheet>'


def cell(value, attributes="", kind="String"):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{value}</Data></Cell>'


def test_excel_95_with_no_code_page_is_windows_1251():
    header, first, *_rest = read_rows((Path(__file__).parent / "excel95_without_code_page.xls").read_bytes())
    assert header.cells == ["Наименование", "Цена", "Артикул", "Производитель"]
    assert first.values == ["Втулка стабилизатора", 1873.4, "KT-4418", "FEBEST"]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "utf-16"])
def test_cells_keep_their_places_past_gaps_merges_and_comments(encoding):
    merged = cell("Фильтр <B>салона</B>", 'ss:MergeAcross="1"')
    comment = "<Cell><Comment><Data>уточнить</Data></Comment></Cell>"
    price = cell("1.234", 'ss:Index="6"', "Number")
    (row,) = read_rows(
        book(sheet(f'<Row ss:Index="3">{merged}{comment}{cell("OC90")}{price}</Row>'), encoding=encoding)
    )
    assert (row.line, row.cells) == (3, ["Фильтр салона", "", "", "OC90", "", "1.234"])
    assert row.figure(5) == 1.234


def test_formats_give_zeros_and_currencies():
    cells = cell(12345, kind="Number") + cell(7.5, 'ss:StyleID="euros"', "Number")
    (row,) = read_rows(book(sheet(f'<Column ss:StyleID="heir"/><Row>{cells}</Row>')))
    assert row.cells == ["0012345", "7.5 €"]


def test_sheets_are_named_and_a_hidden_one_is_marked():
    row = f"<Row>{cell('OC90')}</Row>"
    rows = read_rows(book(sheet(row, "A"), sheet(row, "B", "SheetHidden"), sheet(row, "C")))
    assert [(each.sheet, each.line, each.hidden) for each in rows] == [("A", 1, False), ("B", 1, True), ("C", 1, False)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("<Row>", "broken at line 4"),
        ('<Row ss:Index="x"/>', "damaged"),
        ('<Row ss:Index="9999999"/>', "rows"),
        ('<Row><Cell ss:Index="999999999"/></Row>', "damaged"),
    ],
)
def test_a_broken_xml_spreadsheet_is_refused(rows, message):
    with pytest.raises(OperatorError, match=message):
        list(read_rows(book(sheet(rows))))
