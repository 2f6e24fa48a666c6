"""What waits for the dealer's eye, and in which order."""

from avito_parser.articles.models import ListRow, Part
from avito_parser.reports.review import review_json, review_queue
from avito_parser.sandbox.market import Ad
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from tests.support.rows import measure, validate_all

HEADER = "Артикул;Бренд;Остаток"
FIRST, SECOND, THIRD = "1K0615301", "5Q0615301", "8K0615301"


def offer(market, number, *prices, title="Фильтр масляный {}", **others):
    first = 8_000_000_000 + len(market.ads)
    ads = [
        Ad(first + place, title.format(number), price, **{"seller": f"Склад {first + place}", **others})
        for place, price in enumerate(prices)
    ]
    market.add(number, *ads)
    return ads


def unconfirmed(market, number, *prices, **others):
    return offer(market, number, *prices, title="Фильтр масляный", description="В наличии.", **others)


def with_the_number_alone(market, number, *prices):
    return offer(market, number, *prices, description="В наличии.")


def stakes(part_list, chosen=None, **paging):
    return [(item.number, item.price, item.at_stake) for item in review_queue(part_list, chosen).items(**paging)]


def three_parts(market):
    offer(market, FIRST, 1000)
    unconfirmed(market, FIRST, 900, 700, 1000, 1200)
    offer(market, SECOND, 5000)
    unconfirmed(market, SECOND, 4500)
    with_the_number_alone(market, THIRD, 800, 600)
    unconfirmed(market, THIRD, 500)
    return measure(market, HEADER, f"{FIRST};VAG;4", f"{SECOND};VAG;", f"{THIRD};VAG;1").part_list


def test_the_most_money_comes_first_and_the_cheapest_first_where_there_is_no_price(market):
    part_list = three_parts(market)
    in_order = [
        (FIRST, 700, 1200),
        (THIRD, 600, 600),
        (THIRD, 800, 600),
        (SECOND, 4500, 500),
        (FIRST, 900, 400),
        (THIRD, 500, 50),
    ]
    queue = review_queue(part_list)

    assert stakes(part_list) == in_order
    assert (queue.count(), queue.total_at_stake()) == (6, 1200 + 600 + 500)
    assert [stakes(part_list, offset=place, limit=1)[0] for place in range(6)] == in_order
    skipped = [(item.part_id, item.listing_id) for item in queue.items(limit=3)]
    assert stakes(part_list, limit=1, without=skipped) == [in_order[3]]
    assert stakes(part_list, [ListRow.objects.get(number=SECOND).pk]) == [in_order[3]]
    assert [(each["number"], each["price"], each["at_stake"]) for each in review_json(part_list)] == in_order
    nothing = review_queue(part_list, [])
    assert (nothing.items(), nothing.count(), nothing.total_at_stake()) == ([], 0, 0)


def test_a_confirmation_takes_out_the_dearer_listings_and_undoing_it_brings_them_back(market):
    part_list = three_parts(market)
    before = stakes(part_list)
    [item] = review_queue(part_list).items(offset=1, limit=1)
    part = Part.objects.get(pk=item.part_id)

    decide_on_listing(part, item.listing_id, True, "dealer")
    assert [each for each in stakes(part_list) if each[0] == THIRD] == [(THIRD, 500, 100)]

    decide_on_listing(part, item.listing_id, None, "dealer")
    assert stakes(part_list) == before


def test_rows_of_one_part_add_their_stock_and_what_is_out_of_stock_comes_last(market):
    part_list = three_parts(market)
    ListRow.objects.exclude(number=SECOND).update(stock=0)
    twin = ListRow.objects.get(number=SECOND)
    twin.pk, twin.stock = None, 2
    twin.save()

    assert [(price, at_stake) for _number, price, at_stake in stakes(part_list)] == [
        (4500, 1500),
        *((price, 0) for price in (600, 800, 700, 900, 500)),
    ]
    assert stakes(part_list, [twin.pk]) == [(SECOND, 4500, 1000)]


def test_only_a_listing_that_would_become_the_lowest_price_waits(market):
    offer(market, FIRST, 1000, 1100, 1200)
    waiting, rejected, _under_the_floor, _placeholder, _no_price = unconfirmed(market, FIRST, 700, 710, 300, 1, None)
    unconfirmed(market, FIRST, 720, reserved=True)
    unconfirmed(market, FIRST, 730, removed=True)
    unconfirmed(market, FIRST, 740, seller="Мой склад")
    unconfirmed(market, FIRST, 750, seller="Обманщик")
    part_list = measure(market, FIRST).part_list
    part = Part.objects.get()
    decide_on_listing(part, rejected.id, False, "dealer")
    decide_on_seller("Мой склад", "mine", "dealer")
    decide_on_seller("Обманщик", "block", "dealer")
    validate_all()

    assert stakes(part_list) == [(FIRST, 700, 300)]
    decide_on_listing(part, waiting.id, True, "dealer")
    assert (stakes(part_list), part.answers.get(article=None).lowest) == ([], 700)
