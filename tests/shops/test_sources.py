import gzip
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django_q.models import OrmQ

from avito_parser.common.problems import NO_PROBLEM
from avito_parser.sandbox.catalog import SandboxCatalog, catalog_page
from avito_parser.shops.models import Category, ParsingSource, ShopProduct
from avito_parser.shops.sources.crawl import Crawl
from avito_parser.shops.sources.scheduling import due_sources, run_next_source
from avito_parser.shops.sources.visitor import is_public
from tests.support.browsing import browse
from tests.support.installation import free_port, wait_for

PAGE_2 = "/catalog?page=2"


@pytest.fixture
def catalog(settings):
    settings.ALLOW_PRIVATE_SOURCES, settings.SHOP_INTERVAL, settings.SOURCE_MAX_MB = True, timedelta(0), 1
    with closing(SandboxCatalog()) as server:
        yield server


def source_at(catalog, path="/catalog", **fields):
    return ParsingSource(**{"name": path, "url": catalog.url + path, "strategy": "deep", **fields})


@pytest.mark.parametrize(
    ("fields", "count"),
    [({}, 12), ({"strategy": "single"}, 4), ({"max_pages": 2}, 8), ({"path": "/feed.yml", "type": "yml"}, 12)],
)
def test_a_source_is_read_as_far_as_it_asks(catalog, fields, count):
    crawl = Crawl(source_at(catalog, **fields))
    assert (len(list(crawl)), crawl.problem) == (count, NO_PROBLEM)


@pytest.mark.parametrize(
    ("path", "reply", "count", "problem"),
    [
        ("/robots.txt", (200, "User-agent: *\nDisallow: /*page=2", {}), 4, "robots.txt forbids"),
        ("/robots.txt", (200, "User-agent: *\nCrawl-delay: 9000", {}), 0, "time was up"),
        ("/robots.txt", (503, "", {}), 0, "status 503"),
        (PAGE_2, (302, "", {"Location": PAGE_2}), 4, "without end"),
        (PAGE_2, (200, "<p>Are you a robot?", {}), 4, "No products"),
        (PAGE_2, (200, gzip.compress(b" " * 2**21), {"Content-Encoding": "gzip"}), 4, "larger than 1 MB"),
        (PAGE_2, (200, catalog_page(2, "/catalog?page=1"), {}), 8, ""),
        (PAGE_2, (200, catalog_page(1, "/catalog?page=3"), {}), 4, ""),
    ],
)
def test_a_crawl_stops_where_it_must(catalog, path, reply, count, problem):
    catalog.replies[path] = reply
    crawl = Crawl(source_at(catalog))
    assert len(list(crawl)) == count
    assert problem in crawl.problem.english if problem else not crawl.problem


def test_a_redirect_does_not_leave_the_host(catalog):
    catalog.replies["/catalog"] = (302, "", {"Location": f"http://localhost:{catalog.server_port}{PAGE_2}"})
    crawl = Crawl(source_at(catalog))
    assert not list(crawl)
    assert "not on the source's host" in crawl.problem.english


def test_a_silent_shop_times_out(catalog):
    catalog.answer = catalog.hang
    crawl = Crawl(source_at(catalog), seconds=0.3)
    assert not list(crawl)
    assert "in time" in crawl.problem.english


def test_the_crawl_delay_is_kept(catalog, monkeypatch):
    waits = []
    clock = SimpleNamespace(monotonic=lambda: 1000 + sum(waits), sleep=waits.append)
    monkeypatch.setattr("avito_parser.shops.sources.visitor.time", clock)
    catalog.replies["/robots.txt"] = (200, "User-agent: *\nCrawl-delay: 0.2", {})
    assert len(list(Crawl(source_at(catalog)))) == 12
    assert waits == pytest.approx([0] + [0.2] * (len(catalog.hits) - 1))


def test_loopback_is_refused_before_any_request(catalog, settings):
    settings.ALLOW_PRIVATE_SOURCES = False
    crawl = Crawl(source_at(catalog))
    assert (list(crawl), catalog.hits) == ([], [])
    assert "private address" in crawl.problem.english


def test_only_public_addresses_are_public():
    inside = "10.0.0.1 127.0.0.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
    assert not [address for address in inside.split() if is_public(address)]
    assert is_public("93.184.216.34")


def test_sources_run_by_priority_once_each_and_after_a_kill(catalog, db):
    source_at(catalog, "/feed.yml", type="yml").save()
    source_at(catalog, priority=5, unfinished_runs=1).save()
    source_at(catalog, "/deadly", priority=9, unfinished_runs=3).save()
    assert OrmQ.objects.count() == 3
    for _ in range(5):
        run_next_source()
    assert [hit for hit in catalog.hits if "?" not in hit and "robots" not in hit] == ["/catalog", "/feed.yml"]
    assert not due_sources()
    assert ParsingSource.objects.filter(last_count=12, last_error="").count() == 2


@pytest.mark.parametrize(("page", "gone"), [(catalog_page(2), 4), ("<p>Broken", 0)], ids=["whole", "broken"])
def test_only_a_whole_run_marks_missing_products(catalog, db, page, gone):
    source = source_at(catalog)
    source.save()
    run_next_source()
    catalog.replies[PAGE_2] = (200, page, {})
    source.save()
    run_next_source()
    assert ShopProduct.objects.filter(available=False).count() == gone


@pytest.mark.parametrize(
    "query, status", [("url__contains=k", 400), ("last_error__contains=k", 400), ("active=1", 200)]
)
def test_a_feeds_key_cannot_be_guessed_through_the_admins_filters(admin_client, query, status):
    assert admin_client.get(f"/admin/shops/parsingsource/?{query}").status_code == status


def test_a_trial_stores_nothing(catalog, admin_client):
    add = "/admin/shops/parsingsource/add/"
    assert 'name="_try"' in admin_client.get(add).text
    form = {"name": "Shop", "url": f"{catalog.url}/catalog", "type": "schema_org", "strategy": "deep"}
    form |= {"max_pages": 9, "priority": 0, "every_hours": 1, "next_sync_at_0": "2020-01-01", "next_sync_at_1": "10:00"}
    assert "Деталь 7" in admin_client.post(add, {**form, "_try": ""}).text
    assert not (ParsingSource.objects.exists() or ShopProduct.objects.exists())
    admin_client.post(add, {**form, "active": "on"})
    run_next_source()
    for model in ("parsingsource", "shopproduct", "productprice", "category", "categorymap"):
        assert admin_client.get(f"/admin/shops/{model}/?q=а").status_code == 200
    admin_client.post(f"/admin/shops/parsingsource/{ParsingSource.objects.get().pk}/delete/", {"post": "yes"})
    assert not ShopProduct.objects.exists()


def test_start_crawls_ingests_and_maps_by_itself(catalog, attached):
    Category.objects.create(name="Фильтры")
    # Not saved one by one, so that only the scheduler can queue it.
    ParsingSource.objects.bulk_create([source_at(catalog)])
    attached.spawn("start", f"--port={free_port()}", "--workers=0", ALLOW_PRIVATE_SOURCES="on")
    wait_for(lambda: ShopProduct.objects.filter(category_map__category__name="Фильтры").count() == 6)
    assert ParsingSource.objects.get().last_count == 12
    assert catalog.hits.count("/catalog") == 1


def test_a_due_source_is_read_without_the_dashboard_too(catalog, attached):
    ParsingSource.objects.bulk_create([source_at(catalog)])
    attached.finish("--no-ai", workers=0, TOTAL_VALIDATORS="0", ALLOW_PRIVATE_SOURCES="on")
    assert ParsingSource.objects.get().last_count == 12


def test_a_cookie_set_for_the_hosts_domain_comes_back(catalog, monkeypatch):
    async def on_loopback(_url):
        return ["127.0.0.1"]

    monkeypatch.setattr("avito_parser.shops.sources.visitor.checked_addresses", on_loopback)
    catalog.replies["/catalog"][2]["Set-Cookie"] = "city=77; Domain=.shop.test; Path=/"
    sent, answer = [], catalog.answer
    catalog.answer = lambda request: (
        sent.append((request.headers["Host"], request.headers["Cookie"])),
        answer(request),
    )
    host = f"www.shop.test:{catalog.server_port}"
    assert len(list(Crawl(ParsingSource(url=f"http://{host}/catalog", strategy="deep")))) == 12
    assert sent[-1] == (host, "city=77")


def test_enter_saves_the_source_and_the_menu_leads_on(catalog, live_server, admin_client):
    def walk(page):
        page.goto("/admin/shops/parsingsource/add/")
        page.fill("[name=url]", f"{catalog.url}/catalog")
        page.fill("[name=name]", "Shop")
        page.keyboard.press("Enter")
        page.wait_for_url("**/parsingsource/")
        return page.locator('a[href="/admin/shops/productprice/"]').count()

    assert browse(live_server.url, admin_client, walk) == 1
    assert (ParsingSource.objects.get().name, catalog.hits) == ("Shop", [])
