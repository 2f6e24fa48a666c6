import io
import os
import socketserver
import threading
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import openpyxl
import pytest
from django.db.models.functions import Now
from django_q.models import OrmQ
from selectolax.lexbor import LexborHTMLParser

from avito_parser.articles.entries import Entry
from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.common import schedules
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.shop import ShopFault, Stock
from avito_parser.shops.models import ShopJob, ShopOffer, ShopRest
from avito_parser.shops.pages.values import Offer
from avito_parser.shops.search import jobs
from avito_parser.shops.search.offers import cheapest
from avito_parser.shops.search.runner import _Shift, answer_queries
from avito_parser.shops.search.workbook import export_job
from avito_parser.shops.upkeep import tend_shops
from tests.support.rows import add_numbers

NUMBER = "0PN1113H52"
SIX = [f"SP{index:05}" for index in range(6)]


def search(*numbers, brand="", **options):
    job = jobs.submit(ShopJob(name="test", **options), [Entry(number, number, brand) for number in numbers])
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


def test_cancelling_a_batch_stops_its_shop_search(shop):
    add_numbers(NUMBER, shop_days=7)
    cancel(Batch.objects.all())
    answer_queries("stparts")
    assert (shop.hits, open_batches().exists()) == ([], False)


def test_another_brands_row_on_the_page_is_an_analog(shop):
    shop.add(NUMBER, "Bilstein", 6200).append(Stock("Febi Bilstein", NUMBER, 90))
    assert found(search(NUMBER, brand="BILSTEIN")) == [("Bilstein", NUMBER, 6200)]


def sheet_numbers(client, job):
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"/parser/jobs/{job.pk}/result.xlsx").getvalue()))
    starts = {"stparts": (3, 1), "failed": (2, 2), "unanswered": (2, 2)}
    return {
        name: [row[column] for row in book[name].iter_rows(min_row=first, values_only=True)]
        for name, (first, column) in starts.items()
        if name in book
    }


def counts(client, job):
    said = client.get(f"/parser/jobs/{job.pk}").json()
    return [said[name] for name in ("status", "total", "answered", "failed", "cancelled", "pending")]


def tiles(client, job):
    page = LexborHTMLParser(client.get(f"/parser/{job.pk}/").text)
    return {tile.css_first("dt").text(): tile.css_first("dd").text() for tile in page.css(".tiles div")}


def test_numbers_that_always_fail_hold_up_nobody_though_every_proxy_rests(shop, admin_client):
    Proxy.objects.exclude(pk=Proxy.objects.first().pk).delete()
    for number in SIX[:2]:
        shop.script.always(number, ShopFault.UNAVAILABLE)
    job = jobs.submit(ShopJob(name="test"), [Entry(number, number, "") for number in SIX])
    with pytest.MonkeyPatch.context() as patch:
        # Each refusal then ends the runner's shift.
        patch.setattr("avito_parser.shops.search.client._LONGEST_HOLD_SECONDS", 0)
        for _ in range(12):
            answer_queries("stparts")
            ShopRest.objects.update(until=Now() - timedelta(seconds=1))
    assert counts(admin_client, job) == ["finished", 6, 4, 2, 0, 0]
    assert tiles(admin_client, job) == {"Answered": "4 / 6", "Failed": "2"}
    assert sheet_numbers(admin_client, job) == {"stparts": SIX[2:], "failed": SIX[:2]}


def test_a_stopped_search_says_what_it_did_not_ask_and_can_go_on(shop, admin_client):
    job = jobs.submit(ShopJob(name="test"), [Entry(number, number, "") for number in SIX])
    job.queries.filter(place=0).update(status="done")
    admin_client.post(f"/parser/{job.pk}/stop/")
    assert counts(admin_client, job) == ["cancelled", 6, 1, 0, 5, 0]
    assert tiles(admin_client, job) == {"Answered": "1 / 6", "Failed": "0", "Not asked": "5"}
    assert sheet_numbers(admin_client, job) == {"stparts": SIX[:1], "unanswered": SIX[1:]}
    admin_client.post(f"/parser/{job.pk}/retry/")
    answer_queries("stparts")
    assert (counts(admin_client, job), len(shop.hits)) == (["finished", 6, 6, 0, 0, 0], 5)


@pytest.mark.parametrize("stop", ["/parser/{first}/stop/", "/parser/{running}/stop/", None])
def test_a_repeat_is_listed_with_the_batches_and_ends_with_its_running_search(shop, admin_client, stop):
    first = search(NUMBER)
    schedules.set_repeat(jobs.repeat, first.pk, 7)
    jobs.repeat(first.pk)
    running = ShopJob.objects.latest("id")
    listed = LexborHTMLParser(admin_client.get("/repeats/").text).css_first('form[action$="/stop/"]')
    admin_client.post((stop or listed.attributes["action"]).format(first=first.pk, running=running.pk))
    assert not schedules.repeat_days(jobs.repeat, first.pk)
    assert jobs.progress(running)["status"] == "cancelled"


def test_a_socks_proxy_that_talks_nonsense_rests_and_costs_no_number(shop, sandbox):
    class Babbler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(64)
            self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Babbler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Proxy.objects.all().delete()
        import_proxies(f"socks5://127.0.0.1:{server.server_address[1]}\n{sandbox.proxies[0].line}".encode())
        job = search(*SIX)
        server.shutdown()
    assert jobs.progress(job)["answered"] == 6
    assert ShopRest.objects.get().proxy.scheme == "socks5"


def test_a_search_made_while_a_number_hangs_is_answered_before_that_one_gives_up(shop, settings, monkeypatch):
    settings.PAGE_TIMEOUT = timedelta(seconds=30)
    shop.script.always("HANG100", ShopFault.HANG)
    released = threading.Event()
    monkeypatch.setattr(shop, "hang", lambda _request: released.wait(20))
    later, order = [], []
    take, save = _Shift._take, _Shift._save

    def submit_once_idle(shift, **options):
        query = take(shift, **options)
        if not (query or later):
            later.append(jobs.submit(ShopJob(name="later"), [Entry(NUMBER, NUMBER)]))
        return query

    def save_and_release(shift, query, *answer):
        save(shift, query, *answer)
        order.append((query.number, sum("HANG100" in path for path, _source in shop.hits) <= 1))
        shop.script.always("HANG100", None)
        released.set()

    settings.SHOP_CONCURRENCY = 2
    monkeypatch.setattr(_Shift, "_take", submit_once_idle)
    monkeypatch.setattr(_Shift, "_save", save_and_release)
    search("HANG100")
    assert order[0] == (NUMBER, True)


def test_a_part_is_not_also_its_own_analog_and_the_workbook_marks_analogs(shop):
    shop.add(NUMBER, "Kia", 20).extend([Stock("Mando", NUMBER, 5, is_analog=True), Stock("Kia", "FB77", 9)])
    shop.add(NUMBER, "Mando", 5)
    sheet = openpyxl.load_workbook(export_job(search(NUMBER, include_analogs=True)))["stparts"]
    assert [(*row[:2], row[-1]) for row in sheet.iter_rows(min_row=2, values_only=True)] == [
        ("brand", "article", "analog of"),
        ("Kia", NUMBER, None),
        ("Mando", NUMBER, None),
        ("Kia", "FB77", NUMBER),
    ]


def test_the_api_takes_either_spelling_of_its_option_and_refuses_others(shop, admin_client):
    names = ("includeAnalogs", "include_analogs", "analogs")
    replies = [admin_client.post("/parser/jobs", {"codes": [NUMBER], name: True}, "application/json") for name in names]
    assert [reply.status_code for reply in replies] == [200, 200, 422]
    assert list(ShopJob.objects.values_list("include_analogs", flat=True)) == [True, True]


def test_a_pasted_brand_is_told_from_its_number(shop, admin_client):
    admin_client.post("/parser/", {"text": "VAG AAA1001\nMB 831784\nGDB 1330"})
    asked = ShopJob.objects.get().queries.order_by("place").values_list("brand", "normalized")
    assert list(asked) == [("VAG", "AAA1001"), ("", "MB831784"), ("", "GDB1330")]


def test_a_search_that_nothing_runs_says_why(shop, admin_client):
    job = jobs.submit(ShopJob(name="test"), [Entry(NUMBER, NUMBER)])
    Proxy.objects.update(blocked_at=Now())
    assert "each is blocked" in jobs.progress(job)["waiting"]
    OrmQ.objects.update(lock=Now() - timedelta(minutes=2))
    page = admin_client.get(f"/parser/{job.pk}/").text
    assert ("Background jobs are not running" in page, "In progress" in page) == (True, False)
