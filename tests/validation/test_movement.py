"""How a part moves, by its whole searches."""

from datetime import datetime, timedelta
from importlib import import_module

import pytest
from django.urls import reverse
from django.utils import timezone

from avito_parser.articles.models import Part, PartList
from avito_parser.batches.pruning import prune_due
from avito_parser.console.templatetags.parts import part_url
from avito_parser.fleet import database
from avito_parser.parsing.models import Search
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import Answer, StopWord
from benchmarks.lifetimes import LAWS, LifetimeMarket, watch
from tests.support.clock import let_days_pass
from tests.support.rows import validate_all
from tests.support.searching import FAILS, now, offer, search

pytestmark = pytest.mark.django_db


def movement():
    figures = now()["figures"]
    return figures["days_on_market"], figures["gone_per_month"]


def week(number):
    """Four offers, of which the oldest gives way to a new one each week."""
    return [offer(id) for id in range(number + 1, number + 5)]


def test_too_little_history_gives_a_date_and_never_one_in_the_past(admin_client):
    search(*week(0))
    search(*week(1), after_days=7)
    known_from = datetime.fromisoformat(now()["figures"]["movement_from"])
    assert (movement(), round((known_from - timezone.now()) / timedelta(days=1))) == ((None, None), 13)
    page = part_url(Part.objects.get())
    assert f"known from {timezone.localtime(known_from):%d.%m}" in admin_client.get(page).text
    let_days_pass(14)
    assert "needs searches over three weeks" in admin_client.get(page).text


def test_bad_searches_reposts_and_pruning_leave_the_figures_true(settings, admin_client):
    settings.KEEP_DETAILS = timedelta(days=1)
    for number in range(3):
        search(*week(number), after_days=7)
    search(offer(4), total=30, after_days=2)
    search(FAILS, after_days=2)
    list(prune_due())
    assert Search.objects.filter(is_pruned=True).count() == 4
    search(offer(40, seller="Склад 4"), *week(3)[1:], after_days=3)

    assert movement() == (28, 4.29)
    assert now()["figures"]["movement_from"] is None
    report = reverse("list", args=[PartList.objects.get().pk])
    found = [
        admin_client.get(report, {"days_on_market_to": most}).context["shown"].paginator.count for most in (27, 29)
    ]
    assert found == [0, 1]


def test_a_verdict_that_moves_is_no_offer_that_goes():
    search(offer(1), offer(2), offer(3), offer(4, snippet="Новая оригинальная деталь, витринная."), offer(5))
    search(offer(5), offer(6), after_days=7)
    search(offer(5), offer(6), after_days=23)
    assert movement()[1] == 4

    decide_on_listing(Part.objects.get(), 1, False, "dealer")
    decide_on_listing(Part.objects.get(), 6, False, "dealer")
    decide_on_seller("Склад 2", "mine", "dealer")
    StopWord.objects.create(text="витринная")
    validate_all()
    assert movement() == (None, 1)


def test_the_upgrade_finds_the_offers_of_earlier_records():
    decide_on_seller("Склад 2", "mine", "dealer")
    search(offer(1), offer(2), offer(3, snippet="Б/у."), offer(4, title="Фильтр масляный", snippet="В наличии."))
    Answer.objects.update(offer_listings=None)
    database.execute(import_module("avito_parser.validation.migrations.0021_history")._NOTE_OFFERS)
    assert Answer.objects.exclude(article=None).get().offer_listings == [1]


def test_a_long_break_between_searches_tells_nothing():
    search(*week(0))
    search(*week(9), after_days=60)
    assert movement() == (None, None)


def test_both_figures_are_near_the_truth_of_a_simulated_market():
    [shares] = watch(LifetimeMarket(LAWS[:1], parts_per_law=1, offers=25, days=70, seed=1))
    assert (shares.days_on_market, shares.gone_per_month) == pytest.approx((1, 1), abs=0.2)
