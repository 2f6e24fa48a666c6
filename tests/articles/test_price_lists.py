"""Lists as dealers have them."""

import io
import json
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from django.core.management import call_command

from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import Article, Batch, UploadRow
from avito_parser.common.brands import BrandList
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.archives import pack
from avito_parser.common.tables.decoding import decode
from avito_parser.common.tables.reading import recode
from avito_parser.common.tables.report import ImportReport
from tests.support.workbooks import as_csv, as_feed, as_ods, as_xls, as_xlsx

LISTS = Path(__file__).parent / "lists"
EXPECTED = json.loads((LISTS / "expected.json").read_text())
PARTS = [
    ("7H0615301", "VAG", "Диск тормозной", 4150.5),
    ("48510-0Z777", "TOYOTA", "Стойка передняя", 7300),
    ("OC 90", "KNECHT", "Фильтр масляный", 612.4),
    ("0986452041", "BOSCH", "Фильтр топливный", 380),
]


def read(data):
    prices = PriceList(ImportReport(), BrandList([]))
    lines = [line for line in prices.lines(data.encode() if isinstance(data, str) else data) if line.is_new]
    return lines, " | ".join(map(str, prices.report.notes))


def taken(data):
    return [
        (each.entry.number, each.entry.brand, each.entry.name, float(each.entry.cost or 0)) for each in read(data)[0]
    ]


def table(header, row):
    fields = [
        dict(zip(("number", "brand", "name", "cost"), part, strict=True), at=at) for at, part in enumerate(PARTS, 1)
    ]
    return "\n".join(
        [header, *(row.format(**each, scattered=each["at"] ** 3 * 7919 % 9000 + 21000) for each in fields)]
    )


def run_import(path, *options):
    out = io.StringIO()
    call_command("import_articles", str(path), *options, stdout=out, stderr=io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_is_imported_rightly_with_no_option(name, db):
    run_import(LISTS / name)
    stored = Article.objects.order_by("id").values()
    for row, expected in zip(stored, EXPECTED[name], strict=True):
        assert {key: row[key] if row[key] is None or key == "stock" else str(row[key]) for key in expected} == expected


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".csv")])
def test_a_sample_reads_the_same_however_it_is_saved(name):
    data = (LISTS / name).read_bytes()
    header, _, body = decode(data).partition("\n")
    for encoding, separator, spell in [("cp1251", "\t", str.upper), ("utf-16", "|", str.lower), ("cp866", ";", str)]:
        text = f"{spell(header)}\n{body}" if "7H06" not in header else f"{header}\n{body}"
        assert taken(text.replace(";", separator).encode(encoding)) == taken(data)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "Код;Каталожный №;Произв.;Наим.;Цена продажи;Цена закупочная",
            "{scattered};{number};{brand};{name};9999;{cost}",
        ),
        ("Артикул;Кат. номер;Бренд;Товар;Розн.;Закуп.", "{scattered};{number};{brand};{name};9999;{cost}"),
        ("№;Номер;Марка;Название;Цена с НДС;Сумма", "{at};{number};{brand};{name};{cost};1"),
        ("Kod;Nomer proizvoditelya;Brend;Nazvanie;Cena opt", "{at};{number};{brand};{name};{cost}"),
        ("SKU;Part No.;Manufacturer;Description;List price;Net price", "A{scattered};{number};{brand};{name};9;{cost}"),
        (
            "Номенклатура.Код;Номенклатура.Артикул;Номенклатура.Производитель;Номенклатура;Оптовая",
            "00-0000{scattered};{number};{brand};{name};{cost}",
        ),
        ("Apтикул;Страна производителя;Бренд;Наименование;Цена, $;Цена, руб", "{number};Китай;{brand};{name};5;{cost}"),
        (
            "ООО Ромашка;;;\nПрайс-лист оптовый\nТовар;;;Цена;\nАртикул;Бренд;Название;розн;опт\nТормоза",
            "{number};{brand};{name};9999;{cost}",
        ),
        (
            "Артикул;Бренд;Название;Розничная;;Оптовая;\n;;;Цена;Ед.;Цена;Ед.",
            "{number};{brand};{name};9999;шт;{cost};шт",
        ),
        (
            "Крупный опт;Розничная;;;Номенклатура\nЦена;Цена;Производитель;Артикул;Номенклатура",
            "{cost};9999;{brand};{number};{name}",
        ),
        (";;Наименование;Цена", "{brand};{number};{name};{cost}"),
        ("", "{at};00000{scattered};{number};{brand};{name};{cost};3"),
    ],
)
def test_columns_are_told_by_headings_and_values_together(header, row):
    assert taken(table(header, row)) == PARTS


def test_the_retail_price_is_the_dealers_own_and_stock_is_read():
    lines, _notes = read("Артикул;Цена продажи;Закупка;Остаток\nOC90;900;450;>10\nOC91;0;0;много")
    assert [(each.entry.cost, each.entry.own_price, each.entry.stock) for each in lines] == [
        (450, 900, 10),
        (None, None, None),
    ]


def test_two_columns_that_could_be_the_number_are_both_named():
    assert (
        "“Артикул”, but may be in “Каталожный номер”"
        in read(table("Артикул;Каталожный номер", "{number};X{number}"))[1]
    )


def test_a_lone_internal_code_is_not_taken_without_a_word():
    assert "looks like an internal code" in read(table("Код;Бренд;Название", "0000{scattered};{brand};{name}"))[1]


@pytest.mark.parametrize(
    "data",
    [
        "Артикул;Цена, у.е.\nOC90;7,5",
        "Артикул;Цена;Валюта\nOC90;7,5;EUR",
        "Артикул;Цена\nOC90;7,5 USD",
        "Цены указаны в долларах США\nАртикул;Цена\nOC90;7,5",
        as_xlsx([["Артикул", "Цена"], ["OC90", 7.5]], {1: "[$$-409]#,##0.00"}),
        as_xls([["Артикул", "Цена"], ["OC90", 7.5]], {1: "#,##0.00 [$€-1]"}),
    ],
    ids=range(6),
)
def test_a_price_in_another_currency_is_left_out_with_a_warning(data):
    (line,), notes = read(data)
    assert line.entry.cost is None
    assert "roubles" in notes


@pytest.mark.parametrize("save", [as_xlsx, as_xls])
def test_a_workbooks_figures_are_read_as_they_are_shown(save):
    data = save([["Артикул", "Цена"], [986452041, 722.925]], {0: "0000000000", 1: "#,##0.00 [$₽-419]"})
    assert taken(data) == [("0986452041", "", "", 722.93)]


def test_leading_zeros_are_kept_in_ods():
    cell = (
        '<table:table-cell office:value-type="float" office:value="12345"><text:p>0012345</text:p></table:table-cell>'
    )
    assert taken(as_ods([["Артикул"]], f"<table:table-row>{cell}</table:table-row>"))[0][0] == "0012345"


def test_a_columns_other_cells_settle_the_decimal_mark():
    assert [each.entry.cost for each in read("Артикул;Цена\nOC90;722,925\nOC91;5,5")[0]] == [Decimal("722.93"), 5.5]


def test_no_sheet_is_dropped_silently():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["C3"], book.active["C4"] = "Артикул", "OC90"
    book.create_sheet("Old").sheet_state = "hidden"
    book["Old"]["A1"] = "OC91"
    book.save(file)
    lines, notes = read(file.getvalue())
    assert ([each.entry.number for each in lines], lines[0].row.cells) == (["OC90"], ["", "", "OC90"])
    assert notes == "Old, line 1: skipped: the whole sheet, which is hidden"


def test_every_list_in_an_archive_is_read_in_the_encoding_chosen():
    data = pack(
        {"a.csv": as_csv([["Артикул", "Бренд"], ["OC90", "Лада"]]), "b.xlsx": as_xlsx([["OC91"]]), "logo.png": b""}
    )
    assert [part[:2] for part in taken(recode(data, "cp1251")[0])] == [("OC90", "Лада"), ("OC91", "")]


def far_row(index):
    with zipfile.ZipFile(io.BytesIO(as_xlsx([["Артикул"], ["OC90"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    return pack(parts | {sheet: parts[sheet].replace(b'r="2"', b'r="%d"' % index).replace(b'"A2"', b'"XFD%d"' % index)})


REPEATED = '<table:table-row table:number-rows-repeated="900000000"><table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="9000"/></table:table-row>'  # noqa: E501


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: far_row(2_000_000_000), "too large|rows|damaged"),
        (lambda: far_row(1_000_000), "too large"),
        (lambda: as_ods([["Артикул"]], REPEATED), "too large|rows|damaged"),
        (lambda: pack({"a.csv": b"0" * (201 << 20)}), "unpacks to over 200 MB"),
        (lambda: pack({"a.csv": b"123\n" * 500_001}), "more than 500000 rows"),
        (lambda: pack({"a.csv": pack({"b.csv": b"OC90"})}), "holds another"),
        (lambda: pack({"a.png": b""}), "from 1 to 50"),
        (lambda: as_feed([["OEM"], ["OC90"]])[:-3], "broken at line 2"),
        (lambda: b'<?xml version="1.0"?><!DOCTYPE Ads [<!ENTITY a "b">]><Ads/>', "not a txt"),
        (lambda: as_xls([["Артикул"], ["OC90"]])[:700], "damaged"),
    ],
)
def test_what_is_past_a_limit_or_broken_is_refused(make, message):
    with pytest.raises(OperatorError, match=message):
        read(make())


def test_the_command_says_what_it_took_and_obeys_the_dealer(db, tmp_path):
    (path := tmp_path / "list.csv").write_text("Артикул;Наш, новый;Цена\nOC90;W712;100")
    assert "number = “Артикул”, cost = “Цена”" in run_import(path)
    run_import(path, "--columns", "number=наш, новый,own_price=C")
    assert list(Batch.objects.last().articles.values_list("number", "cost", "own_price")) == [("W712", None, 100)]
    with pytest.raises(OperatorError, match=r"no column “Код”\. Its headings: “Артикул”"):
        run_import(path, "--columns", "brand=Код", "--replace")
    assert list(Batch.objects.values_list("cancelled_at", flat=True)) == [None, None]


def test_every_row_and_cell_is_kept(db, tmp_path):
    rows = [["Прайс"], ["Артикул", "Вес"], ["Фильтры  масляные"], ["OC90", 0.5], ["oc 90", 2], ["???", "x"]]
    (path := tmp_path / "list.xlsx").write_bytes(as_xlsx(rows))
    run_import(path)
    kept = UploadRow.objects.order_by("id")
    assert [row.cells for row in kept] == rows
    assert [row.normalized for row in kept] == ["", "", "", "OC90", "OC90", ""]
