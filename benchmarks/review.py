"""Work the review queue by the labels of searches, and count the decisions that its order saves."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import os
import random
import sys
from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Any

from django.db import transaction

from avito_parser.common.markets import Market
from avito_parser.sandbox import market as sandbox
from benchmarks.answers import Score, Searches, read_searches, score, stock
from benchmarks.seed import throwaway_database
from tests.support.installation import CHECKOUT

PRICED_RIGHT, MOST_OF_RANDOM = 0.9, 0.5
_CONFIRMED = ("original", "likely_original")
_MOVED_TO = {"used": Market.USED, "non_original": Market.ANALOG}
_SHOWN_AFTER = range(0, 101, 10)

# The scores after no decision, after one, and so on.
Curve = list[Score]


def measured_list(searches: Searches) -> Any:
    """With no brands, no stock and no AI. The cards tell no more than the search."""
    from tests.support.rows import measure

    return measure(stock(sandbox.Market(), searches), *searches).part_list


def work_the_queue(
    part_list: Any, searches: Searches, pick: Callable[[Sequence[Any]], Any], to_the_end: bool = False
) -> Curve:
    """Decide on the picked item until the target is met and the table is filled. It is all rolled back."""
    from avito_parser.articles.models import Part
    from avito_parser.reports.review import review_queue
    from avito_parser.validation.current import rows_with_answers
    from avito_parser.validation.decisions import decide_on_listing

    labels = {(number, line["id"]): line["label"] for number, lines in searches.items() for line in lines}
    cheapest = rows_with_answers(part_list).values_list("number", "answer__cheapest_listing")
    parts = Part.objects.in_bulk()
    queue = review_queue(part_list)
    with transaction.atomic():
        curve = [score(searches, dict(cheapest.all()))]
        while (to_the_end or not _is_enough(curve)) and (waiting := queue.items()):
            item = pick(waiting)
            label = labels[item.number, item.listing_id]
            moved_to = _MOVED_TO.get(label, "")
            decide_on_listing(parts[item.part_id], item.listing_id, label in _CONFIRMED, "benchmark", moved_to)
            curve.append(score(searches, dict(cheapest.all())))
        transaction.set_rollback(True)
    return curve


def _is_enough(curve: Curve) -> bool:
    return len(curve) > _SHOWN_AFTER[-1] and decisions_needed(curve) is not None


def decisions_needed(curve: Curve) -> int | None:
    """None if the scores never get there."""
    return next((made for made, scored in enumerate(curve) if scored.priced.ratio >= PRICED_RIGHT), None)


def print_curves(in_order: Curve, at_random: Sequence[Curve]) -> None:
    print("Decisions: wrong, priced right, blank right in the queue's order | the median of the random orders")
    for made in _SHOWN_AFTER:
        ours, *theirs = (curve[min(made, len(curve) - 1)] for curve in (in_order, *at_random))
        medians = [median(share.ratio for share in shares) for shares in zip(*theirs, strict=True)]
        print(f"{made:9}: {_percents([share.ratio for share in ours])} | {_percents(medians)}")


def _percents(ratios: Sequence[float]) -> str:
    return " ".join(f"{ratio:4.0%}" for ratio in ratios)


def report(in_order: Curve, at_random: Sequence[Curve]) -> bool:
    print_curves(in_order, at_random)
    print(f"Before any decision: {in_order[0]}")
    print(f"The queue is empty after {len(in_order) - 1} decisions: {in_order[-1]}")
    needed = decisions_needed(in_order)
    needed_at_random = [made for made in map(decisions_needed, at_random) if made is not None]
    if needed is None or not needed_at_random:
        print(f"{PRICED_RIGHT:.0%} priced right is not reached")
        return False
    usual = median(needed_at_random)
    print(
        f"{PRICED_RIGHT:.0%} priced right takes {needed} decisions in the queue's order, and {usual:g} at random "
        f"({min(needed_at_random)} to {max(needed_at_random)}): "
        f"{needed / max(usual, 1):.2f} × (target: {MOST_OF_RANDOM})"
    )
    return needed <= usual * MOST_OF_RANDOM


def main() -> None:
    samples = Path(os.environ.get("SAMPLES_DIR") or CHECKOUT.parent / "shared" / "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=Path, default=samples, metavar="FOLDER", help="it holds searches.jsonl")
    parser.add_argument("--seeds", type=int, default=15, choices=range(1, 101), metavar="N", help="random orders")
    options = parser.parse_args()
    file = options.samples / "searches.jsonl"
    if not file.is_file():
        parser.error(f"there is no {file}; name a folder with labelled searches")
    searches = {number: [line | {"snippet": ""} for line in lines] for number, lines in read_searches(file).items()}
    print(
        "The snippets are removed. A faultless reviewer is assumed, who answers by the labels, which are "
        "model-labelled:\nconfirms original and likely_original, moves used and non_original to their markets, "
        "and rejects kit, wrong_item and unclear."
    )
    with throwaway_database():
        logging.disable(logging.INFO)
        part_list = measured_list(searches)
        in_order = work_the_queue(part_list, searches, itemgetter(0), to_the_end=True)
        at_random = [work_the_queue(part_list, searches, random.Random(seed).choice) for seed in range(options.seeds)]
    sys.exit(0 if report(in_order, at_random) else "A target was missed.")


if __name__ == "__main__":
    main()
