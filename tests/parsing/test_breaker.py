import pytest
from django.core.management import call_command
from django.db.models.functions import Now

from avito_parser.articles.models import Batch
from avito_parser.batches.status import read_status
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing.models import ObjectTask
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox import markup
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, make_due, visit_of

FORBIDDEN, UNKNOWN = visit_of("", 403), visit_of(markup.document("<p>Something new</p>"))


@pytest.fixture
def hand(market):
    add_items(*(ad.id for ad in market.stock("1K0615301", good=40)))
    add_proxies(30)
    return Hand(market)


def losses():
    return Proxy.objects.exclude(blocked_at=None).count(), ObjectTask.objects.filter(status="failed").count()


@pytest.mark.parametrize(("page", "lost"), [(FORBIDDEN, (5, 0)), (UNKNOWN, (0, 5))], ids=["block", "redesign"])
def test_a_site_wide_change_costs_the_threshold_however_many_pages_are_in_flight(hand, page, lost):
    crowd = [Hand() for _ in range(12)]
    assert all(each.take() for each in crowd)
    for each in crowd:
        each.meet(page)
    assert losses() == lost
    assert "in a row" in read_status()["paused"]
    assert not hand.take()

    call_command("resume")
    hand.meet(page)
    assert current_pause() is None


def test_a_good_page_in_flight_lifts_the_breakers_pause_but_not_the_operators(hand):
    good, other = hand.true_page(), Hand()
    for _ in range(5):
        other.meet(UNKNOWN)
    assert current_pause()
    hand.meet(good)
    assert current_pause() is None

    good = hand.true_page()
    call_command("pause")
    hand.meet(good)
    assert read_status()["paused"] == "the operator paused it"


def test_good_searches_do_not_hide_a_redesign_of_cards(hand):
    for index in range(5):
        hand.meet(UNKNOWN)
        if index < 4:
            hand.market.stock(f"N{index:05}", good=1)
            add_numbers(f"N{index:05}", priority=1)
            hand.meet(hand.true_page())
    assert "5 cards" in current_pause().reason.english


def test_wrong_passwords_dead_proxies_and_removed_cards_neither_count_nor_reset(hand):
    for _ in range(5):
        assert current_pause() is None
        for page in (visit_of("", 407), visit_of("", 407), visit_of(""), visit_of(markup.NOT_FOUND, 404), UNKNOWN):
            hand.meet(page)
    assert current_pause()


def test_losing_a_fifth_of_the_good_proxies_in_a_day_pauses_until_resumed(hand):
    Proxy.objects.update(last_good_at=Now())
    while hand.take():
        hand.meet(hand.true_page())
        hand.meet(FORBIDDEN)
        if current_pause():
            break
    hand.meet(hand.true_page())
    assert current_pause().reason.english.startswith("6 of 30")
    call_command("resume")
    hand.meet(FORBIDDEN)
    assert current_pause() is None


@pytest.mark.parametrize("place", [0, 2], ids=["first", "last"])
def test_one_address_that_is_always_refused_does_not_burn_a_new_pool(market, place):
    ids = [ad.id for ad in market.stock("1K0615301", good=3)]
    add_items(*ids)
    add_proxies(30)
    hand = Hand(market)
    while hand.take() or (make_due(ObjectTask) or hand.take()):
        hand.meet(FORBIDDEN if hand.job.task.listing_id == ids[place] else hand.true_page())
    assert (losses(), current_pause()) == ((4, 1), None)


def test_what_failed_is_queued_again_as_a_new_batch(market):
    add_numbers("FAILS100", "EMPTY100")
    add_proxies()
    hand = Hand(market)
    hand.meet(UNKNOWN)
    hand.read_all()
    call_command("retry_failed")
    assert list(Batch.objects.last().articles.values_list("number", "search__task__status")) == [
        ("FAILS100", "pending")
    ]


def test_a_proxy_counts_its_pages_walls_and_errors(hand):
    for page in (hand.true_page(), visit_of("", 500), visit_of("", 500), visit_of("", 429)):
        hand.meet(page)
    assert (hand.proxy.pages, hand.proxy.walls, hand.proxy.errors) == (1, 1, 2)
