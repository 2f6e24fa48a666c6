from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from avito_parser.articles.models import Article
from avito_parser.parsing.kept_pages import keep_page, kept_path
from avito_parser.parsing.models import CardRequest, CatalogTask, Listing, ObjectTask, Sighting
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox import markup, walls
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, make_due, visit_of

UNKNOWN = markup.document("<p>Something new</p>")


def statuses(task):
    task.refresh_from_db()
    return task.status, Proxy.objects.with_status().order_by("id").first().status


@pytest.mark.parametrize(
    "queue", [lambda: add_numbers("1K0615301"), lambda: add_items(7000000001)], ids=["search", "card"]
)
@pytest.mark.parametrize(
    ("html", "status", "expected"),
    [
        (walls.IP_NOTICE, 403, ("processing", "blocked")),
        ("", 407, ("pending", "resting")),
        (walls.CAPTCHA, 429, ("pending", "resting")),
        (walls.IP_NOTICE, 200, ("pending", "resting")),
        (walls.PROOF_OF_WORK, 439, ("pending", "resting")),
        ("", 503, ("pending", "in_use")),
        (UNKNOWN[:-20], 200, ("pending", "resting")),
        (UNKNOWN, 200, ("failed", "in_use")),
    ],
    ids=["403", "407", "captcha", "notice", "439", "503", "cut", "unknown"],
)
def test_a_page_decides_for_the_task_and_the_proxy(db, queue, html, status, expected):
    queue()
    add_proxies()
    assert statuses(Hand().meet(visit_of(html, status))) == expected


def test_the_page_of_a_removed_listing_removes_it_but_fails_a_search(db):
    add_numbers("1K0615301")
    add_items(7000000001)
    add_proxies()
    hand = Hand()
    assert [statuses(hand.meet(visit_of(markup.NOT_FOUND, 404)))[0] for _ in range(2)] == ["failed", "invalid"]
    assert Article.objects.get().state == "FAILED"
    assert CardRequest.objects.get().outcome == "removed"
    assert Listing.objects.get().removed_at


def test_the_card_of_another_listing_fails_the_task(market):
    add_items(7)
    add_proxies()
    task = Hand().meet(visit_of(markup.document(markup.card_body(market.stock("1K0615301", good=1)[0]))))
    assert task.outcome == "failed"
    assert CardRequest.objects.get().card is None


@pytest.mark.parametrize(("in_trouble", "wait"), [(0, 2), (60, 60), (90_000, 900)])
def test_trouble_waits_about_as_long_as_it_has_lasted(db, monkeypatch, in_trouble, wait):
    add_items(7)
    add_proxies()
    now = timezone.now()
    monkeypatch.setattr("avito_parser.fleet.database.now", lambda: now)
    ObjectTask.objects.update(troubled_since=now - timedelta(seconds=in_trouble))
    assert Hand().meet(visit_of("", 500)).ready_at == now + timedelta(seconds=wait)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed(db, status):
    add_items(7)
    add_proxies()
    before = timezone.now()
    Hand().meet(visit_of("", status, retry_after=timedelta(hours=1)))
    assert Proxy.objects.get().ready_at >= before + timedelta(hours=1)


@pytest.mark.parametrize(("others_succeed", "outcome"), [(True, "failed"), (False, "")])
def test_trouble_fails_a_task_only_while_others_succeed(db, settings, others_succeed, outcome):
    settings.TROUBLE_LIMIT = timedelta(minutes=25)
    add_items(7)
    add_proxies()
    for _ in range(4):
        hand = Hand()
        task = hand.meet(visit_of("", 500))
        hand.leave()
        make_due(ObjectTask)
        ObjectTask.objects.update(last_trouble_at=F("last_trouble_at") - timedelta(minutes=10))
        Proxy.objects.update(last_good_at=timezone.now() - timedelta(minutes=1 if others_succeed else 60))
    assert task.outcome == outcome


def test_an_address_that_is_always_refused_costs_three_good_proxies(db):
    add_items(7)
    add_proxies(10)
    Proxy.objects.update(last_good_at=timezone.now())
    hand = Hand()
    while hand.take():
        task = hand.meet(visit_of("", 403))
        make_due(ObjectTask)
    assert (task.outcome, Proxy.objects.usable().count()) == ("failed", 7)


def test_a_search_goes_on_after_its_checkpoint(market):
    ads = market.stock("1K0615301", good=120)
    add_numbers("1K0615301")
    add_proxies()
    first, second = Hand(market), Hand(market)
    first.meet(first.true_page())
    first.leave()
    assert Article.objects.get().state == "CATALOG_PARSING"
    assert second.take().url.endswith("q=1K0615301&s=104&p=2")
    second.read_all()
    assert [each.listing_id for each in Sighting.objects.order_by("id")] == [ad.id for ad in ads]
    assert Article.objects.get().state == "CATALOG_PARSED"


@pytest.mark.parametrize(("resumed", "pages_loaded"), [(False, 2), (True, 3)])
def test_a_page_with_nothing_new_ends_the_search_but_is_forgiven_once_after_resuming(market, resumed, pages_loaded):
    market.stock("1K0615301", good=200)
    add_numbers("1K0615301")
    add_proxies()
    hand = Hand(market)
    first_page = hand.true_page()
    while hand.take():
        hand.meet(first_page)
        if resumed:
            hand.leave()
            hand = Hand(market)
    assert CatalogTask.objects.get().checkpoint == pages_loaded


def test_only_a_surely_empty_first_page_means_no_results(market):
    add_numbers("1K0615301", "1K0615302")
    add_proxies()
    hand = Hand(market)
    hand.meet(hand.true_page())
    hand.meet(visit_of(markup.document(markup.search_body(market.stock("other", good=3), page=9))))
    assert [article.state for article in Article.objects.order_by("id")] == ["NO_RESULTS", "FAILED"]


def test_kept_pages_stay_within_their_cap(settings, tmp_path):
    settings.DATA_DIR, settings.KEPT_PAGES_MB = tmp_path, 1
    for index in range(5):
        keep_page(f"task-{index}", "x" * 400_000, b"png")
    assert 0 < sum(path.stat().st_size for path in kept_path("any", "png").parent.iterdir()) <= 2**20
