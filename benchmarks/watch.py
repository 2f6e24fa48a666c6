"""The watch beside a weekly repeat of everything, on a simulated market, and its planning at ten times the size."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import sys
import time
from statistics import median
from typing import TYPE_CHECKING

from django.db import transaction

from benchmarks.moving_market import MovingMarket
from benchmarks.seed import Size, run_sql, seed, throwaway_database
from tests.support.clock import let_days_pass

if TYPE_CHECKING:
    from benchmarks.watch_runs import Run

MOST_PAGES, LEAST_EQUAL, MOST_UNTIL_HALF, MOST_WRONG, MOST_GROWTH = 1.3, 0.98, 0.15, 0.2, 10
_PLANNINGS = 5


def forget_everything() -> None:
    run_sql("TRUNCATE articles_partlist, articles_part, parsing_search, parsing_listing, parsing_seller CASCADE")


def report(name: str, figure: str, target: str, is_met: bool) -> bool:
    print(f"{name}: {figure} (target: {target}){'' if is_met else ' MISSED'}", flush=True)
    return is_met


def compare_pages(watch: "Run", repeat: "Run") -> bool:
    each = (watch.pages - watch.demand_pages) / watch.refreshes
    figure = f"{each:.2f} in {watch.refreshes:,} refreshes; the repeat, {repeat.pages / repeat.refreshes:.2f}"
    return report("Pages for a refreshed part, demand aside", figure, f"at most {MOST_PAGES}", each <= MOST_PAGES)


def compare_answers(watch: "Run", repeat: "Run", market: MovingMarket) -> bool:
    """The market knows what all the cards would say at any moment. The repeat, which reads them, bears that out."""
    ours, theirs = (run.true_refreshes(market) / run.refreshes for run in (watch, repeat))
    figure = f"{ours:.1%} of {watch.refreshes:,}; the repeat, {theirs:.1%} of {repeat.refreshes:,}"
    name = "Refreshed lowest prices that equal those of reading every card"
    return report(name, figure, f"{LEAST_EQUAL:.0%}", ours >= LEAST_EQUAL)


def compare_first_passes(watch: "Run", repeat: "Run") -> bool:
    ours, theirs = (run.until_half_the_money / run.first_pass for run in (watch, repeat))
    figure = f"{ours:.1%} of {watch.first_pass:,}; with all cards, {theirs:.1%} of {repeat.first_pass:,}"
    name = "Pages of the first pass until half of the money has its answer"
    return report(name, figure, f"at most {MOST_UNTIL_HALF:.0%}", ours <= MOST_UNTIL_HALF)


def compare_wrong_days(watch: "Run", repeat: "Run", market: MovingMarket) -> bool:
    ours, theirs = watch.days_wrong(market), repeat.days_wrong(market)
    figure = f"{ours:.3f} for {watch.pages:,} pages; the repeat, {theirs:.3f} for {repeat.pages:,}"
    if theirs:
        figure += f": {ours / theirs:.2f} ×"
    is_met = ours <= MOST_WRONG * theirs and watch.pages <= repeat.pages
    return report("Days with a wrong price, weighted by money", figure, f"at most {MOST_WRONG} ×", is_met)


def compare_with_repeat(parts: int, weeks: int, market_seed: int) -> list[bool]:
    from benchmarks.watch_runs import repeat_weekly, watch_weekly

    days = 7 * weeks
    market = MovingMarket(parts, days, market_seed)
    print(f"A simulated market: {parts:,} parts, {weeks} weeks", flush=True)
    repeat = repeat_weekly(market, days)
    forget_everything()
    watch = watch_weekly(market, days, repeat.pages // days)
    print(f"The watch may load {repeat.pages // days:,} pages a day. In all, {watch.demand_pages:,} went to demand.")
    return [
        compare_pages(watch, repeat),
        compare_answers(watch, repeat, market),
        compare_first_passes(watch, repeat),
        compare_wrong_days(watch, repeat, market),
    ]


def planning_seconds(rows: int) -> float:
    """Of one wave, when every row has an answer and is due."""
    from avito_parser.articles.models import PartList
    from avito_parser.batches.watches import set_watch
    from avito_parser.reports.watching import plan_all

    forget_everything()
    seed({"Stock": Size(rows, rows)})
    let_days_pass(2)
    set_watch(PartList.objects.get(), 1)
    run_sql("VACUUM ANALYZE")
    times = []
    for _ in range(_PLANNINGS):
        with transaction.atomic():
            started = time.perf_counter()
            planned = plan_all()
            times.append(time.perf_counter() - started)
            assert planned, "no wave was planned"
            transaction.set_rollback(True)
    return median(times)


def compare_planning(rows: int) -> bool:
    small, large = planning_seconds(rows // 10), planning_seconds(rows)
    figure = f"{large:.2f} s at {rows:,} rows, {small:.2f} s at {rows // 10:,}: {large / small:.1f} ×"
    return report("Planning a wave", figure, f"at most {MOST_GROWTH} ×", large <= MOST_GROWTH * small)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=10_000, help="on the market; the default takes more than a day")
    parser.add_argument("--weeks", type=int, default=8)
    parser.add_argument("--rows", type=int, default=300_000, help="of the larger list that a wave is planned for")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(options.parts, options.weeks, options.rows // 10) < 1:
        parser.error("it takes at least one part, one week and ten rows")
    logging.disable(logging.INFO)
    with throwaway_database():
        met = [*compare_with_repeat(options.parts, options.weeks, options.seed), compare_planning(options.rows)]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
