from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import read_cards_again
from avito_parser.batches.watches import set_watch
from avito_parser.parsing.models import CatalogTask, ObjectTask, Snapshot
from avito_parser.reports.rows import report_rows
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox import markup
from avito_parser.validation.decisions import decide_on_listing
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, measure, read_all, validate_all, visit_of

NUMBER = "1K0 615 301"


def stock(market, *prices, number=NUMBER):
    ads = market.stock(number, good=len(prices))
    for index, (ad, price) in enumerate(zip(ads, prices, strict=True)):
        ad.price, ad.seller = price, f"Магазин {index % 4}"
    return ads


def figures(batch, *names):
    return list(report_rows(batch).order_by("id").values_list(*names))


def age_snapshots(hours):
    Snapshot.objects.update(seen_at=F("seen_at") - timedelta(hours=hours))


def test_the_figures_are_of_listings_that_are_confirmed_and_still_there(market):
    removed, cheapest, _, _, bargain, _, _ = stock(market, 4000, 5000, 6000, 8000, 1000, None, 7000)
    removed.removed = True
    batch = measure(market, "Артикул;Цена", f"{NUMBER};4200")
    assert figures(batch, "found", "passed", "sellers", "lowest", "median", "highest", "margin") == [
        (7, 4, 3, 5000, 6500, 8000, 800)
    ]
    assert figures(batch, "cheapest_listing", "cheapest_shows_number", "too_cheap_listing") == [
        (cheapest.id, True, bargain.id)
    ]
    decide_on_listing(batch.articles.get().part, bargain.id, True, "admin")
    assert figures(batch.part_list, "lowest", "too_cheap_listing") == [(1000, None)]


def test_a_failed_search_is_unknown_and_an_empty_one_is_zero(market):
    batch = add_numbers("FAILS100", "EMPTY100", "WAITS100")
    add_proxies()
    hand = Hand(market)
    hand.meet(visit_of(markup.document("?")))
    hand.meet(hand.true_page())
    assert figures(batch, "found", "lowest") == [(None, None), (0, None), (None, None)]


@pytest.mark.parametrize(("hours", "demand"), [(48, (15, 1)), (11, (None, 0))])
def test_demand_needs_two_readings_twelve_hours_apart(market, settings, hours, demand):
    settings.CARD_MAX_AGE = timedelta(0)
    watched, reset = stock(market, 5000, 5000)
    measure(market, NUMBER)
    age_snapshots(hours)
    watched.views, reset.views, watched.price, reset.price = watched.views + 30, 0, 5500, 5500
    batch = measure(market, NUMBER)
    assert figures(batch, "views_per_day", "listings_with_views", "change") == [
        (demand[0] and pytest.approx(demand[0], rel=0.01), demand[1], pytest.approx(0.1))
    ]


def test_cards_only_loads_no_search_and_leaves_the_old_report_as_it_was(market):
    (ad,) = stock(market, 5000)
    stock(market, 7000, number="5Q0615301")
    old = measure(market, NUMBER, "5Q0615301")
    age_snapshots(24)
    ad.views, ad.price = ad.views + 7, 5200
    new = read_cards_again(old, report_rows(old).filter(lowest__lt=6000))
    validate_all()
    read_all(market)
    assert figures(new, "state", "lowest", "views_per_day") == [("COMPLETED", 5200, pytest.approx(7, rel=0.01))]
    assert (figures(old, "lowest"), CatalogTask.objects.count()) == ([(5000,), (7000,)], 2)


@pytest.mark.parametrize(
    ("options", "read"), [({"card_limit": 2}, [0, 2]), ({"card_limit": 0}, []), ({"least_price": 5500}, [1, 2])]
)
def test_a_batch_chooses_its_cards(market, options, read):
    ads = stock(market, 5000, 7000, 6000)
    assert measure(market, NUMBER, **options).articles.get().state == "COMPLETED"
    assert sorted(ObjectTask.objects.values_list("listing", flat=True)) == sorted(ads[index].id for index in read)


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("sort=-lowest", ["5Q0615301", NUMBER, "EMPTY100"]),
        ("q=1k0-6153", [NUMBER]),
        ("state=NO_RESULTS", ["EMPTY100"]),
        ("price_from=6000&page=99", ["5Q0615301"]),
        ("price_from=nan&sort=password", []),
    ],
)
def test_the_report_sorts_filters_and_searches(market, admin_client, query, numbers):
    stock(market, 5000)
    stock(market, 7000, number="5Q0615301")
    batch = measure(market, "EMPTY100", NUMBER, "5Q0615301")
    for address in (reverse("report", args=[batch.pk]), reverse("list", args=[batch.part_list_id])):
        assert [row.number for row in admin_client.get(f"{address}?{query}").context["shown"]] == numbers


def test_a_batch_of_listing_ids_has_a_report_too(market, admin_client):
    (ad,) = stock(market, 5000)
    batch = add_items(ad.id, 8_000_000_000)
    assert admin_client.get(reverse("dashboard")).context["progress"]["total"] == 2
    assert "8000000000" in admin_client.get(reverse("report", args=[batch.pk])).text


def test_a_watch_leaves_alone_the_parts_that_are_being_measured(market, admin_client):
    batch = add_numbers(NUMBER)
    admin_client.post(reverse("act", args=[batch.pk]), {"action": "save", "name": "Daily", "priority": 7})
    assert (Batch.objects.get().name, CatalogTask.objects.get().priority) == ("Daily", 7)
    set_watch(batch.part_list, 1)
    assert plan_all() == []
    read_all(market)
    let_days_pass(2)
    assert len(plan_all()) == 1
    assert plan_all() == []
