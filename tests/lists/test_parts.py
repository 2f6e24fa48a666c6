"""Which part a row stands for, and what an upload leaves of a list."""

import pytest

from avito_parser.articles.models import ListRow, Part, PartList
from avito_parser.validation.decisions import decide_on_listing
from tests.support.rows import add_numbers, answers, measure, upload, validate_all

NUMBER = "1K0615301"
BRANDED = "Артикул;Бренд"


def lines(number, brand):
    return (BRANDED, f"{number};{brand}") if brand else (number,)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((NUMBER, "VAG"), (NUMBER, "")),
        ((NUMBER, ""), (NUMBER, "VAG")),
        ((NUMBER, "VAG"), ("1к0 615-301", "Volkswagen")),
        (("A0004203002", "Mercedes"), ("000 420 30 02", "Mercedes-Benz")),
        (("04892339AA", "Chrysler"), ("4892339AA", "Mopar")),
    ],
)
def test_a_part_keeps_its_decisions_and_history_under_another_spelling(market, first, second):
    ads = market.stock(first[0], good=3)
    if not market.search(second[0]):
        market.add(second[0], *ads)
    measure(market, *lines(*first))
    decide_on_listing(Part.objects.get(), ads[0].id, False, "dealer")

    batch = measure(market, *lines(*second))

    (now,) = answers(batch.part_list).values()
    assert Part.objects.get().brand == (first[1] or second[1])
    assert now["listings"][0]["rejected_by"] == "operator"
    assert now["changes"] == []


def test_a_row_with_no_brand_is_not_guessed_among_two_brands_unless_its_list_has_one(db):
    add_numbers(BRANDED, f"{NUMBER};VAG", into="Stock")
    add_numbers(BRANDED, f"{NUMBER};Febi", into="Cheap")
    assert add_numbers(NUMBER, into="Stock").articles.get().part.brand == "VAG"
    assert add_numbers(NUMBER, into="Other").articles.get().part.brand == ""
    assert Part.objects.count() == 3


def test_a_column_that_the_file_lacks_keeps_its_values_and_an_empty_cell_does_not(db):
    add_numbers("Артикул;Бренд;Закупка;Цена продажи;Остаток", f"{NUMBER};VAG;700;1050;4", into="Stock")
    add_numbers("Артикул;Цена продажи;Остаток", f"{NUMBER};990;", "5Q0615301;500;1", into="Stock")
    assert list(ListRow.objects.order_by("id").values_list("brand", "cost", "own_price", "stock")) == [
        ("VAG", 700, 990, None),
        ("", None, 500, 1),
    ]


def test_a_file_with_no_usable_row_leaves_the_list_alone(db):
    add_numbers(NUMBER, into="Stock")
    assert upload("", into="Stock")[0] is None
    assert PartList.objects.get().rows.get().number == NUMBER


@pytest.mark.parametrize(("into", "least_price"), [("Stock", None), ("Other", None), ("Other", 10)])
def test_a_part_that_dropped_out_comes_back_with_its_answer_and_no_page_loaded(market, into, least_price):
    market.stock(NUMBER, good=3)
    measured = answers(measure(market, NUMBER, into="Stock"))[NUMBER]
    measure(market, "5Q0615301", into="Stock")

    assert add_numbers(NUMBER, into=into, least_price=least_price, skip_processed=True) is None
    validate_all()

    assert answers(PartList.objects.get(name=into))[NUMBER]["figures"]["lowest"] == measured["figures"]["lowest"]
