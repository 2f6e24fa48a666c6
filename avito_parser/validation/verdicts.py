"""The stages that judge a listing, and the one verdict that follows from what they say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple, Self

from avito_parser.validation.rules.values import Judgement, Signal

# The doubt of a listing that would be confirmed, but that its price is from an earlier search.
OLD_PRICE = "old_price"
# The model's judgement until it has answered.
AWAITED = Judgement(None)
# The doubts that only say that evidence is lacking, which the model can give.
_LACKS_EVIDENCE = ("no_number", "no_claim", "no_sign")


class Stage(StrEnum):
    """The stages, in the order in which a listing meets them. Their values are stored and exported."""

    # The rules, on what the search showed.
    MECHANICAL = "mechanical"
    PRICE = "price"
    # The model, on the listing's text.
    AI = "ai"
    # The rules again, on the whole card.
    CARD = "card"
    # The model, on the photos.
    PHOTO = "photo"
    # The dealer's decision.
    OPERATOR = "operator"


# What each stage said of one listing. A stage that had nothing to say has no entry.
Results = Mapping[Stage, Judgement]


class PricePoint(NamedTuple):
    """The day from which the searches showed an offer under this id, at this price for one piece."""

    day: date
    id: int
    price: float | None


class Age(NamedTuple):
    """An offer's past, through all its ids."""

    # Since the first search that showed it.
    days: int = 0
    # A search not long before that one lacked it. Otherwise it may be much older.
    is_known: bool = False
    earlier_ids: tuple[int, ...] = ()
    prices: tuple[PricePoint, ...] = ()

    @classmethod
    def of_json(cls, stored: list[Any]) -> Self:
        days, is_known, earlier_ids, prices = stored
        points = tuple(PricePoint(date.fromisoformat(day), id, price) for day, id, price in prices)
        return cls(days, is_known, tuple(earlier_ids), points)

    def as_json(self) -> list[Any]:
        points = [[day.isoformat(), id, price] for day, id, price in self.prices]
        return [self.days, self.is_known, list(self.earlier_ids), points]

    @property
    def price_changes(self) -> list[PricePoint]:
        """The first price and each new one, if it has ever changed."""
        points: list[PricePoint] = []
        for point in self.prices:
            if not points or point.price != points[-1].price:
                points.append(point)
        if len(points) == 1:
            return []
        return points


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What an answer holds of one listing. With only its id, it is that of a listing that is yet to be judged."""

    id: int
    passed: bool | None = None
    # None while undecided, and where the earlier rules judged, which asked for no evidence.
    confirmed: bool | None = None
    rejected_by: str = ""
    reason: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    shows_number: bool | None = None
    # The dealer's own listing, which is no part of the market.
    is_own: bool = False

    # The market that it is in, whichever the part's is. None if it is in none, or that is unknown.
    market: str | None = None
    # It is confirmed in that market.
    is_evident: bool = False
    is_to_order: bool = False
    # Every rule that fired. They are stored as [name, field, words].
    signals: tuple[Signal, ...] = ()

    # The price that was judged: the search's or the card's, whichever was seen later.
    price: int | None = None
    price_unit: str = ""
    price_is_from: bool = False
    piece_price: float | None = None
    # In a batch of cards only: it is from an earlier search, and was not read again.
    price_is_old: bool = False

    card_id: int | None = None
    card_failed: bool = False
    removed: bool = False
    is_reserved: bool = False
    # What came of the model's look at its photos, if it passed them or could not have them.
    photo: str = ""
    # None where an earlier release judged.
    age: Age | None = None

    @property
    def awaits_ai(self) -> bool:
        """Whether the model has yet to answer. One that it refused to read is undecided too, but with a reason."""
        return self.passed is None and not self.reason

    @property
    def is_confirmed_but_for_old_price(self) -> bool:
        """Whether it is confirmed, or would be if its price had been read again."""
        return bool(self.confirmed) or self.details.get("doubt") == OLD_PRICE

    @property
    def is_on_market(self) -> bool:
        return not (self.removed or self.is_own)

    @property
    def is_offer(self) -> bool:
        """Whether its price counts in the figures."""
        return bool(self.confirmed and self.piece_price) and self.is_on_market

    def is_offer_in(self, market: str) -> bool:
        """Whether its price counts in that market's figures."""
        return self.market == market and self.is_evident and bool(self.piece_price) and self.is_on_market

    def as_json(self) -> dict[str, Any]:
        """The verdict as it is stored: without the values that are the default, to save room."""
        values = dict(vars(self))
        if self.signals:
            values["signals"] = [list(signal) for signal in self.signals]
        if self.age:
            values["age"] = self.age.as_json()
        return {name: value for name, value in values.items() if value != _DEFAULTS[name]}

    @classmethod
    def of_json(cls, stored: dict[str, Any]) -> Self:
        values = dict(stored)
        values["signals"] = tuple(Signal(*signal) for signal in stored.get("signals", ()))
        if "age" in stored:
            values["age"] = Age.of_json(stored["age"])
        return cls(**values)


_DEFAULTS = vars(Verdict(id=0))


def deciding_result(results: Results) -> tuple[Stage, Judgement]:
    """The stage that decides on a listing, and its judgement.

    That is the dealer's, else the first rejection, else the first that is undecided, else the one that passes it.
    """
    if Stage.OPERATOR in results:
        return Stage.OPERATOR, results[Stage.OPERATOR]
    for stage in Stage:
        if stage in results and results[stage].passed is False:
            return stage, results[stage]
    for stage in Stage:
        if stage in results and results[stage].passed is None:
            return stage, results[stage]
    stage = _passing_stage(results)
    return stage, results[stage]


def fullest_stage(results: Results) -> Stage:
    """The stage in which the rules read the most of the listing."""
    if Stage.CARD in results:
        return Stage.CARD
    return Stage.MECHANICAL


def _passing_stage(results: Results) -> Stage:
    """The stage whose word a passed listing carries. The model settles what it saw: not the card, nor the price."""
    fullest = fullest_stage(results)
    model = results.get(Stage.AI)
    if results[fullest].confirmed or not (model and model.confirmed):
        return fullest
    doubt = results[fullest].details.get("doubt")
    if doubt == "unsure_price":
        return fullest
    doubt_in_search = results[Stage.MECHANICAL].details.get("doubt")
    if doubt in _LACKS_EVIDENCE or doubt == doubt_in_search:
        return Stage.AI
    return fullest
