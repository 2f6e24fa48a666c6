"""Decisions, and judging everything again, at a million listings beside a tenth of that."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from django.db import connection

from benchmarks.seed import KEPT_FOLDER, large_database, seller_name

LIMIT_SECONDS, MOST_RATIO = 1, 1.3
_DECISIONS = 5


class Figures(NamedTuple):
    listing_seconds: float
    seller_seconds: float
    parts_marked: int
    parts_of_others: int
    part_seconds: float
    part_in_reads: float
    longest_wait: float


def decide_on_listings() -> float:
    """The longest that it took to reject a part's cheapest offer and to read the list's row without it."""
    from avito_parser.articles.models import PartList
    from avito_parser.reports.rows import report_rows
    from avito_parser.validation.decisions import decide_on_listing

    rows, times = report_rows(PartList.objects.get(name="large")), []
    for row in rows.exclude(cheapest_listing=None).order_by("-id")[: 1 + _DECISIONS]:
        started = time.perf_counter()
        decide_on_listing(row.part, row.cheapest_listing, False, "benchmark")
        shown = rows.get(pk=row.pk)
        times.append(time.perf_counter() - started)
        assert shown.cheapest_listing != row.cheapest_listing
        decide_on_listing(row.part, row.cheapest_listing, None, "benchmark")
    # The first loads the rules.
    return max(times[1:])


def decide_on_a_seller() -> tuple[float, int, int]:
    """The seconds, the parts marked to be judged again, and how many of them never showed the seller."""
    from avito_parser.articles.models import Article
    from avito_parser.parsing.models import SearchText, Sighting
    from avito_parser.validation.decisions import decide_on_seller
    from avito_parser.validation.models import StalePart

    name, started = seller_name(8), time.perf_counter()
    decide_on_seller(name, "block", "benchmark")
    seconds = time.perf_counter() - started
    marked = set(StalePart.objects.values_list("part", flat=True))
    decide_on_seller(name, None, "benchmark")
    sightings = Sighting.objects.filter(listing__in=SearchText.objects.filter(seller=name).values("listing"))
    its_own = set(Article.objects.filter(search__in=sightings.values("search")).values_list("part", flat=True))
    return seconds, len(marked), len(marked - its_own)


def _longest_write(done: threading.Event) -> float:
    """A worker's transactions, each of which touches the part that is next to be judged."""
    from avito_parser.validation.models import StalePart
    from tests.support.rows import new_worker

    worker, longest = new_worker(), 0.0
    while not done.wait(0.1):
        started = time.perf_counter()
        with worker.writing():
            if note := StalePart.objects.first():
                StalePart.objects.create(part_id=note.part_id)
        longest = max(longest, time.perf_counter() - started)
    worker.delete()
    connection.close()
    return longest


def judge_everything(sample: int) -> tuple[float, float, float]:
    """All parts are marked as by an edit of the rules, and the first are judged.

    A part's seconds, the same in plain reads made in turn with it, and the longest that a worker's write took.
    """
    from avito_parser.validation.current import notice_edits, refresh_next
    from avito_parser.validation.models import Edition, StalePart
    from tests.support.rows import new_worker

    validator, done = new_worker("validator"), threading.Event()
    judging = reading = 0.0
    with ThreadPoolExecutor(1) as pool:
        longest = pool.submit(_longest_write, done)
        try:
            StalePart.objects.all().delete()
            Edition.objects.all().delete()
            notice_edits()
            for _ in range(sample):
                started = time.perf_counter()
                with validator.writing():
                    assert refresh_next()
                judged = time.perf_counter()
                for _ in range(10):
                    Edition.objects.first()
                judging += judged - started
                reading += (time.perf_counter() - judged) / 10
        finally:
            done.set()
    validator.delete()
    StalePart.objects.all().delete()
    return judging / sample, judging / reading, longest.result()


def measure_size(folder: Path, parts: int, sample: int) -> Figures:
    with large_database(folder, parts):
        return Figures(decide_on_listings(), *decide_on_a_seller(), *judge_everything(sample))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=KEPT_FOLDER, help="kept for the next run")
    parser.add_argument("--parts", type=int, default=30_000)
    parser.add_argument("--sample", type=int, default=200, help="how many parts are judged again at each size")
    options = parser.parse_args()
    sizes = [options.parts // 10, options.parts]
    # Django is set up once in a process, so each database needs its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        small, large = process.map(measure_size, [options.folder] * 2, sizes, [options.sample] * 2)
    for parts, each in zip(sizes, (small, large), strict=True):
        print(f"{parts:,} parts")
        print(f"  a decision on a listing shows in {each.listing_seconds:.2f} s (target: {LIMIT_SECONDS})")
        print(
            f"  one on a seller takes {each.seller_seconds:.2f} s and marks {each.parts_marked} parts, "
            f"{each.parts_of_others} of them not the seller's (target: 0)"
        )
        print(
            f"  judging again: {each.part_seconds * 1000:.0f} ms or {each.part_in_reads:.0f} plain reads a part; "
            f"scaled to all, {each.part_seconds * parts / 60:.1f} minutes for one validator"
        )
        print(f"  a worker's longest write meanwhile: {each.longest_wait:.2f} s (target: {LIMIT_SECONDS})")
    ratio = large.part_in_reads / small.part_in_reads
    print(f"At ten times the size a part costs {ratio:.2f} × (target: {MOST_RATIO})")
    is_quick = max(large.listing_seconds, large.longest_wait) < LIMIT_SECONDS
    sys.exit(0 if is_quick and ratio <= MOST_RATIO and not large.parts_of_others else "A target was missed.")


if __name__ == "__main__":
    main()
