"""Claiming and finishing card tasks: in a queue of 3 million rows beside one of 3,000, and by 60 workers at once."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from multiprocessing import get_context
from statistics import median
from typing import Any

from django.apps import apps
from django.db import connection, transaction
from django.utils import timezone

from avito_parser.fleet.database import fetch_value
from benchmarks.seed import FIRST_LISTING, insert, run_sql, throwaway_database

SMALL, MOST_RATIO = 3000, 1.5
WORKERS, LEAST_RATE = 60, 100
# The pages a second that so many workers load at the default pace.
PACED_RATE = WORKERS // 2
_TIMED_TASKS, _CROWD_SECONDS, _SECONDS_TO_START = 140, 10, 8
# Only the head of the queue is ever reached, so only it gets listings and requests.
_WITH_LISTINGS = 30_000
_OPEN_SHARES = {"mostly finished": 0.1, "mostly pending": 0.9}
_TABLES = ("parsing_objecttask", "parsing_listing", "parsing_cardrequest", "parsing_snapshot")


def queue_alone() -> Callable[[], None]:
    from avito_parser.parsing.models import TaskStatus
    from avito_parser.parsing.queue import claim_task, finish

    worker = _new_worker()

    def do_task() -> None:
        with worker.writing():
            task = claim_task(worker)
        assert task, "the queue ran dry"
        with worker.writing():
            finish(task, TaskStatus.COMPLETED)

    return do_task


def whole_save() -> Callable[[], None]:
    from avito_parser.crawler.jobs import claim_job
    from avito_parser.parsing.outcomes import act_on
    from avito_parser.parsing.pages.values import Card, Page, PageState
    from avito_parser.parsing.visits import Visit
    from avito_parser.proxies.models import Proxy

    worker = _new_worker()
    proxy = Proxy.objects.create(scheme="http", host="never-dialled.invalid", port=worker.pk, worker=worker)

    def do_task() -> None:
        job: Any = claim_job(worker)
        card = Card(id=job.task.listing_id, title="Фара левая", price=900, description="Новая. " * 40, views_total=9)
        with worker.writing():
            act_on(Visit(Page(PageState.CARD, card=card), 200), job, proxy)

    return do_task


def _new_worker() -> Any:
    expires_at = timezone.now() + timedelta(hours=1)
    return apps.get_model("fleet.Worker").objects.create(kind="browser", host="bench", pid=1, expires_at=expires_at)


def load(rows: int, open_share: float) -> None:
    """The planner is left knowing nothing, or where most rows are finished, believing that all are."""
    finished = round(rows * (1 - open_share))
    batch = apps.get_model("articles.Batch").objects.create(name="queue", kind="ids").pk
    head = f"generate_series({finished + 1}, {min(rows, finished + _WITH_LISTINGS)}) n"
    listing = f"{FIRST_LISTING} + n"
    for table in _TABLES:
        run_sql(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
        run_sql(f"DELETE FROM pg_statistic WHERE starelid = '{table}'::regclass; TRUNCATE {table} CASCADE")
    with transaction.atomic():
        run_sql("SET LOCAL session_replication_role = replica")
        done = {"outcome": "'completed'", "finished_at": "now()"}
        insert("parsing.ObjectTask", f"generate_series(1, {finished}) n", listing_id=listing, **done)
        if finished > rows / 2:
            run_sql("ANALYZE parsing_objecttask")
        insert("parsing.ObjectTask", f"generate_series({finished + 1}, {rows}) n", listing_id=listing)
        insert("parsing.Listing", head, id=listing)
        insert("parsing.CardRequest", head, listing_id=listing, batch_id=batch)


def _seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_milliseconds(do_task: Callable[[], None]) -> float:
    return median(_seconds(do_task) for _ in range(_TIMED_TASKS)) * 1000


def cost_in_reads(do_task: Callable[[], None]) -> float:
    """Against reads of a table of one row, made in turn with the tasks, so that the machine's drift cancels out."""
    workers = apps.get_model("fleet.Worker").objects
    return median(
        _seconds(do_task) / _seconds(lambda: [workers.first() for _ in range(10)]) * 10 for _ in range(_TIMED_TASKS)
    )


def measure_costs(rows: int) -> dict[str, float]:
    do_task, costs = whole_save(), {}
    for name, open_share in _OPEN_SHARES.items():
        load(rows, open_share)
        costs[f"{name}, just loaded"] = cost_in_reads(do_task)
        run_sql(f"ANALYZE {', '.join(_TABLES)}")
        costs[f"{name}, analysed"] = cost_in_reads(do_task)
    return costs


def compare_sizes(rows: int) -> bool:
    small, large = measure_costs(SMALL), measure_costs(rows)
    for case, cost in large.items():
        print(
            f"{case}: {cost:.1f} plain reads with {rows:,} rows, {small[case]:.1f} with {SMALL:,}: "
            f"{cost / small[case]:.2f} × (target: at most {MOST_RATIO})",
            flush=True,
        )
    return all(large[case] <= small[case] * MOST_RATIO for case in large)


def _work(kind: Callable[[], Callable[[], None]], start: float) -> int:
    """The tasks done within the timed seconds. Any error, a deadlock included, ends the benchmark."""
    do_task, done = kind(), 0
    do_task()
    time.sleep(max(start - time.time(), 0))
    while time.time() < start + _CROWD_SECONDS:
        do_task()
        done += time.time() < start + _CROWD_SECONDS
    return done


def crowd_rate(kind: Callable[[], Callable[[], None]]) -> float:
    """Each worker is a process with a connection of its own, as real ones are."""
    connection.close()
    start = time.time() + _SECONDS_TO_START
    with ProcessPoolExecutor(WORKERS, get_context("fork")) as processes:
        return sum(processes.map(_work, [kind] * WORKERS, [start] * WORKERS)) / _CROWD_SECONDS


def measure_crowd() -> bool:
    met = True
    for name, kind, least in (
        ("Claims and finishes", queue_alone, LEAST_RATE),
        ("Whole saves", whole_save, PACED_RATE),
    ):
        alone, rate = 1000 / median_milliseconds(kind()), crowd_rate(kind)
        print(f"{name}: {rate:.0f} a second by {WORKERS} workers, {alone:.0f} by one (target: {least})")
        met &= rate >= least
    deadlocks = fetch_value("SELECT sum(deadlocks) FROM pg_stat_database")
    print(f"deadlocks: {deadlocks} (target: 0)")
    return met and not deadlocks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=3_000_000)
    rows = parser.parse_args().rows
    with throwaway_database():
        met = [compare_sizes(rows), measure_crowd()]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
