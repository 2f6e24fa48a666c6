"""A repost is the same offer, with its decision, its age and its prices."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection

from avito_parser.articles.models import Batch, ListRow, Part
from avito_parser.batches.deleting import clear_data, delete_batch
from avito_parser.batches.pruning import prune_due
from avito_parser.console.deciding import decide_listing
from avito_parser.console.templatetags.parts import part_url
from avito_parser.parsing.models import ObjectTask, Sighting
from avito_parser.validation import traces
from avito_parser.validation.decisions import decide_on_listing
from avito_parser.validation.models import ListingDecision, PrunedSearch
from tests.support.clock import let_days_pass
from tests.support.rows import answers
from tests.support.searching import FAILS, NUMBER, now, offer, search

pytestmark = pytest.mark.django_db

RIVAL = offer(9, 2000)
VAGUE = {"title": "Фильтр масляный", "snippet": "Отправка в день заказа."}


def cheap(id, price=1500, **others):
    return offer(id, price, **{"seller": "Олег"} | others)


def decide(listing_id, passed, market=""):
    decide_on_listing(Part.objects.get(), listing_id, passed, "dealer", market)


def lowest():
    return now()["figures"]["lowest"]


def listing(id):
    return next(each for each in now()["listings"] if each["id"] == id)


def reject_first(*others, **words):
    batch = search(cheap(1, **words), RIVAL, *others)
    decide(1, False)
    return batch


def test_a_rejection_follows_a_chain_of_reposts_into_the_record_and_costs_no_card():
    reject_first()
    search(cheap(2), RIVAL)
    batch = search(cheap(3), RIVAL, cards={})

    assert lowest() == answers(batch)[NUMBER]["figures"]["lowest"] == 2000
    assert list(ObjectTask.objects.values_list("listing", flat=True)) == [RIVAL.id]
    assert (listing(3)["earlier_ids"], listing(3)["rejected_by"]) == ([1, 2], "operator")


def test_a_repost_keeps_its_age_and_prices_and_is_no_change(admin_client):
    search(cheap(1), RIVAL)
    search(cheap(2), RIVAL, offer(8, 2100), after_days=7)
    assert [change["id"] for change in now()["changes"]] == [8]

    search(cheap(3, 1400), RIVAL, offer(8, 2100), after_days=7)
    assert now()["changes"] == [{"kind": "price", "id": 3, "old_price": 1500, "price": 1400}]
    assert [(listing(id)["age_days"], listing(id)["age_is_known"]) for id in (3, 8)] == [(14, False), (7, True)]
    assert [(point["id"], point["price"]) for point in listing(3)["price_history"]] == [(1, 1500), (2, 1500), (3, 1400)]
    decide(1, False)
    page = admin_client.get(part_url(Part.objects.get())).text
    assert "listed for at least 14 days" in page and "Earlier ids: 1, 2" in page
    assert "Your decision on listing 1," in page and 'value="undo"' in page


def test_a_confirmation_and_a_move_follow_too():
    search(cheap(1, **VAGUE), offer(5, 900), RIVAL)
    decide(1, True)
    decide(5, False, "used")
    search(cheap(2, **VAGUE), offer(6, 900, seller="Склад 5"), RIVAL)
    assert (lowest(), now()["markets"]["used"]["lowest"], now()["changes"]) == (1500, 900, [])


@pytest.mark.parametrize("state", [{"is_reserved": True}, {"price": 1}])
def test_a_confirmation_makes_no_offer_of_what_is_reserved_or_has_no_real_price(state):
    search(cheap(1, **VAGUE), RIVAL)
    decide(1, True)
    search(replace(cheap(1, **VAGUE), **state), RIVAL)
    assert lowest() == 2000


@pytest.mark.parametrize(
    ("old", "new", "follows"),
    [
        ({}, {"seller": "Пётр"}, False),
        ({"seller_id": "a1"}, {"seller_id": "b2"}, False),
        ({"seller": "Пользователь"}, {"seller": "Пользователь"}, False),
        ({"seller": None}, {"seller": None}, False),
        ({}, {"snippet": "Новая оригинальная деталь, в коробке."}, False),
        ({}, {"seller_id": "a1"}, True),
        ({"seller_id": "a1"}, {"seller": "Пётр", "seller_id": "a1"}, True),
        ({}, {"snippet": ""}, True),
    ],
)
def test_it_takes_the_same_seller_and_no_other_text(old, new, follows):
    reject_first(**old)
    search(cheap(2, **new), RIVAL)
    assert (listing(2)["rejected_by"] == "operator") == follows


def test_the_seller_may_be_on_the_card_alone():
    reject_first()
    batch = search(cheap(2, seller=None), RIVAL, cards={2: cheap(2)})
    assert lowest() == answers(batch)[NUMBER]["figures"]["lowest"] == 2000


def test_two_that_were_ever_live_at_once_are_two_offers():
    reject_first(cheap(2))
    search(cheap(2), RIVAL)
    assert (lowest(), listing(2)["earlier_ids"]) == (1500, [])


def test_the_old_id_coming_back_parts_the_two():
    reject_first()
    search(cheap(2), RIVAL)
    search(cheap(1), cheap(2), RIVAL)
    assert (listing(1)["passed"], listing(2)["passed"]) == (False, True)


def test_only_a_whole_search_shows_that_the_old_id_has_gone():
    reject_first()
    search(FAILS)
    batch = search(cheap(2), RIVAL, total=30)
    in_doubt = answers(batch)[NUMBER]["listings"][0]
    assert (in_doubt["earlier_ids"], in_doubt["passed"]) == ([], False)
    search(RIVAL)
    search(cheap(3), RIVAL)
    assert (lowest(), listing(3)["earlier_ids"]) == (2000, [1, 2])


def test_so_does_its_card_while_the_search_still_shows_it():
    search(cheap(1), RIVAL)
    search(cheap(1), cheap(2), RIVAL, cards={1: None})
    assert (listing(2)["earlier_ids"], now()["changes"]) == ([1], [])


@pytest.mark.parametrize("reposts", [[cheap(2, **VAGUE), cheap(3, **VAGUE)], [cheap(2, **VAGUE | {"snippet": ""})]])
def test_a_repost_in_doubt_takes_over_a_rejection_and_nothing_else(reposts):
    search(cheap(1, **VAGUE), RIVAL)
    decide(1, True)
    search(*reposts, RIVAL)
    assert (lowest(), listing(2)["passed"], listing(2)["earlier_ids"]) == (2000, True, [])
    decide(1, False, "used")
    assert (listing(2)["passed"], now()["markets"]["used"]["lowest"]) == (False, None)


def test_the_repost_of_the_dealers_own_listing_is_no_rival():
    search(cheap(1), RIVAL)
    ListRow.objects.update(ad_ids=[1])
    search(cheap(2), RIVAL)
    assert (lowest(), listing(2)["own"]) == (2000, True)


def test_a_new_decision_wins_and_undo_takes_back_all():
    reject_first()
    search(cheap(2), RIVAL)
    decide_listing(2, NUMBER, "", "undo", "dealer")
    assert lowest() == 1500

    decide(1, False)
    decide(2, True)
    assert lowest() == 1500
    decide(2, None)
    assert (lowest(), ListingDecision.objects.count()) == (1500, 0)


def test_a_decision_reaches_further_back_than_the_window(monkeypatch):
    monkeypatch.setattr(traces, "IN_A_ROW", 2)
    monkeypatch.setattr(traces, "MOST_SEARCHES", 2)
    reject_first(cheap(5, 1600))
    for id in (2, 3, 4):
        search(cheap(id), cheap(5, 1600), RIVAL)
    assert lowest() == 1600


@pytest.mark.parametrize("loss", ["pruned", "deleted", "cleared"])
def test_a_decision_outlasts_the_search_that_showed_the_old_id(settings, loss):
    batch = reject_first(cheap(5, 1600))
    if loss == "pruned":
        settings.KEEP_DETAILS = timedelta(days=1)
        let_days_pass(2)
        list(prune_due())
    elif loss == "deleted":
        delete_batch(batch)
    else:
        # A table with checks to come cannot be truncated, and the test is one transaction.
        connection.check_constraints()
        clear_data(batches=True, proxies=False)
    assert not Sighting.objects.exists()

    search(cheap(2), cheap(5, 1600), RIVAL)
    assert lowest() == 1600


def test_a_deleted_batch_leaves_no_trace_of_a_part_with_no_decision():
    search(cheap(1), RIVAL)
    delete_batch(Batch.objects.get())
    assert not PrunedSearch.objects.exists()
