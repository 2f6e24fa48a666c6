"""Six workers at the default pace on a site that answers in 300 ms, and then the same fleet with nothing to do."""

import argparse
import os
import sys
import time
from contextlib import closing, suppress

import psutil
import psycopg

from avito_parser.launch.postgres import EmbeddedPostgres
from avito_parser.sandbox.world import Sandbox
from benchmarks.browser import generated_pages
from tests.support.installation import Installation, wait_for

LISTINGS, MOST_MINUTES, WORKERS = 5000, 30, 6
MOST_IDLE_SHARE, MOST_PICKUP_SECONDS = 0.02, 1
_IDLE_SECONDS = 20
_WARM_UP = 3 * WORKERS
_PICKUPS = 4


def cpu_seconds(product: Installation) -> float:
    """Of every process of the product, its database included."""
    server = EmbeddedPostgres(product.data_dir).server()
    roots = [server, *product.processes()] if server else []
    total = 0.0
    for process in {each for root in roots for each in (root, *root.children(recursive=True))}:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def measure_pace(product: Installation, sandbox: Sandbox, count: int) -> bool:
    hits = sandbox.site.hits
    wait_for(lambda: len(hits) >= _WARM_UP, 300)
    first, started, spent = len(hits), time.monotonic(), cpu_seconds(product)
    wait_for(lambda: len(hits) >= count - WORKERS, count * 10)
    pages, seconds, spent = len(hits) - first, time.monotonic() - started, cpu_seconds(product) - spent
    minutes, cores = LISTINGS * seconds / pages / 60, spent / pages * LISTINGS / (MOST_MINUTES * 60)
    print(f"{pages} cards in {seconds:.0f} s, so {LISTINGS} take {minutes:.1f} minutes (target {MOST_MINUTES})")
    print(f"{pages / spent * 60:.0f} cards a minute a core: the target needs {cores:.1f} of {os.cpu_count()} cores")
    return minutes < MOST_MINUTES


def measure_idling(product: Installation) -> bool:
    wait_for(lambda: product.status()["object_tasks"]["pending"] == 0)
    time.sleep(15)
    spent = cpu_seconds(product)
    time.sleep(_IDLE_SECONDS)
    share = (cpu_seconds(product) - spent) / _IDLE_SECONDS / WORKERS
    print(f"Idle: {share:.1%} of a core for each worker, with its share of all else (target {MOST_IDLE_SHARE:.0%})")
    return share < MOST_IDLE_SHARE


def measure_pickup(product: Installation, sandbox: Sandbox) -> bool:
    """From a task's commit to its request at the site."""
    database, hits, waits = EmbeddedPostgres(product.data_dir).connection_settings(), sandbox.site.hits, []
    with psycopg.connect(
        host=database["HOST"], user=database["USER"], dbname=database["NAME"], autocommit=True
    ) as connection:
        for task_id in range(1, _PICKUPS + 1):
            seen, queued_at = len(hits), time.monotonic()
            connection.execute("UPDATE parsing_objecttask SET outcome = '' WHERE id = %s", [task_id])
            wait_for(lambda seen=seen: len(hits) > seen)
            waits.append(hits[seen].at - queued_at)
            time.sleep(3.1)
    print(f"New work is requested after at most {max(waits):.2f} s (target {MOST_PICKUP_SECONDS})")
    return max(waits) < MOST_PICKUP_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cards", type=int, default=240, help=f"how many to load; the time for {LISTINGS} is scaled from them"
    )
    count = parser.parse_args().cards
    with closing(Sandbox(proxies=WORKERS)) as sandbox, closing(Installation(sandbox.settings, quiet=True)) as product:
        sandbox.site.saved_pages, sandbox.site.delay = generated_pages(sandbox, "card", count), 0.3
        product.upload("import_proxies", [sandbox.proxy_list])
        product.upload("import_items", sandbox.site.saved_pages)
        product.spawn("start", "--no-ai", "--no-web", f"--workers={WORKERS}", PAGE_INTERVAL="", TOTAL_VALIDATORS="")
        met = [measure_pace(product, sandbox, count), measure_idling(product), measure_pickup(product, sandbox)]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
