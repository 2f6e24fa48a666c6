"""Columns that look like the number, the brand, the cost or the stock, and are not."""

import io

import openpyxl
import pytest

from avito_parser.articles.importing import PriceList
from avito_parser.articles.numbers import likeness
from avito_parser.common.brands import BrandList
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row


def read(data, fields, choice=None):
    prices = PriceList(ImportReport(), BrandList([]), lambda _table: choice or {})
    entries = prices.entries(data.encode() if isinstance(data, str) else data)
    values = [getattr(entry, field) for entry in entries for field in fields.split()]
    return values, " | ".join(map(str, prices.report.notes))


@pytest.mark.parametrize(
    ("headings", "cells", "stock"),
    [
        ("Кол-во в ящике;Кол-во", "12;37", 37),
        ("Количество зубьев;Количество, шт.", "12;37", 37),
        ("Кол-во лопастей;Кол-во", "12;37", 37),
        ("Qty per box;Qty", "12;37", 37),
        ("Шт. в коробке;Склад", "12;37", 37),
        ("Кол-во крепёжных отверстий", "5", None),
        ("Мин. остаток;Остаток в пути;Остаток", "1;2;37", 37),
        ("Склад № 1;Склад № 2;Склад № 3", "1;;>10", 11),
        ("Кол-во Тверь;Кол-во Ростов;Кол-во в коробке", "1;2;50", 3),
        ("Наличие (Тверь);Наличие (Омск);Резерв склад", "нет;2;7", 2),
        ("Остаток Тверь;Остаток Омск", "0;много", None),
        ("Остаток Тверь;Остаток Омск", "0;0", 0),
        ("Остаток Тверь;Остаток Омск;Остаток всего", "1;2;3", 3),
        ("Остаток Тверь;Остаток Омск;Остаток", "1;2;3", 3),
        ("Остаток;;\n;;Тверь;Пенза;Омск", "1;2;4", 7),
    ],
)
def test_stock_is_what_all_warehouses_hold(headings, cells, stock):
    assert read(f"Артикул;Цена;{headings}\nW712/75;500;{cells}", "stock")[0] == [stock]


def test_a_count_of_something_unknown_is_named_and_not_read():
    stock, notes = read("Артикул;Кол-во лопастей\nW712/75;7", "stock")
    assert stock == [None]
    assert "“Кол-во лопастей” is not read as the stock" in notes


@pytest.mark.parametrize(("choice", "stock"), [({"stock": 1}, 4), ({"summed_stock": 1}, 15), ({"stock": None}, None)])
def test_the_dealer_may_choose_one_warehouse_or_all(choice, stock):
    assert read("Артикул;Остаток Тверь;Остаток Омск\nW712/75;4;11", "stock", choice)[0] == [stock]


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("Производитель;Артикул\n333;SB-9772", ["SB-9772", "333"]),
        ("Бренд;Артикул\n3M;SB-9772", ["SB-9772", "3M"]),
        ("555;SB-9772;Опора шаровая;1480\n555;SB-9772;Опора шаровая;1480", ["SB-9772", "555"]),
        ("Код;Изготовитель;Марка\n408;K9771A;FILTRON", ["K9771A", "FILTRON"]),
        ("Код;Код произво-;Торговая\nтовара;дителя;марка\n408;K9771A;FILTRON", ["K9771A", "FILTRON"]),
        ("Код;Код;Бренд\nпоставщика;производителя;\n408;K9771A;FILTRON", ["K9771A", "FILTRON"]),
        ("Бренд № 1;Артикул № 1;Бренд № 2;Артикул № 2\nMAHLE;OC90;MANN;W712/75", ["OC90", "MAHLE"]),
        ("Бренд;Артикул;Бренд 2;Артикул 2;Артикул 3\nMAHLE;OC90;MANN;W712/75;OP570", ["OC90", "MAHLE"]),
        ("Бренд;Артикул;Бренд;Артикул\nMAHLE;OC90;MANN;W712/75", ["OC90", "MAHLE"]),
    ],
)
def test_the_makers_number_and_brand_are_found(text, part):
    assert read(text, "number brand")[0] == part


@pytest.mark.parametrize(
    ("header", "rows", "costs", "note"),
    [
        ("Артикул;Высота;Золотой", ["175;500", "190;1200", "225;310"], [500, 1200, 310], "look like prices"),
        ("Артикул;Розница;Бронза", ["650;500", "1560;1200", "400;310"], [500, 1200, 310], "look like prices"),
        ("Артикул;Отсрочка;Предоплата", ["550;500", "1320;1200", "341;310"], [500, 1200, 310], "steady markup"),
        ("", ["652,5;500", "1566;1200", "404,55;310"], [500, 1200, 310], "steady markup"),
        ("", ["500;650", "1200;1560", "310;400"], [500, 1200, 310], "steady markup"),
        ("", ["2;500;1000", "1;1200;1200", "10;310;3100"], [500, 1200, 310], "no header"),
        ("", ["1000;500;2", "2400;1200;2", "620;310;2"], [500, 1200, 310], "no header"),
        ("", ["500;900,5", "1200;700", "310;320"], [None] * 3, "neither is read"),
    ],
)
def test_a_cost_that_no_heading_names_is_told_by_its_values(header, rows, costs, note):
    lines = [f"{number};{row}" for number, row in zip(["W712/75", "7H0615301", "GK4471"], rows, strict=True)]
    found, notes = read("\n".join([header, *lines]), "cost")
    assert found == costs
    assert note in notes


@pytest.mark.parametrize("number", ["13011-97710 0,50", "MD-1234+0,25", "21083-1004015 (82,4)", "R977A 0,5мм"])
def test_a_repair_size_may_have_a_decimal_comma(number):
    assert read(f"Артикул;Цена\n{number};500", "number")[0] == [number]


def test_a_tariffs_price_is_not_lost_to_dashes_or_unclear_marks():
    assert read("Артикул;Предоплатный\nOC90;-\nOC91;5460", "cost")[0] == [None, 5460]
    assert "thousands" in read("Артикул;Предоплатный\nOC90;5,460", "cost")[1]


def test_repair_sizes_do_not_split_a_file_of_one_column():
    numbers = ["13011-97710 0,50", "13011-97710 0,25", "OC90"]
    assert read("\n".join(numbers), "number")[0] == numbers


@pytest.mark.parametrize("text", ["1450,50", "1 450,50", "125 450,50", "OC90,OC91", "W712/75, 12", "RUB 450,50"])
def test_other_commas_make_no_number(text):
    assert not likeness(text)


def test_an_autoload_workbook_gives_only_its_adverts():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ["Запчасти - Для автомобилей"],
        ["Уникальный идентификатор объявления", "Цена", "Номер детали OEM", "Производитель", "Количество", "Марка"],
        ["Обязательный", "Обязательный", "Необязательный"],
        ["Ваш код", "Цена в рублях", "Номер детали", "Бренд", "Количество", "Название"],
        ["a-1", 6900, "06K103977B, 06K103977C,", "VAG", 4, "Skoda"],
    ]:
        book.active.append(row)
    book.create_sheet("Спр-Для автомобилей").append(["A4 2001"])
    book.save(file)
    (*part, others), notes = read(file.getvalue(), "number brand cost own_price stock others")
    assert part == ["06K103977B", "VAG", None, 6900, None]
    assert [other.number for other in others] == ["06K103977C"]
    assert "refused" not in notes


def test_rows_are_read_like_a_file():
    assert read([Row(1, ["number", "cost"]), Row(2, ["OC90", "450"])], "number cost")[0] == ["OC90", 450]
