"""What the market did between two searches of a part, apart from what we came to know or think of it."""

from collections.abc import Callable, Iterable, Mapping, Set
from math import inf, isclose
from statistics import median

from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer
from avito_parser.validation.verdicts import Verdict

_SAME = "same"


def fill_changes(answer: Answer, before: Trial, now: Trial) -> None:
    """Write into the answer which offers came, went or changed their price, and how its figures moved.

    The two trials are by one judge. Call it once the answer has its figures.
    """
    old_verdicts = _by_todays_ids(before, now)
    new_verdicts = _by_id(now)
    is_whole = now.case.search.is_whole
    changes = []
    explained_ids = set()
    for listing_id in sorted(old_verdicts.keys() | new_verdicts.keys()):
        old = old_verdicts.get(listing_id)
        new = new_verdicts.get(listing_id)
        kind = _what_happened(old, new, is_whole)
        if kind is None:
            continue
        explained_ids.add(listing_id)
        if kind != _SAME:
            changes.append({"kind": kind, "id": listing_id, "old_price": _offer_price(old), "price": _offer_price(new)})
    answer.changes = changes
    answer.moves = len(changes)
    if is_whole:
        _compare_figures(answer, _offer_prices(old_verdicts), _offer_prices(new_verdicts), explained_ids)


def _compare_figures(
    answer: Answer, old_prices: Mapping[int, float], new_prices: Mapping[int, float], explained_ids: Set[int]
) -> None:
    """Note the earlier median and lowest price, each only if the market alone accounts for the difference."""
    if not answer.lowest:
        return
    both = [old_prices, new_prices]
    if old_prices and all(_is_explained(median, prices, explained_ids) for prices in both):
        answer.previous_median = median(old_prices.values())
    if all(_is_explained(min, prices, explained_ids) for prices in both):
        old_lowest = min(old_prices.values(), default=inf)
        answer.undercut_up_to = old_lowest
        if old_prices:
            answer.lowest_change = answer.lowest / old_lowest - 1


def _by_id(trial: Trial) -> dict[int, Verdict]:
    return {listing.verdict.id: listing.verdict for listing in trial.listings}


def _by_todays_ids(before: Trial, now: Trial) -> dict[int, Verdict]:
    """The earlier verdicts. That of an offer which has been reposted stands under its new id."""
    verdicts = _by_id(before)
    for listing in now.listings:
        todays_id = listing.seen.id
        for earlier_id in reversed(now.case.history.earlier_ids(todays_id)):
            if earlier_id in verdicts:
                verdict = verdicts.pop(earlier_id)
                verdicts.setdefault(todays_id, verdict)
    return verdicts


def _is_explained(
    figure: Callable[[Iterable[float]], float], prices: Mapping[int, float], explained_ids: Set[int]
) -> bool:
    """Whether the figure of these prices stays the same without the offers that we cannot account for."""
    if not prices:
        return True
    explained = [price for listing_id, price in prices.items() if listing_id in explained_ids]
    return bool(explained) and figure(explained) == figure(prices.values())


def _offer_prices(verdicts: Mapping[int, Verdict]) -> dict[int, float]:
    prices = {}
    for listing_id, verdict in verdicts.items():
        if price := _offer_price(verdict):
            prices[listing_id] = price
    return prices


def _offer_price(verdict: Verdict | None) -> float | None:
    """The price of one piece, if the listing is an offer."""
    if verdict and verdict.is_offer:
        return verdict.piece_price
    return None


def _what_happened(old: Verdict | None, new: Verdict | None, is_whole: bool) -> str | None:
    """What the market did with one offer: "new", "gone", "price" or "same".

    None where the difference may be ours: a verdict, a card not read, a search cut short.
    """
    old_price = _offer_price(old)
    new_price = _offer_price(new)
    if not old or old.removed or old.is_reserved:
        return "new" if new_price else None
    if not old_price:
        return None
    if not new:
        return "gone" if is_whole else None
    if new.removed or new.is_reserved:
        return "gone"
    if not new_price:
        return None
    # A card may tell that a price is for a pair, which is news about the listing and no move.
    old_pieces = (old.price or 0) / old_price
    new_pieces = (new.price or 0) / new_price
    if not isclose(old_pieces, new_pieces):
        return None
    if new_price == old_price:
        return _SAME
    return "price"
