"""Work the review queue by the labels of searches, and count the decisions that its order saves."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import os
import random
import sys
from collections.abc import Sequence
from math import inf
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from django.db import transaction

from avito_parser.common.markets import Market
from avito_parser.sandbox import market as sandbox
from benchmarks.answers import Answers, Score, Searches, read_searches, score, stock
from benchmarks.seed import throwaway_database
from tests.support.installation import CHECKOUT

PRICED_RIGHT, MOST_OF_RANDOM = 0.9, 0.5
RANDOM_ORDERS, THROUGH_THE_PRODUCT = 500, 3
_CONFIRMED = ("original", "likely_original")
_MOVED_TO = {"used": Market.USED, "non_original": Market.ANALOG}
_SHOWN_AFTER = range(0, 101, 10)

# The scores after no decision, after one, and so on.
Curve = list[Score]


def measured_list(searches: Searches) -> Any:
    """With no brands, no stock and no AI. The cards tell no more than the search."""
    from tests.support.rows import measure

    return measure(stock(sandbox.Market(), searches), *searches).part_list


def cheapest_listings(part_list: Any) -> dict[str, int | None]:
    from avito_parser.validation.current import rows_with_answers

    return dict(rows_with_answers(part_list).values_list("number", "answer__cheapest_listing"))


def label_of(item: Any, searches: Searches) -> str:
    return next(line["label"] for line in searches[item.number] if line["id"] == item.listing_id)


def work_the_queue(part_list: Any, searches: Searches, order: Sequence[Any] | None = None) -> Curve:
    """Through the product: to its end in its own order, or for long enough in another. It is all rolled back."""
    from avito_parser.articles.models import Part
    from avito_parser.reports.review import review_queue
    from avito_parser.validation.decisions import decide_on_listing

    parts = Part.objects.in_bulk()
    queue = review_queue(part_list)
    places = {(item.part_id, item.listing_id): place for place, item in enumerate(order or ())}
    with transaction.atomic():
        curve = [score(searches, cheapest_listings(part_list))]
        while (waiting := queue.items()) and not (order and _is_enough(curve)):
            item = min(waiting, key=lambda each: places.get((each.part_id, each.listing_id), len(places)))
            label = label_of(item, searches)
            moved_to = _MOVED_TO.get(label, "")
            decide_on_listing(parts[item.part_id], item.listing_id, label in _CONFIRMED, "benchmark", moved_to)
            curve.append(score(searches, cheapest_listings(part_list)))
        transaction.set_rollback(True)
    return curve


def replay(before: Answers, searches: Searches, order: Sequence[Any]) -> Curve:
    """The same in memory, since the luck of a few random orders would decide the result."""
    cheapest = dict(before)
    confirmed_prices: dict[str, float] = {}
    curve = [score(searches, cheapest)]
    for item in order:
        if _is_enough(curve):
            break
        if item.price >= confirmed_prices.get(item.number, inf):
            continue
        if label_of(item, searches) in _CONFIRMED:
            cheapest[item.number] = item.listing_id
            confirmed_prices[item.number] = item.price
            curve.append(score(searches, cheapest))
        else:
            curve.append(curve[-1])
    return curve


def random_curves(part_list: Any, searches: Searches) -> list[Curve]:
    """The first few orders also go through the product, which must score as their replays do at every decision."""
    from avito_parser.reports.review import review_queue

    items = review_queue(part_list).items()
    before = cheapest_listings(part_list)
    curves = []
    for seed in range(RANDOM_ORDERS):
        order = random.Random(seed).sample(items, len(items))
        curves.append(replay(before, searches, order))
        if seed < THROUGH_THE_PRODUCT and work_the_queue(part_list, searches, order) != curves[-1]:
            sys.exit(f"The product and the replay differ in the random order {seed}.")
    return curves


def _is_enough(curve: Curve) -> bool:
    """Whether it fills the table and has reached the target."""
    return len(curve) > _SHOWN_AFTER[-1] and curve[-1].priced.ratio >= PRICED_RIGHT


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
    if needed is None or len(needed_at_random) < len(at_random):
        print(f"{PRICED_RIGHT:.0%} priced right is not reached")
        return False
    lucky, usual, unlucky = quantiles(needed_at_random)
    print(
        f"{PRICED_RIGHT:.0%} priced right takes {needed} decisions in the queue's order, and {usual:g} at random "
        f"(the median of {len(at_random)} orders; half of them take {lucky:.0f} to {unlucky:.0f}): "
        f"{needed / max(usual, 1):.2f} × (target: {MOST_OF_RANDOM})"
    )
    return needed <= usual * MOST_OF_RANDOM


def main() -> None:
    samples = Path(os.environ.get("SAMPLES_DIR") or CHECKOUT.parent / "shared" / "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=Path, default=samples, metavar="FOLDER", help="it holds searches.jsonl")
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
        in_order = work_the_queue(part_list, searches)
        at_random = random_curves(part_list, searches)
    sys.exit(0 if report(in_order, at_random) else "A target was missed.")


if __name__ == "__main__":
    main()
