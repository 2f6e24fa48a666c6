"""A simulated market whose offers have known lifetimes, and a dealer who searches it. Import it after the database."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from avito_parser.articles.models import PartList
from avito_parser.batches.remeasuring import measure_again
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.parsing.pages.values import Page, PageState, SearchResult
from avito_parser.parsing.visits import Visit
from avito_parser.validation.current import answers_for
from avito_parser.validation.decisions import decide_on_seller
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_proxies, upload, validate_all

FAILED_SEARCHES, SHORT_SEARCHES = 0.1, 0.1
_REPOSTED_OFFERS, _REPOSTS_AFTER_A_PAUSE = 0.4, 0.15
# So long before the first search the market starts, so that the search meets offers of every age.
_LEAD_DAYS = 1000
_OWN_SELLER = "Свой склад"


class Law(NamedTuple):
    """How lifetimes are spread."""

    name: str
    mean_days: float
    # A lifetime, as a share of the mean.
    draw: Callable[[random.Random], float]


LAWS = (
    Law("exponential", 10, lambda pick: pick.expovariate(1)),
    Law("exponential", 45, lambda pick: pick.expovariate(1)),
    Law("all alike", 21, lambda pick: 1),
    Law("log-normal", 30, lambda pick: pick.lognormvariate(-0.5, 1)),
    Law("half quick, half slow", 40, lambda pick: pick.expovariate(1) * pick.choice([0.2, 1.8])),
)


class Posted(NamedTuple):
    listing: SearchResult
    since: float
    until: float


@dataclass
class Sold:
    """A part, with all that is ever listed under its number."""

    number: str
    law: Law
    # The mean number of true offers at one time.
    offers: int
    posted: list[Posted] = field(default_factory=list)

    @property
    def gone_per_month(self) -> float:
        return 30 * self.offers / self.law.mean_days


class LifetimeMarket:
    """Beside the true offers, each part has used ones and the dealer's own, which come and go faster."""

    def __init__(self, laws: tuple[Law, ...], parts_per_law: int, offers: int, days: int, seed: int) -> None:
        self.days = days
        self._pick = random.Random(seed)
        self._ids = count(7_000_000_001)
        self.parts = {}
        for index, law in enumerate(laws * parts_per_law):
            part = Sold(f"5Q0{index:06}", law, offers)
            self.parts[part.number] = part
            self._stock(part)

    def search_days(self) -> Iterator[float]:
        day = 0.0
        while (day := day + self._pick.uniform(5, 9)) <= self.days:
            yield day

    def search_page(self, number: str, day: float) -> Page | None:
        """None if the search fails. A short one lacks half of the listings that it counts."""
        listings = [each.listing for each in self.parts[number].posted if each.since <= day < each.until]
        luck = self._pick.random()
        if luck < FAILED_SEARCHES:
            return None
        if luck < FAILED_SEARCHES + SHORT_SEARCHES:
            return Page(PageState.CATALOG, items=tuple(listings[::2]), total=len(listings) + 10)
        return Page(PageState.CATALOG, items=tuple(listings), total=len(listings))

    def _stock(self, part: Sold) -> None:
        title = f"Фильтр масляный {part.number}"
        new = "Оригинальная деталь, новая, в наличии."
        for since in self._arrivals(part.offers / part.law.mean_days):
            until = since + part.law.mean_days * part.law.draw(self._pick)
            self._post(part, title, new, f"Склад {next(self._ids)}", since, until)
        for since in self._arrivals(0.3):
            self._post(part, f"{title} б/у", "Снят с машины.", f"Двор {next(self._ids)}", since, since + 10)
        for since in self._arrivals(0.1):
            self._post(part, title, f"{new} Полка {next(self._ids) % 97}.", _OWN_SELLER, since, since + 10)

    def _arrivals(self, in_a_day: float) -> Iterator[float]:
        day = -float(_LEAD_DAYS)
        while (day := day + self._pick.expovariate(in_a_day)) < self.days:
            yield day

    def _post(self, part: Sold, title: str, snippet: str, seller: str, since: float, until: float) -> None:
        """One offer. Its seller may repost it every few weeks, at another price and sometimes after a pause."""
        is_reposted = self._pick.random() < _REPOSTED_OFFERS
        while since < until and until > 0:
            end = min(until, since + self._pick.uniform(7, 30) if is_reposted else math.inf)
            price = self._pick.randrange(4000, 6000, 10)
            listing = SearchResult(id=next(self._ids), title=title, snippet=snippet, price=price, seller=seller)
            part.posted.append(Posted(listing, since, end))
            pause = self._pick.uniform(0, 10) if self._pick.random() < _REPOSTS_AFTER_A_PAUSE else 0
            since = end + pause if end + pause < until else end


class Shares(NamedTuple):
    """A part's two figures, each as a share of the truth. None is a blank."""

    law: Law
    days_on_market: float | None
    gone_per_month: float | None


def watch(market: LifetimeMarket) -> list[Shares]:
    """Search for every part about once a week, with no card, and compare the list's last figures with the truth."""
    add_proxies()
    decide_on_seller(_OWN_SELLER, "mine", "benchmark")
    upload("\n".join(["Артикул;Бренд", *(f"{number};Volkswagen" for number in market.parts)]), "Stock", card_limit=0)
    part_list = PartList.objects.get()
    today = 0.0
    _search(market, today)
    for day in market.search_days():
        let_days_pass(day - today)
        today = day
        measure_again(part_list)
        _search(market, today)
    shares = []
    for number, days, gone in answers_for(part_list).values_list("part__number", "days_on_market", "gone_per_month"):
        part = market.parts[number]
        shares.append(Shares(part.law, days and days / part.law.mean_days, gone and gone / part.gone_per_month))
    return shares


def _search(market: LifetimeMarket, day: float) -> None:
    hand = Hand()
    while job := hand.take():
        if page := market.search_page(job.search.numbers[0], day):
            hand.meet(Visit(page, 200))
        else:
            with hand.worker.writing():
                job.fail(Problem(Code.PAGE_TIMED_OUT))
    hand.leave()
    validate_all()
