"""A simulated market that changes with time, and knows each part's true lowest price at every moment.

Searches have about the size of the 52 real ones. The shares of what only a card tells are guesses.
"""

import math
import random
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import count
from operator import mul
from statistics import NormalDist

from avito_parser.parsing.pages.values import Card, Page, PageState, SearchResult
from avito_parser.sandbox.markup import PAGE_SIZE

CHANGED_IN_A_WEEK = 0.1
_MEAN_LISTINGS = 17
# With this spread of a log-normal law, a tenth of the rows holds half of the money.
_MONEY_SPREAD = NormalDist().inv_cdf(0.9)
# Likewise, a tenth of the parts has half of the changes.
_PACE_SPREAD = _MONEY_SPREAD
_NAME = "Фильтр масляный"


class Kind(Enum):
    ORIGINAL = auto()
    USED = auto()
    VAGUE = auto()
    # In the search these two look like an original and like a vague listing.
    USED_BY_ITS_CARD = auto()
    ORIGINAL_BY_ITS_CARD = auto()


_SHARES = {Kind.ORIGINAL: 27, Kind.USED: 40, Kind.VAGUE: 27, Kind.USED_BY_ITS_CARD: 3, Kind.ORIGINAL_BY_ITS_CARD: 3}


@dataclass(frozen=True)
class Offer:
    """A listing at one price, between two moments that are counted in days."""

    id: int
    number: str
    kind: Kind
    seller: str
    price: int
    since: float
    until: float = math.inf

    def in_search(self) -> SearchResult:
        title, snippet = self._words()
        return SearchResult(id=self.id, title=title, snippet=snippet, price=self.price, seller=self.seller)

    def card(self, day: float) -> Card:
        title, description = self._words()
        is_used = self.kind in (Kind.USED, Kind.USED_BY_ITS_CARD)
        stated = {"Состояние": "Б/у" if is_used else "Новое"}
        if self.kind is Kind.ORIGINAL_BY_ITS_CARD:
            stated |= {"Производитель": "Volkswagen", "Номер запчасти": self.number}
        return Card(
            id=self.id,
            title=title,
            description=description,
            price=self.price,
            seller=self.seller,
            views_total=100 + round(3 * day),
            characteristics=stated,
        )

    def _words(self) -> tuple[str, str]:
        if self.kind is Kind.USED:
            return f"{_NAME} {self.number} б/у", "Снят с машины."
        if self.kind in (Kind.VAGUE, Kind.ORIGINAL_BY_ITS_CARD):
            return _NAME, "Отправка в день заказа, подбор по VIN."
        return f"{_NAME} {self.number}", "Оригинальная деталь, новая, в наличии."


@dataclass
class Stocked:
    """A row of the dealer's list, with all that is ever offered under its number."""

    number: str
    money: int
    usual_price: int
    offers: list[Offer] = field(default_factory=list)

    def offers_at(self, day: float) -> list[Offer]:
        return [offer for offer in self.offers if offer.since <= day < offer.until]

    def lowest_at(self, day: float) -> int | None:
        originals = (Kind.ORIGINAL, Kind.ORIGINAL_BY_ITS_CARD)
        return min((offer.price for offer in self.offers_at(day) if offer.kind in originals), default=None)

    def days_wrong(self, shown: float | None, start: float, end: float) -> float:
        """For how long between two moments the true lowest price was not the one shown."""
        moments = sorted({start, *(offer.since for offer in self.offers if start < offer.since < end)})
        spans = zip(moments, [*moments[1:], end], strict=True)
        return sum(until - since for since, until in spans if self.lowest_at(since) != shown)


class MovingMarket:
    def __init__(self, parts: int, days: int, seed: int) -> None:
        self._random = random.Random(seed)
        self._ids = count(7_000_000_001)
        self.parts: dict[str, Stocked] = {}
        for index, weight in enumerate(self._skewed(parts, _MONEY_SPREAD)):
            part = Stocked(f"5Q0{index:06}", round(20_000 * weight), self._random.randrange(2000, 20_000))
            self.parts[part.number] = part
        sizes = [max(1, round(_MEAN_LISTINGS * weight)) for weight in self._skewed(parts, 0.7)]
        paces = self._skewed(parts, _PACE_SPREAD)
        mean_pace = sum(map(mul, sizes, paces)) / sum(sizes)
        for part, size, pace in zip(self.parts.values(), sizes, paces, strict=True):
            for _ in range(size):
                self._add_offers(part, CHANGED_IN_A_WEEK / 7 * pace / mean_pace, days)
        self._parts_by_listing = {offer.id: part for part in self.parts.values() for offer in part.offers}

    @property
    def money(self) -> int:
        return sum(part.money for part in self.parts.values())

    def price_list(self) -> str:
        rows = (f"{part.number};Volkswagen;{_NAME};{part.money};1" for part in self.parts.values())
        return "\n".join(["Артикул;Бренд;Наименование;Цена;Остаток", *rows])

    def search_page(self, number: str, page: int, day: float) -> Page:
        offers = self.parts[number].offers_at(day)
        shown = tuple(offer.in_search() for offer in offers[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
        return Page(PageState.CATALOG, items=shown, has_next=page * PAGE_SIZE < len(offers), total=len(offers))

    def card_page(self, listing_id: int, day: float) -> Page:
        for offer in self._parts_by_listing[listing_id].offers_at(day):
            if offer.id == listing_id:
                return Page(PageState.CARD, card=offer.card(day))
        return Page(PageState.REMOVED)

    def _skewed(self, size: int, spread: float) -> list[float]:
        """Even quantiles of a log-normal law with a mean of 1, shuffled, so that a small sample is as skewed."""
        law = NormalDist(-(spread**2) / 2, spread)
        weights = [math.exp(law.inv_cdf((place + 0.5) / size)) for place in range(size)]
        self._random.shuffle(weights)
        return weights

    def _add_offers(self, part: Stocked, changes_a_day: float, days: int) -> None:
        """One place in the search through time. A change is a new price or, as often, a new listing in its stead."""
        offer = self._new_offer(part, 0)
        while (moment := offer.since + self._random.expovariate(changes_a_day)) < days:
            part.offers.append(replace(offer, until=moment))
            if self._random.random() < 0.5:
                offer = replace(offer, price=self._price(part, offer.kind), since=moment)
            else:
                offer = self._new_offer(part, moment)
        part.offers.append(offer)

    def _new_offer(self, part: Stocked, day: float) -> Offer:
        [kind] = self._random.choices(list(_SHARES), list(_SHARES.values()))
        seller = f"Склад {self._random.randrange(5000)}"
        return Offer(next(self._ids), part.number, kind, seller, self._price(part, kind), day)

    def _price(self, part: Stocked, kind: Kind) -> int:
        usual = part.usual_price / 2 if kind is Kind.USED else part.usual_price
        return int(round(usual * self._random.uniform(0.8, 1.2), -1))
