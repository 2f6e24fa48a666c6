"""What the market did between two searches of a part, apart from what we came to know or think of it."""

from collections.abc import Callable, Iterable, Mapping
from math import inf, isclose
from statistics import median

from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer
from avito_parser.validation.verdicts import Verdict

_SAME = "same"


def fill_changes(answer: Answer, before: Trial, now: Trial) -> None:
    """The two trials are by one judge. Call it once the answer has its figures."""
    old = _by_todays_ids(before, now)
    new = {each.verdict.id: each.verdict for each in now.listings}
    is_whole = now.case.search.is_whole
    kinds = {id: _what_happened(old.get(id), new.get(id), is_whole) for id in sorted(old.keys() | new.keys())}
    answer.changes = [
        {"kind": kind, "id": id, "old_price": _price(old.get(id)), "price": _price(new.get(id))}
        for id, kind in kinds.items()
        if kind not in (None, _SAME)
    ]
    answer.moves = len(answer.changes)
    if not is_whole:
        return
    sides = [_offers(old), _offers(new)]
    explained = {id for id, kind in kinds.items() if kind}
    if sides[0] and answer.lowest and _is_explained(median, sides, explained):
        answer.previous_median = median(sides[0].values())
    if answer.lowest and _is_explained(min, sides, explained):
        answer.undercut_up_to = min(sides[0].values(), default=inf)
        if sides[0]:
            answer.lowest_change = answer.lowest / answer.undercut_up_to - 1


def _by_todays_ids(before: Trial, now: Trial) -> dict[int, Verdict]:
    """The earlier verdicts. That of an offer which has been reposted stands under its new id."""
    old = {each.verdict.id: each.verdict for each in before.listings}
    for each in now.listings:
        for earlier_id in reversed(now.case.history.earlier_ids(each.seen.id)):
            if earlier_id in old:
                old.setdefault(each.seen.id, old.pop(earlier_id))
    return old


def _is_explained(
    figure: Callable[[Iterable[float]], float], sides: Iterable[Mapping[int, float]], explained: set[int]
) -> bool:
    """Whether, on each side, the figure stays the same without the offers that we cannot account for."""
    for prices in filter(None, sides):
        sure = [price for id, price in prices.items() if id in explained]
        if not sure or figure(sure) != figure(prices.values()):
            return False
    return True


def _offers(verdicts: Mapping[int, Verdict]) -> dict[int, float]:
    return {id: price for id, verdict in verdicts.items() if (price := _price(verdict))}


def _price(verdict: Verdict | None) -> float | None:
    return verdict.piece_price if verdict and verdict.is_offer else None


def _what_happened(old: Verdict | None, new: Verdict | None, is_whole: bool) -> str | None:
    """None where the difference may be ours: a verdict, a card not read, a search cut short."""
    if not old or old.removed or old.is_reserved:
        return "new" if _price(new) else None
    if not (old_price := _price(old)):
        return None
    if not new:
        return "gone" if is_whole else None
    if new.removed or new.is_reserved:
        return "gone"
    if not (new_price := _price(new)):
        return None
    # A card may tell that a price is for a pair, which is news about the listing and no move.
    if not isclose((old.price or 0) * new_price, (new.price or 0) * old_price):
        return None
    return _SAME if new_price == old_price else "price"
