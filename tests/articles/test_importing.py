import io
from decimal import Decimal

import openpyxl
import pytest

from avito_parser.articles.importing import PriceList
from avito_parser.common.brands import BrandList
from avito_parser.common.tables.report import ImportReport

BRANDS = BrandList([])
A, B = "0986452041", "02E300063"


def read(data):
    report = ImportReport()
    return list(PriceList(report, BRANDS).entries(data.encode() if isinstance(data, str) else data)), report


def numbers(data):
    return [part.number for part in read(data)[0]]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"{A}, {B}",
        f'="{A}"\n\'{B}',
        f"Список артикулов\n\n№ п/п;Бренд;Артикул\n1;Bosch;{A}\n2;VAG;{B}",
        f"Brand,Part No.\nTotal,{A}\nVAG,{B}",
        f"Артикул\n{A}\nАртикул\n{B}",
        f"{A}\nномер уточняется\n{B}",
        f"{A};OEM;Деталь\n{B};VAG;Насос",
        *(f"{title}\n{A}\n{B}" for title in ["Заказ 15", "My parts 2026", "25.12.2026", "на 25.12.2026 г."]),
        *(f"{A}\n{B}\n{totals}" for totals in ["TOTAL", "Итого: 2", "Всего;200"]),
        f"Бренд;Артикул;Цена\nBosch;{A};100\nVAG;{B};200\nИтого;120;300",
        f"{A};100\n;1500\n{B};200",
    ],
)
def test_only_the_part_numbers_are_taken(text):
    assert numbers(text) == [A, B]


@pytest.mark.parametrize("beside", ["1500", "1250000", "1450,50", "7E0145980"])
def test_without_a_header_a_cost_or_a_cross_number_is_left_with_a_warning(beside):
    parts, report = read(f"OC90;{beside}\n{B};{beside}")
    assert [part.number for part in parts] == ["OC90", B]
    assert [note.kind for note in report.notes] == ["warning"]


def test_a_cover_sheet_is_skipped_and_the_other_sheets_are_read():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Прайс-лист"], ["ИНН", 7700000000], ["+7 900 000-00-00"], [2026]]:
        book.active.append(row)
    first, second = book.create_sheet(), book.create_sheet()
    first["A1"], first["A2"], second["A1"] = "Артикул", A, B
    book.save(file)
    assert numbers(file.getvalue()) == [A, B]


def test_brand_name_and_cost_are_kept():
    (part,), _ = read(f"Цена;Наименование;Артикул;Бренд\n1 450,50;Фильтр;{A};Bosch")
    assert part[:7] == (A, A, "Bosch", "Фильтр", Decimal("1450.50"), None, None)


def test_each_line_left_out_is_named():
    _, report = read(f"{A}\n1,00097E+11\n0 986 452 041\n7E0145980\n{B}")
    assert [(note.line, note.kind) for note in report.notes] == [(2, "refused"), (3, "skipped")]
    assert "Excel" in report.notes[0].reason
    assert report.added == 3


def test_notes_on_huge_cells_and_nul_can_be_stored():
    parts, report = read(f"Артикул;Название\n{A};{'я' * 200_000}\n{'1' * 200_000};x\n;a\0b")
    assert [len(part.name) for part in parts] == [300]
    assert [note.value for note in report.notes] == ["1" * 80, ";ab"]


def test_the_real_list_is_read_without_its_ruined_numbers(samples):
    parts, report = read((samples / "part_numbers.txt").read_bytes())
    assert sum("rounded" in note.reason for note in report.notes) == 116
    assert len(parts) > 28_000
