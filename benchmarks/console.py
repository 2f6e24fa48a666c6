"""The console's pages and the exports, on a list of 30,000 parts that was measured twice: a million listings."""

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

from avito_parser.parsing.pages.sellers import seller_digest
from benchmarks.seed import FIRST_LISTING, KEPT_FOLDER, RARE_WORD, large_database, seller_name

LIMIT_SECONDS, LIMIT_MB = 1, 300
_SORTS = ("-margin", "outcome", "rank", "-suggested_price", "shop_price", "-measured_at")
_FILTERS = ("sellers_from=3&price_from=1000&confidence=high&brand=audi", "gap_from=0.01&sort=-gap")
_REPORTS = (
    *("", "page=999999", "q=5q0+000+02", "q=фильтр", "outcome=COMPLETED", "shop_difference_from=0"),
    "days_on_market_to=30&sort=-gone_per_month",
    *(f"sort={column}" for column in _SORTS),
    *_FILTERS,
)
_ADMIN_FILTERS = {
    "article": ["state__exact=FAILED", "batch__id__exact={batch}"],
    "sighting": ["p=200"],
    "catalogtask": ["status__exact=failed"],
    "objecttask": ["status__exact=failed"],
}


def _tabs(prefix: str, subject_id: int, report: str) -> Iterator[str]:
    """A list's or a batch's, whose routes differ by the prefix."""
    yield from (f"{reverse(report, args=[subject_id])}?{query}" for query in _REPORTS)
    for route in ("overpriced", "rivals", "changes"):
        yield from (f"{reverse(prefix + route, args=[subject_id])}?{query}" for query in ("", *_FILTERS))
    yield from (reverse(prefix + route, args=[subject_id]) for route in ("status", "downloads"))
    yield reverse(f"{prefix}rival", args=[subject_id], query={"seller": seller_digest(seller_name(8), "")})


def pages(name: str) -> Iterator[str]:
    part_list = apps.get_model("articles.PartList").objects.get(name=name)
    batch, part = part_list.batches.last(), part_list.rows.last().part
    yield from _tabs("list_", part_list.pk, "list")
    for route in ("list_review", "list_unlisted", "list_prices"):
        yield from (f"{reverse(route, args=[part_list.pk])}?{query}" for query in ("", _FILTERS[0]))
    yield reverse("part_now", args=[part.number_key, part.brand_key], query={"list": part_list.pk})
    yield from _tabs("", batch.pk, "report")
    yield reverse("part", args=[batch.articles.last().pk])
    yield from (f"{reverse(route)}?batch={batch.pk}" for route in ("dashboard", "live"))
    yield from map(reverse, ("lists", "batches", "decisions", "repeats", "failures", "shop_searches"))
    searches = ["", f"q={RARE_WORD}", "q=фильтр", f"q={FIRST_LISTING + 8}"]
    for table in (model._meta for model in apps.get_models() if admin.site.is_registered(model)):
        address = reverse(f"admin:{table.app_label}_{table.model_name}_changelist")
        for query in searches + _ADMIN_FILTERS.get(table.model_name, []):
            yield f"{address}?{query.format(batch=batch.pk)}"


def measure_page(client: Client, address: str) -> tuple[float, int]:
    connection.queries_log.clear()
    with CaptureQueriesContext(connection) as queries:
        started = time.perf_counter()
        response = client.get(address, follow=True)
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
        command = [sys.executable, "-m", "avito_parser", "export", "--list=large"]
        command += [f"--format={kind}", f"--output={output}"]
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        assert status == 0, f"the {kind} export failed"
        seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
        print(f"{kind}: {seconds:.0f} s, peak {megabytes:.0f} MB, a file of {output.stat().st_size >> 20} MB")
    return megabytes < LIMIT_MB


def main() -> None:
    parts = ["pages", "csv", "json", "xlsx"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=KEPT_FOLDER, help="kept for the next run")
    parser.add_argument("--parts", type=int, default=30_000)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with large_database(options.folder, options.parts):
        met = [measure_pages() if part == "pages" else measure_export(part) for part in options.only]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
