"""A stock such as 1,500, whose mark may stand for thousands or for decimals."""

import pytest

from avito_parser.articles.importing import PriceList
from avito_parser.common.brands import BrandList
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row


def read(source):
    prices = PriceList(ImportReport(), BrandList([]))
    stock = [entry.stock for entry in prices.entries(source)]
    return stock, [str(note) for note in prices.report.notes]


def price_list(headings, *stock):
    rows = [f"W712/7{place};{cells}" for place, cells in enumerate(stock)]
    return "\n".join([f"Артикул;{headings}", *rows]).encode()


@pytest.mark.parametrize("cell", ["1,500", "1.500", ">1,000 шт."])
def test_beside_bare_counts_it_is_left_out_with_a_warning(cell):
    stock, notes = read(price_list("Остаток", "12", cell))
    assert stock == [12, None]
    assert notes == [
        f"line 3: warning {cell}: the stock is left out, because "
        "the mark may stand for thousands or for decimals: write it as 1500 or 1,50"
    ]


def test_one_such_warehouse_leaves_the_sum_unknown():
    stock, notes = read(price_list("Остаток Тверь;Остаток Омск", "1;2", "3;1,500"))
    assert stock == [3, None]
    assert len(notes) == 1


@pytest.mark.parametrize(
    ("cells", "stock"),
    [(["12,000", "0", "1,500"], [12, 0, 1]), (["12", "2,5", "1,125"], [12, 2, 1]), (["12", "1 500"], [12, 1500])],
)
def test_a_column_that_shows_what_its_mark_means_is_read(cells, stock):
    assert read(price_list("Остаток", *cells)) == (stock, [])


def test_a_number_in_a_workbook_is_not_in_doubt():
    rows = [
        Row(1, ["Артикул", "Остаток"]),
        Row(2, ["W712/75", "12"], values=["W712/75", 12]),
        Row(3, ["W712/76", "1.125"], values=["W712/76", 1.125]),
    ]
    assert read(rows) == ([12, 1], [])
