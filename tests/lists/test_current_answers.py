"""A list shows its parts as of now, and a batch is a record."""

from avito_parser.articles.models import Part
from avito_parser.batches.controls import cancel
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.remeasuring import judge_again, measure_again, read_cards_again
from avito_parser.sandbox.market import Ad
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import StalePart
from tests.support.rows import add_numbers, answers, exported, finish, measure, validate_all

NUMBER = "1K0615301"
HEADER = "Артикул;Бренд;Закупка;Цена продажи"


def offer(market, *prices, number=NUMBER, seller=None):
    first = 8_000_000_000 + len(market.ads)
    ads = [
        Ad(first + place, f"Фильтр масляный {number}", price, seller or f"Склад {first + place}")
        for place, price in enumerate(prices)
    ]
    market.add(number, *ads)
    return ads


def figures(subject, number=NUMBER):
    return answers(subject)[number]["figures"]


def test_a_list_follows_the_market_and_its_batches_do_not(market):
    ads = offer(market, 1000, 1100, 1200)
    first = measure(market, HEADER, f"{NUMBER};VAG;700;1050", into="Stock")
    recorded = exported(first)
    assert (figures(first.part_list)["lowest"], figures(first.part_list)["rank"]) == (1000, 2)

    ads[0].price = 900
    measure(market, "Артикул;Бренд", f"{NUMBER};Volkswagen", into="Stock")

    now = answers(first.part_list)[NUMBER]
    assert (now["cost"], now["figures"]["lowest"], now["figures"]["confidence"]) == (700, 900, "high")
    assert now["changes"] == [{"kind": "price", "id": ads[0].id, "old_price": 1000, "price": 900}]
    assert exported(first) == recorded
    assert Part.objects.count() == 1


def test_a_decision_on_a_listing_acts_at_once_and_is_no_move_of_the_market(market):
    ads = offer(market, 1000, 1100, 1200, 1300)
    measure(market, NUMBER, into="Stock")
    batch = measure(market, NUMBER, into="Stock")

    decide_on_listing(Part.objects.get(), ads[0].id, False, "dealer")
    assert [figures(batch.part_list)[name] for name in ("lowest", "moves", "lowest_change")] == [1100, 0, 0]
    assert figures(batch)["lowest"] == 1000

    decide_on_listing(Part.objects.get(), ads[0].id, None, "dealer")
    assert figures(batch.part_list)["lowest"] == 1000


def test_a_decision_on_a_seller_touches_only_its_parts(market):
    offer(market, 1000, seller="Мой склад")
    offer(market, 500, 600, number="5Q0615301")
    part_list = measure(market, NUMBER, "5Q0615301").part_list

    decide_on_seller("мой  СКЛАД", "mine", "dealer")

    assert [each.part.number for each in StalePart.objects.all()] == [NUMBER]
    validate_all()
    assert (answers(part_list)[NUMBER]["outcome"], figures(part_list)["your_price"]) == ("ONLY_OWN", 1000)


def test_the_first_rival_undercuts(market):
    part_list = measure(market, HEADER, f"{NUMBER};VAG;700;1050").part_list
    offer(market, 1000)
    measure_again(part_list)
    finish(market)
    assert (figures(part_list)["undercut"], figures(part_list)["moves"]) == (True, 1)


def test_a_cancelled_or_suddenly_empty_search_replaces_nothing_until_the_next_agrees(market):
    offer(market, 1000, 1100)
    batch = measure(market, NUMBER, into="Stock")
    add_numbers(NUMBER, into="Stock")
    cancel(batch.part_list.batches.all())
    market.searches.clear()

    measure(market, NUMBER, into="Stock")
    now = answers(batch.part_list)[NUMBER]
    assert now["figures"]["lowest"] == 1000
    assert "a later search is in doubt" in now["problem"]

    measure(market, NUMBER, into="Stock")
    now = answers(batch.part_list)[NUMBER]
    assert (now["outcome"], [change["kind"] for change in now["changes"]]) == ("NO_RESULTS", ["gone", "gone"])


def test_cards_only_keeps_the_own_listing_and_judging_again_outlives_its_source(market):
    offer(market, 820, 840, 860)
    offer(market, 780, seller="Мой склад")
    decide_on_seller("Мой склад", "mine", "dealer")
    first = measure(market, NUMBER)
    cards = read_cards_again(first, first.articles.all())
    judged = judge_again(first, first.articles.all())
    finish(market)
    assert [figures(cards)[name] for name in ("your_price", "rank", "lowest", "moves")] == [780, 1, 820, None]
    recorded = [exported(cards), exported(judged)]

    delete_batch(first)
    validate_all()

    assert [exported(cards), exported(judged)] == recorded
    assert figures(first.part_list)["lowest"] == 820
