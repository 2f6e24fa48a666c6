"""What waits for the dealer's eye, and in which order."""

from avito_parser.articles.models import ListRow, Part
from avito_parser.reports.review import review_queue
from avito_parser.sandbox.market import Ad
from avito_parser.validation.decisions import decide_on_listing
from tests.support.rows import measure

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


def stakes(part_list, chosen=None, **paging):
    return [(item.number, item.price, item.at_stake) for item in review_queue(part_list, chosen).items(**paging)]


def three_parts(market):
    offer(market, FIRST, 1000)
    unconfirmed(market, FIRST, 900, 700, 1000, 1200)
    offer(market, SECOND, 5000)
    unconfirmed(market, SECOND, 4500)
    unconfirmed(market, THIRD, 800, 100, 600)
    return measure(market, HEADER, f"{FIRST};VAG;4", f"{SECOND};VAG;", f"{THIRD};VAG;1").part_list


def test_the_most_money_comes_first_and_the_cheapest_first_where_there_is_no_price(market):
    part_list = three_parts(market)
    in_order = [
        (FIRST, 700, 1200),
        (THIRD, 100, 600),
        (THIRD, 600, 600),
        (THIRD, 800, 600),
        (SECOND, 4500, 500),
        (FIRST, 900, 400),
    ]
    queue = review_queue(part_list)

    assert stakes(part_list) == in_order
    assert (queue.count(), queue.total_at_stake()) == (6, 1200 + 600 + 500)
    assert [stakes(part_list, offset=place, limit=1)[0] for place in range(6)] == in_order
    skipped = [(item.part_id, item.listing_id) for item in queue.items(limit=4)]
    assert stakes(part_list, limit=1, without=skipped) == [in_order[4]]
    assert stakes(part_list, [ListRow.objects.get(number=SECOND).pk]) == [in_order[4]]
    nothing = review_queue(part_list, [])
    assert (nothing.items(), nothing.count(), nothing.total_at_stake()) == ([], 0, 0)


def test_a_confirmation_takes_out_the_dearer_listings_and_undoing_it_brings_them_back(market):
    part_list = three_parts(market)
    before = stakes(part_list)
    [item] = review_queue(part_list).items(offset=2, limit=1)
    part = Part.objects.get(pk=item.part_id)

    decide_on_listing(part, item.listing_id, True, "dealer")
    assert [each for each in stakes(part_list) if each[0] == THIRD] == [(THIRD, 100, 500)]

    decide_on_listing(part, item.listing_id, None, "dealer")
    assert stakes(part_list) == before
