from datetime import timedelta

import pytest
from django.db.models import F

from avito_parser.articles.models import Batch
from avito_parser.batches.submitting import queue_searches
from avito_parser.parsing.models import Listing, Snapshot
from avito_parser.sandbox.market import Ad
from tests.support.rows import answers, finish, measure

NUMBER = "1K0615301"


def wait(days):
    Snapshot.objects.update(seen_at=F("seen_at") - timedelta(days=days))
    Listing.objects.update(removed_at=F("removed_at") - timedelta(days=days))


def refresh(market, old, kind=Batch.Kind.REFRESH, until_sure=True):
    """The pages that it took, and its figures."""
    batch = Batch.objects.create(kind=kind, part_list=old.part_list, cards_until_sure=until_sure)
    queue_searches(batch, old.part_list.rows.all())
    finish(market)
    batch.refresh_from_db()
    return batch.pages, answers(batch)[NUMBER]["figures"]


@pytest.fixture
def ads(market):
    return sorted(market.stock(NUMBER, good=5), key=lambda ad: ad.price)


def test_a_new_price_needs_no_card_and_every_verdict_holds(market, ads):
    ads[-1].condition = "Б/у"
    first = measure(market, NUMBER)
    wait(7)
    ads[0].price -= 100
    pages, figures = refresh(market, first)
    _, of_all_cards = refresh(market, first, until_sure=False)
    assert (pages, figures["lowest"], figures["highest"]) == (1, ads[0].price, ads[-2].price)
    assert (figures["median"], figures["confidence"]) == (of_all_cards["median"], of_all_cards["confidence"])


@pytest.mark.parametrize(
    ("kind", "until_sure", "days", "pages"),
    [("watch", True, 29, 1), ("watch", True, 31, 2), ("watch", False, 7, 6), ("again", True, 7, 2)],
)
def test_cards_hold_for_thirty_days_and_only_in_a_refresh(market, ads, kind, until_sure, days, pages):
    first = measure(market, NUMBER)
    wait(days)
    assert refresh(market, first, kind, until_sure)[0] == pages


def test_a_rewritten_listing_is_read_again(market, ads):
    first = measure(market, NUMBER)
    wait(7)
    ads[0].title += " оригинал"
    ads[0].condition = "Б/у"
    pages, figures = refresh(market, first)
    assert (pages, figures["lowest"]) == (2, ads[1].price)


def test_a_removed_listing_that_the_search_shows_again_is_read_again(market, ads):
    first = measure(market, NUMBER)
    wait(7)
    ads[0].removed = True
    refresh(market, first, until_sure=False)
    wait(7)
    ads[0].removed = False
    pages, figures = refresh(market, first)
    assert (pages, figures["lowest"]) == (2, ads[0].price)


def test_cards_that_hold_use_up_no_chances(market, ads):
    market.add(NUMBER, *(Ad(id, "Фильтр масляный", 4000 + id, f"Склад {id}", "В наличии.") for id in (1, 2, 3)))
    first = measure(market, NUMBER, cards_until_sure=True)
    assert not Snapshot.objects.filter(listing=3).exists()
    wait(7)
    assert [refresh(market, first)[0] for _ in range(2)] == [2, 1]
    assert Snapshot.objects.filter(listing=3).exists()


def test_cards_that_hold_do_not_make_too_few_pass(market, ads, settings):
    settings.MIN_PASSED_LISTINGS = 5
    ads[0].condition = "Б/у"
    first = measure(market, NUMBER)
    wait(7)
    refresh(market, first)
    assert Batch.objects.last().articles.get().state == "COMPLETED"
