"""Days on the market and offers gone a month, beside the truth of a simulated market with reposts and bad searches."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import sys
from collections.abc import Sequence
from statistics import fmean

from benchmarks.seed import throwaway_database

MOST_ERROR = 0.2


def report(name: str, shares: Sequence[float | None]) -> bool:
    """The target is for the mean of one law's parts. A single part also has its market's luck in it."""
    errors = [share - 1 for share in shares if share is not None]
    if not errors:
        print(f"  {name}: blank for every part MISSED")
        return False
    is_met = abs(fmean(errors)) <= MOST_ERROR
    close = sum(abs(error) <= MOST_ERROR for error in errors)
    spread = f"single parts {min(errors):+.0%} to {max(errors):+.0%}, {close} of {len(shares)} within the target"
    print(f"  {name}: {fmean(errors):+.0%} (target: within {MOST_ERROR:.0%}){'' if is_met else ' MISSED'}; {spread}")
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=6, help="for each law of lifetimes")
    parser.add_argument("--offers", type=int, default=10, help="of a part at one time, on average")
    parser.add_argument("--weeks", type=int, default=26)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(options.parts, options.offers, options.weeks) < 1:
        parser.error("it takes at least one part, one offer and one week")
    logging.disable(logging.WARNING)
    with throwaway_database():
        from benchmarks.lifetimes import LAWS, LifetimeMarket, watch

        shares = watch(LifetimeMarket(LAWS, options.parts, options.offers, 7 * options.weeks, options.seed))
    met = []
    for law in LAWS:
        print(f"Lifetimes: {law.name}, {law.mean_days} days on average")
        met.append(report("Days on the market", [each.days_on_market for each in shares if each.law == law]))
        met.append(report("Gone a month", [each.gone_per_month for each in shares if each.law == law]))
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
