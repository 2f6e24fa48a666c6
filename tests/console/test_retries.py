"""What has been queued again is neither listed as failed nor queued twice."""

from datetime import timedelta

import pytest
from django.urls import reverse

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.failures import failed_tasks
from avito_parser.batches.pruning import prune_due
from avito_parser.batches.remeasuring import finish_cancelled, judge_again, retry_failed
from avito_parser.sandbox import markup
from avito_parser.shops.models import QueryStatus, ShopQuery
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, finish, validate_all, visit_of

UNKNOWN = visit_of(markup.document("?"))


@pytest.fixture
def hand(market, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    add_proxies()
    return Hand(market)


def failed_search(hand):
    batch = add_numbers("FAILS100")
    hand.meet(UNKNOWN)
    return batch


def failed_card(hand):
    hand.market.stock("1K0615301", good=3)
    batch = add_numbers("1K0615301")
    hand.read_all()
    validate_all()
    hand.meet(UNKNOWN)
    hand.read_all()
    validate_all()
    return batch


def failed_id(hand):
    batch = add_items(7)
    hand.meet(UNKNOWN)
    return batch


def failed_lookup(hand):
    batch = add_numbers("EMPTY100", shop_days=5)
    hand.read_all()
    ShopQuery.objects.update(status=QueryStatus.FAILED)
    return batch


@pytest.mark.parametrize("fail", [failed_search, failed_card, failed_id, failed_lookup])
def test_a_retried_failure_leaves_the_list_until_its_retry_is_cancelled(hand, admin_client, fail):
    batch = fail(hand)
    assert 'value="failed"' in admin_client.get(reverse("failures")).text
    retry = retry_failed(batch)
    assert (list(failed_tasks()), list(failed_tasks(batch)), retry_failed(batch)) == ([], [], None)
    cancel(Batch.objects.filter(pk=retry.pk))
    assert failed_tasks().exists() and failed_tasks(batch).exists()
    assert retry_failed(batch)


@pytest.mark.parametrize("fail", [failed_search, failed_id])
def test_a_retry_that_fails_is_listed_in_place_of_the_first_failure(hand, admin_client, fail):
    batch = fail(hand)
    assert admin_client.get("/").context["remedies"]["retry"]
    retry = retry_failed(batch)
    hand.meet(UNKNOWN)
    assert [each["batch"] for each in admin_client.get(reverse("failures")).context["failures"]] == [retry]
    assert not admin_client.get("/", {"batch": batch.pk}).context["remedies"]["retry"]
    delete_batch(retry)
    assert retry_failed(batch)


def test_only_what_failed_since_is_retried_the_second_time(hand):
    batch = add_numbers("FAILS100", "FAILS200")
    hand.meet(UNKNOWN)
    first = retry_failed(batch)
    hand.meet(UNKNOWN)
    second = retry_failed(batch)
    assert [each.articles.get().number for each in (first, second)] == ["FAILS100", "FAILS200"]


def test_judging_again_is_no_retry(hand):
    batch = failed_card(hand)
    judged = judge_again(batch, batch.articles.all())
    validate_all()
    assert retry_failed(batch)
    assert retry_failed(judged) is None


def test_a_pruned_retry_of_listing_ids_still_counts(hand, settings):
    batch = failed_id(hand)
    retry = retry_failed(batch)
    hand.meet(UNKNOWN)
    settings.KEEP_DETAILS = timedelta(0)
    list(prune_due())
    assert not Batch.objects.filter(pruned_at=None).exists()
    assert retry_failed(batch) is None
    assert retry_failed(retry)


def test_the_rest_of_a_cancelled_batch_is_queued_once(market, admin_client):
    batch = add_numbers("EMPTY100")
    cancel(Batch.objects.all())
    assert "Finish the rest" in admin_client.get("/").text
    assert finish_cancelled(batch, batch.articles.all())
    finish(market)
    assert "Finish the rest" not in admin_client.get("/", {"batch": batch.pk}).text
    assert finish_cancelled(batch, batch.articles.all()) is None
