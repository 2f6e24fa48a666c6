"""A seller's page and its figures, on histories whose truth is known."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from django.urls import reverse

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.controls import cancel
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.freeing import drop_verdicts, prune_searches
from avito_parser.batches.remeasuring import judge_again, read_cards_again
from avito_parser.parsing.models import Search, Seller
from avito_parser.reports.following import CutCount, falls_in
from avito_parser.reports.part_searches import Searched
from avito_parser.reports.price_trend import trend, weekly_ratios
from avito_parser.reports.rivals import one_rival
from avito_parser.sandbox.market import Ad
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import Answer
from tests.console.test_api import client_of
from tests.support.browsing import browse
from tests.support.clock import let_days_pass
from tests.support.rows import add_numbers, exported, finish, measure, validate_all

NUMBERS = ("1K0615301", "5Q0615301", "8K0615301")
QUICK, FIRM, CUTTER, DEAR = "Быстрый", "Твёрдый", "Резак", "Дорогой"
START = datetime(2026, 1, 5, 12, tzinfo=UTC)


def shelf(market, number):
    """The ads of one part, by seller."""
    first = 100 * NUMBERS.index(number) + 1
    prices = {QUICK: 1000, FIRM: 1020, CUTTER: 1100, DEAR: 1400}
    title = f"Диск тормозной {number}"
    ads = {name: Ad(id, title, price, name) for id, (name, price) in enumerate(prices.items(), first)}
    market.add(number, *ads.values())
    return ads


def week(market, numbers=NUMBERS[:1], **options):
    let_days_pass(7)
    return measure(market, *numbers, into="Stock", **options)


def relist(market, number, ad, **changes):
    market.searches[number].remove(ad)
    market.add(number, replace(ad, id=ad.id + 1000, **changes))


def seller_named(name):
    return Seller.objects.exclude(profile="").get(name=name)


def history(name):
    return one_rival(seller_named(name), PartList.objects.get(name="Stock"))


def line(name):
    return [point["to_others"] for point in history(name)["price_history"]]


def cuts_met(name):
    return sum(history(name)["following"][kind] for kind in ("cuts", "unsettled", "unordered"))


def page(client, subject, name, **query):
    route = "list_rival" if isinstance(subject, PartList) else "rival"
    return client.get(reverse(route, args=[subject.pk]), {"seller": seller_named(name).pk, **query})


def make_story(market):
    """One seller cuts three parts. Another follows in a week, once by reposting, and a third never does."""
    shelves = {number: shelf(market, number) for number in NUMBERS}
    first = week(market, NUMBERS)
    for ads in shelves.values():
        ads[CUTTER].price = 900
    week(market, NUMBERS)
    shelves[NUMBERS[0]][QUICK].price = 890
    shelves[NUMBERS[1]][QUICK].price = 910
    relist(market, NUMBERS[2], shelves[NUMBERS[2]][QUICK], price=900)
    week(market, NUMBERS)
    week(market, NUMBERS)
    return first


def test_a_follower_and_a_firm_seller_on_the_page_in_the_api_and_for_the_exports(market, admin_client, admin_user):
    first = make_story(market)
    stock = first.part_list

    quick = page(admin_client, stock, QUICK)
    assert "Followed 3 of 3 cuts." in quick.text
    assert "Usually within 14 days." in quick.text
    assert line(QUICK) == [round(ratio - 1, 4) for ratio in (1000 / 1100, 1000 / 1020, 900 / 1020, 900 / 1020)]
    assert "Followed 0 of 3 cuts." in page(admin_client, stock, FIRM).text
    assert "So far: 0." in page(admin_client, stock, DEAR).text
    assert "So far: 1." in page(admin_client, stock, QUICK, q=NUMBERS[0]).text
    in_export = {each["name"]: each for each in exported(stock)["sellers"]}
    for field in ("following", "price_history"):
        assert [in_export[name][field] for name in (QUICK, FIRM)] == [history(name)[field] for name in (QUICK, FIRM)]

    record = page(admin_client, first, QUICK)
    assert [offer["price"] for offer in record.context["rows"]] == [1000] * 3
    assert "follow a cut" not in record.text

    api = client_of(admin_user)
    keys = {each["name"]: each["key"] for each in api.get(f"/api/lists/{stock.pk}/sellers").json()["sellers"]}
    seller = api.get(f"/api/lists/{stock.pk}/sellers/{keys[QUICK]}", {"limit": 2}).json()
    assert seller["key"] == keys[QUICK] == str(seller_named(QUICK).pk)
    assert (seller["count"], len(seller["offers"]), seller["following"]["within_days"]) == (3, 2, 14)
    assert date.fromisoformat(seller["price_history"][0]["week"]).weekday() == 0
    assert api.get(f"/api/lists/{stock.pk}/sellers/{'9' * 19}").status_code == 404

    decide_on_seller(CUTTER, "mine", "dealer")
    validate_all()
    assert history(QUICK)["following_you"]["followed"] == 3
    assert "When the cut is yours" in page(admin_client, stock, QUICK).text
    assert "This seller is you" in page(admin_client, stock, CUTTER).text

    back = admin_client.post(
        reverse("list_rate_rival", args=[stock.pk], query={"seller": keys[CUTTER]}),
        {"seller": CUTTER, "standing": "block"},
        follow=True,
    )
    assert "You have blocked this seller" in back.text
    assert cuts_met(QUICK) == 0


def test_only_whole_stored_searches_at_the_lists_address_count(market, settings):
    settings.CARD_MAX_AGE = timedelta(0)
    ads = shelf(market, NUMBERS[0])
    week(market)
    pruned = week(market)
    prune_searches([pruned.articles.get().search_id])
    drop_verdicts(Answer.objects.filter(article__batch=pruned))

    ads[CUTTER].price = 900
    short = week(market)
    Search.objects.filter(articles__batch=short).update(is_whole=False, problem="short")
    cancel(Batch.objects.filter(pk=add_numbers(NUMBERS[0], into="Stock").pk))
    measure(market, NUMBERS[0], into="Kazan", search_path="/kazan/zapchasti_i_aksessuary")
    ads[CUTTER].price = 1100
    last = week(market)
    ads[CUTTER].price = 900
    cards = read_cards_again(last.part_list, last.part_list.rows.all())
    finish(market)
    judge_again(cards, cards.articles.all())
    validate_all()

    assert line(QUICK) == [-0.0909] * 2
    assert (cuts_met(QUICK), history(QUICK)["following"]["unknown"]) == (0, "few_searches")


@pytest.mark.parametrize("is_relisted", [False, True])
def test_a_verdict_that_moves_is_no_cut_and_does_not_move_the_line(market, is_relisted):
    ads = shelf(market, NUMBERS[0])
    ads[CUTTER].price = 900
    first = week(market)
    part = first.articles.get().part
    decide_on_listing(part, ads[CUTTER].id, False, "dealer")
    week(market)
    assert line(QUICK) == [-0.1736] * 2

    decide_on_listing(part, ads[CUTTER].id, None, "dealer")
    delete_batch(first)
    if is_relisted:
        relist(market, NUMBERS[0], ads[CUTTER])
    week(market)
    assert line(QUICK) == [-0.0196] * 2
    assert cuts_met(QUICK) == 0


def test_a_cut_by_the_dealers_own_listing_is_told_apart(market):
    ads = shelf(market, NUMBERS[0])
    decide_on_seller(CUTTER, "mine", "dealer")
    week(market)
    ads[CUTTER].price = 900
    week(market)
    assert history(QUICK)["following_you"]["unsettled"] == 1
    assert line(QUICK) == [-0.1736] * 2


def test_the_chart_is_drawn_on_a_phone(market, admin_client, live_server):
    ads = shelf(market, NUMBERS[0])
    week(market)
    ads[QUICK].price = 990
    address = reverse("list_rival", args=[week(market).part_list_id], query={"seller": seller_named(QUICK).pk})

    def walk(browser_page):
        browser_page.goto(address)
        assert browser_page.evaluate("Chart.getChart('seller-chart').data.datasets[0].data") == [-0.0909, -0.1]
        assert browser_page.evaluate("document.documentElement.scrollWidth") <= 390

    browse(live_server.url, admin_client, walk, width=390)


def test_a_garbled_key_gets_a_plain_message(admin_client):
    address = reverse("list_rival", args=[PartList.objects.create(name="Stock").pk])
    for key in ("", "12", "abc", "-1", "\0", "²", "9" * 19, "9" * 5000):
        assert "No such seller is known." in admin_client.get(address, {"seller": key}).text


def searches(*prices):
    """A week apart. Seller 1 is the one in question."""
    times = [START + timedelta(weeks=place) for place in range(len(prices))]
    return [Searched(0, at, at.date(), set(), each) for at, each in zip(times, prices, strict=True)]


@pytest.mark.parametrize(
    ("theirs", "rivals_prices", "counts"),
    [
        ((1000, 1000, 1000, 900), (1100, 900, 900, 900), ([21], 0, 0, 0)),
        ((1000, 1000, 900), (None, 900, 900), ([14], 0, 0, 0)),
        ((1000, 1000, 970, 970), (1100, 900, 900, 900), ([], 1, 0, 0)),
        ((1000, 1000, 999, 999), (1100, 990, 990, 990), ([], 1, 0, 0)),
        ((1000, 1000, 1000), (1100, 900, 900), ([], 0, 1, 0)),
        ((1000, 1000, 1000, 900), (1100, 900, 1100, 1100), ([], 0, 1, 0)),
        ((1000, 1000, None, 900), (1100, 900, 900, 900), ([], 0, 1, 0)),
        ((1000, 900, 900), (1100, 900, 900), ([], 0, 0, 1)),
        ((1000, 1200, 1000), (1100, 1100, 1100), ([], 0, 0, 0)),
        ((1000, 1000, 1000), (900, None, 900), ([], 0, 0, 0)),
    ],
    ids=["late", "newcomer", "not near", "token", "recent", "withdrawn", "left", "together", "own rise", "reposted"],
)
def test_what_counts_as_a_cut_and_as_following_it(theirs, rivals_prices, counts):
    pairs = zip(theirs, rivals_prices, strict=True)
    part = searches(*({seller: price for seller, price in enumerate(pair, 1) if price} for pair in pairs))
    count = CutCount(1)
    count.add_part(part, falls_in(part))
    assert (count.days_to_follow, count.not_followed, count.unsettled, count.unordered) == counts


def test_the_mix_of_parts_does_not_move_the_line():
    first, second, third = (each.week for each in searches({}, {}, {}))
    cheap_and_early = {first: 0.8, third: 0.8}
    dear_and_late = {second: 1.2, third: 1.2}
    assert trend([cheap_and_early, dear_and_late, dear_and_late]) == [
        (first, 0.2, 1),
        (second, 0.2, 2),
        (third, 0.2, 3),
    ]


def test_the_line_ends_where_the_sellers_own_verdict_moved():
    part = searches({1: 1500, 2: 1000}, {1: 900, 2: 1000}, {1: 800, 2: 1000})
    part[1].unsure = {1}
    assert list(weekly_ratios(1, part).values()) == [0.8, 0.9]
