import os
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import openpyxl
import pytest
from django.db.models.functions import Now

from avito_parser.articles.importing import Part
from avito_parser.articles.models import Batch
from avito_parser.batches.submitting import cancel, open_batches
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.reports.rows import report_rows
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.shop import ShopFault, Stock
from avito_parser.shops.models import ParsingSource, ShopJob, ShopOffer, ShopProduct
from avito_parser.shops.pages.values import Offer
from avito_parser.shops.search import jobs
from avito_parser.shops.search.offers import cheapest
from avito_parser.shops.search.runner import answer_queries
from avito_parser.shops.search.workbook import export_job
from avito_parser.shops.upkeep import tend_shops
from tests.support.rows import add_numbers, measure

NUMBER = "0PN1113H52"


@pytest.fixture
def shop(db, sandbox, settings, tmp_path):
    settings.STPARTS_BASE_URL, settings.SHOP_INTERVAL, settings.DATA_DIR = sandbox.shop.url, timedelta(0), tmp_path
    import_proxies(sandbox.proxy_list.encode())
    return sandbox.shop


def search(*numbers, brand="", **options):
    job = jobs.submit(ShopJob(name="test", **options), [Part(number, number, brand) for number in numbers])
    answer_queries("stparts")
    return job


def found(job):
    return list(ShopOffer.objects.filter(query__job=job).order_by("id").values_list("brand", "article", "price"))


def test_the_ten_best_are_by_price_then_quantity_then_delivery():
    offer = Offer("A", "1", price=Decimal(5), quantity=2, deadline_days=3)
    best = [replace(offer, price=Decimal(4)), replace(offer, quantity=9), replace(offer, deadline_days=1), offer]
    best += [replace(offer, quantity=-1), replace(offer, quantity=-10)]
    dear = [replace(offer, price=Decimal(price)) for price in range(6, 20)]
    assert cheapest([replace(offer, price=None), *reversed(best + dear)], include_analogs=False) == best + dear[:4]


@pytest.mark.parametrize("fault", [None, ShopFault.NO_SHOW_ALL_LINK])
@pytest.mark.parametrize(("brand", "prices"), [("", [10, 20, 5]), ("kia", [10, 20])])
def test_each_chosen_brand_is_read_with_the_offers_that_the_first_page_hides(shop, fault, brand, prices):
    shop.add(NUMBER, "Hyundai-KIA", 20, 10)
    shop.add(NUMBER, "Parts Mall", 5)
    shop.script.always(EVERYTHING, fault)
    assert [price for *_part, price in found(search(NUMBER, brand=brand))] == prices
    assert "127.0.0.1" not in {source for _path, source in shop.hits}


def test_analogs_come_only_when_asked_and_with_their_own_numbers(shop):
    shop.add(NUMBER, "Hyundai-KIA", 20).append(Stock("Febest", "FB77", 9, is_analog=True))
    assert found(search(NUMBER)) == [("Hyundai-KIA", NUMBER, 20)]
    assert found(search(NUMBER, include_analogs=True))[1:] == [("Febest", "FB77", 9)]


def test_a_wall_a_redesign_or_another_brand_is_a_failure_and_only_an_empty_page_is_no_offers(shop):
    shop.script.always("WALL100", ShopFault.CAPTCHA)
    shop.script.always("NEW100", ShopFault.REDESIGN)
    shop.add("OTHER100", "Febest", 5)
    job = search("WALL100", "NEW100", "OTHER100", "NONE100", brand="Toyota")
    assert [each["code"] for each in jobs.failures(job)] == ["WALL100", "NEW100", "OTHER100"]
    book = openpyxl.load_workbook(export_job(job))
    assert [row[1].value for row in book["stparts"].iter_rows(min_row=3)] == ["NONE100"]
    assert book["failed"].max_row == 4


def test_a_refused_proxy_rests_for_this_shop_alone_and_for_as_long_as_asked(shop, sandbox):
    refused = sandbox.proxies[0].source
    shop.script.always(refused, ShopFault.RETRY_AFTER)
    for _ in range(2):
        assert jobs.progress(search(*(f"N{index:05}" for index in range(3))))["failed"] == 0
    assert [source for _path, source in shop.hits].count(refused) == 1
    assert set(Proxy.objects.with_status().values_list("status", flat=True)) == {"free"}


def test_with_every_proxy_resting_the_job_waits_and_says_so(shop):
    Proxy.objects.exclude(pk=Proxy.objects.first().pk).delete()
    shop.script.always(EVERYTHING, ShopFault.RETRY_AFTER)
    progress = jobs.progress(search(NUMBER))
    assert (progress["status"], progress["failed"], len(shop.hits)) == ("queued", 0, 1)
    assert "refused every proxy" in progress["waiting"]


def test_the_workbook_has_the_agreed_shape(shop):
    shop.add("0986452041", "=Bosch", 38.07, 40)
    sheet = openpyxl.load_workbook(export_job(search("0986452041")))["stparts"]
    assert (sheet["A1"].value, str(sheet.merged_cells), sheet.freeze_panes) == ("stparts", "A1:AZ1", "A3")
    assert [
        cell.value for cell in sheet[2][:8]
    ] == "brand,article,price 1,supplier 1,quantity 1,rating 1,name 1,price 2".split(",")  # noqa: SIM905
    assert [cell.value for cell in sheet[3][:8]] == ["=Bosch", "0986452041", 38.07, "Склад 0", 5, 90, "Деталь", 40]
    assert (sheet["A3"].data_type, sheet["C3"].number_format) == ("s", "0.00")


def test_old_exports_and_offers_are_forgotten(shop):
    shop.add(NUMBER, "Kia", 20)
    old, new = search(NUMBER), search(NUMBER)
    ShopJob.objects.filter(pk=old.pk).update(created_at=Now() - timedelta(days=130))
    old_file, new_file = export_job(old), export_job(new)
    os.utime(old_file, (0, 0))
    tend_shops()
    assert (old_file.exists(), new_file.exists(), ShopOffer.objects.get().query.job) == (False, True, new)


def test_a_repeat_is_skipped_while_the_last_run_is_open(shop):
    job = search(NUMBER)
    assert [jobs.repeat(job.pk).split()[0] for _ in range(2)] == ["queued", "skipped:"]


def test_the_report_shows_the_cheapest_shop_offer_that_arrives_in_time(shop, market):
    market.stock(NUMBER, good=1)[0].price = 5000
    shop.add(NUMBER, "Kia", 4500).append(Stock("Kia", NUMBER, 3000, hours=24 * 30))
    batch = measure(market, NUMBER, shop_days=7)
    assert open_batches().exists()
    answer_queries("stparts")
    columns = ("shop_price", "shop_difference", "shop_name")
    assert report_rows(batch).values_list(*columns).get() == (4500, 500, "stparts")
    source = ParsingSource.objects.create(name="Каталог")
    ShopProduct.objects.create(source=source, title="Кольцо", price=4200, currency="RUB", normalized=NUMBER)
    assert report_rows(batch).values_list(*columns).get() == (4200, 800, "Каталог")


def test_cancelling_a_batch_stops_its_shop_search(shop):
    add_numbers(NUMBER, shop_days=7)
    cancel(Batch.objects.all())
    answer_queries("stparts")
    assert (shop.hits, open_batches().exists()) == ([], False)
