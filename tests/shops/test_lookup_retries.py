"""A batch whose shop lookups wait, fail or are stopped."""

import pytest

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.batches.failures import failed_tasks
from avito_parser.batches.notices import take_news
from avito_parser.batches.progress import has_open_tasks, why_nothing_moves
from avito_parser.batches.remeasuring import retry_failed
from avito_parser.reports.rows import report_rows
from avito_parser.sandbox.shop import ShopFault
from avito_parser.shops.search.runner import answer_queries
from tests.support.rows import add_numbers, finish

NUMBER = "22112811"


@pytest.fixture
def batch(shop, market, settings):
    market.stock(NUMBER, good=3)
    settings.NOTIFY_LANGUAGE = "en"
    shop.add(NUMBER, "Bilstein", 6200)
    made = add_numbers("Артикул;Бренд", f"{NUMBER};Bilstein", shop_days=7, into="Stock")
    take_news()
    return made


def price(subject):
    return report_rows(subject).get().shop_price


def test_a_batch_that_waits_for_the_shop_says_so(batch, market, admin_client):
    finish(market)
    assert why_nothing_moves() == "Waiting for the shop. Lookups left: 1."
    assert "Waiting for the shop" in admin_client.get("/").text


def test_a_failed_lookup_is_told_and_its_retry_loads_no_page_of_avito(batch, shop, market):
    shop.script.always(NUMBER, ShopFault.REDESIGN)
    answer_queries("stparts")
    finish(market)
    assert "Shop lookups that failed: 1" in take_news()[0]
    shop.script.always(NUMBER, None)
    retry = retry_failed(batch)
    assert (has_open_tasks(), retry_failed(batch), list(failed_tasks())) == (False, None, [])
    answer_queries("stparts")
    finish(market)
    assert (price(batch), price(retry), price(batch.part_list)) == (None, 6200, 6200)
    assert report_rows(retry).get().lowest == report_rows(batch).get().lowest > 0
    assert not open_batches().exists()


@pytest.mark.parametrize("action", [None, "failed", "rest"])
def test_a_stopped_search_of_an_ended_batch_goes_on_in_a_new_one(batch, market, admin_client, action):
    finish(market)
    page = f"/parser/{batch.shop_job.pk}/"
    if action == "rest":
        cancel(Batch.objects.all())
    else:
        admin_client.post(f"{page}stop/")
    [notice] = take_news()
    assert ("finished" in notice, "Shop lookups not made: 1" in notice) == (False, True)
    assert "Ask again about the rest" in admin_client.get(page).text
    for _click in range(2):
        admin_client.post(f"/batches/{batch.pk}/act/" if action else f"{page}retry/", {"action": action or ""})
    answer_queries("stparts")
    assert (Batch.objects.count(), has_open_tasks(), price(batch), price(batch.part_list)) == (2, False, None, 6200)


def test_a_stopped_search_of_an_open_batch_goes_on_in_it(batch, admin_client):
    for button in ("stop", "retry"):
        admin_client.post(f"/parser/{batch.shop_job.pk}/{button}/")
    answer_queries("stparts")
    assert (Batch.objects.count(), price(batch)) == (1, 6200)
