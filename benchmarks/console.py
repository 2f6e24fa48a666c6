"""The console's pages and the exports on a large database: two batches of 30,000 articles, 500,000 listings each."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from django.apps import apps
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from avito_parser.launch.prepare import embedded_postgres
from benchmarks.seed import FIRST_LISTING, RARE_WORD, seed, seed_shop_prices, use_database

LIMIT_SECONDS, LIMIT_MB = 1, 300
_BATCHES = {"small": (30, 500), "earlier": (30_000, 500_000), "large": (30_000, 500_000)}
_FILTERS = {
    "article": ["state__exact=FAILED", "batch__id__exact={batch}"],
    "finding": [
        "passed__isnull=True",
        "removed__exact=1",
        "batch__id__exact={batch}",
        "batch__id__exact=2",
        "p=200",
        "batch__id__exact={batch}&q=фильтр",
        "batch__id__exact=2&q=фильтр",
    ],
    "validationresult": ["stage__exact=operator", "passed__exact=0", "passed__isnull=True", "q=stop"],
    "catalogtask": ["status__exact=failed"],
    "objecttask": ["status__exact=failed"],
}


def pages(name: str) -> Iterator[str]:
    batch = apps.get_model("articles.Batch").objects.get(name=name)
    report = reverse("report", args=[batch.pk])
    yield from (f"{reverse(route)}?batch={batch.pk}" for route in ("dashboard", "live"))
    yield reverse("batches")
    yield from (report + query for query in ("", "?sort=-margin", "?q=5q0+000+02", "?page=999999"))
    filters = ("?sellers_from=3&price_from=1000&confidence=high&brand=audi", "?gap_from=0.01&sort=-gap")
    yield from (report + query for query in filters)
    for route in ("rivals", "changes"):
        yield from (reverse(route, args=[batch.pk]) + query for query in ("", *filters))
    yield from (f"{report}?{query}" for query in ("sort=-suggested_price", "sort=shop_price", "shop_difference_from=0"))
    yield reverse("rival", args=[batch.pk], query={"seller": 8})
    yield from (reverse(route) for route in ("repeats", "failures", "shop_searches"))
    yield reverse("part", args=[batch.articles.last().pk])
    searches = ["", f"q={RARE_WORD}", "q=фильтр", f"q={FIRST_LISTING + 8}"]
    for table in (model._meta for model in apps.get_models() if admin.site.is_registered(model)):
        address = reverse(f"admin:{table.app_label}_{table.model_name}_changelist")
        for query in searches + _FILTERS.get(table.model_name, []):
            yield f"{address}?{query.format(batch=batch.pk)}"


def measure_page(client: Client, address: str) -> tuple[float, int]:
    connection.queries_log.clear()
    with CaptureQueriesContext(connection) as queries:
        started = time.perf_counter()
        response = client.get(address)
        seconds = time.perf_counter() - started
    assert response.status_code == 200, (address, response.status_code)
    return seconds, len(queries)


def signed_in_client() -> Client:
    client = Client(SERVER_NAME="localhost")
    client.force_login(
        apps.get_model("auth.User").objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)[0]
    )
    return client


def measure_pages() -> bool:
    client = signed_in_client()
    # The first request loads the code, and the first for rivals the rules.
    client.get(reverse("rivals", args=[1]))
    print("large: seconds, queries | small: seconds, queries")
    met = True
    for large, small in zip(pages("large"), pages("small"), strict=True):
        seconds, queries = measure_page(client, large)
        small_seconds, small_queries = (seconds, queries) if small == large else measure_page(client, small)
        beside = "" if small == large else f"{small_seconds:5.2f} {small_queries:3}"
        print(f"{seconds:5.2f} {queries:3} | {beside:9} | {large}", flush=True)
        met &= max(seconds, small_seconds) < LIMIT_SECONDS and queries <= small_queries
    return met


def measure_export(kind: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        output, started = Path(folder, "export"), time.perf_counter()
        command = [sys.executable, "-m", "avito_parser", "export", f"--format={kind}", f"--output={output}"]
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        assert status == 0, f"the {kind} export failed"
        seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
        print(f"{kind}: {seconds:.0f} s, peak {megabytes:.0f} MB, a file of {output.stat().st_size >> 20} MB")
    return megabytes < LIMIT_MB


def main() -> None:
    parts = ["pages", "csv", "json", "xlsx"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folder", type=Path, default=Path(tempfile.gettempdir(), "console-bench"), help="kept for the next run"
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    use_database(options.folder)
    try:
        if not apps.get_model("articles.Batch").objects.exists():
            seed(_BATCHES)
            seed_shop_prices()
        met = [measure_pages() if part == "pages" else measure_export(part) for part in options.only]
    finally:
        embedded_postgres().stop()
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
