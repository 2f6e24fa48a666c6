"""A list kept fresh for some weeks, by a weekly repeat or by the watch. Import it once the database is chosen."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from unittest.mock import patch

from django.db.models import Sum
from django.utils import timezone

from avito_parser.articles import waves
from avito_parser.articles.models import MEASURED_STATES, NEEDS_VALIDATOR, OPEN_STATES, Article, PartList
from avito_parser.articles.money import STOCK_MONEY
from avito_parser.batches.remeasuring import measure_again
from avito_parser.batches.watches import set_watch, turns_of
from avito_parser.parsing.models import CatalogTask
from avito_parser.parsing.visits import Visit
from avito_parser.reports.watching import plan_all
from avito_parser.validation.current import answers_for
from benchmarks.moving_market import MovingMarket
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_proxies, upload, validate_all

FULL_SIZE = 10_000
STEPS_A_DAY = 4
_WEEK = 7

Prices = dict[str, float | None]


@dataclass
class Run:
    first_pass: int = 0
    until_half_the_money: int = 0
    # After the first pass.
    pages: int = 0
    demand_pages: int = 0
    # By step of the clock: the lowest prices that the list showed, and the parts that were searched for.
    shown: list[Prices] = field(default_factory=list)
    searched: list[set[str]] = field(default_factory=list)

    @property
    def refreshes(self) -> int:
        return sum(map(len, self.searched[1:]))

    def true_refreshes(self, market: MovingMarket) -> int:
        """Those that gave the lowest price that all the cards of that moment would."""
        return sum(
            self.shown[step][number] == market.parts[number].lowest_at(step / STEPS_A_DAY)
            for step in range(1, len(self.shown))
            for number in self.searched[step]
        )

    def days_wrong(self, market: MovingMarket) -> float:
        """For the average rouble of the stock, until the last step."""
        weighted = sum(
            part.money * part.days_wrong(prices.get(number), step / STEPS_A_DAY, (step + 1) / STEPS_A_DAY)
            for step, prices in enumerate(self.shown[:-1])
            for number, part in market.parts.items()
        )
        return weighted / market.money


class Dealer:
    """One list on the market. The clock moves in steps, and all that is queued at a step is read at once."""

    def __init__(self, market: MovingMarket, *, cards_until_sure: bool) -> None:
        self.market = market
        self.day = 0.0
        self.run = Run(searched=[set()])
        # A smaller list gets smaller waves, or it would be one wave.
        wave = max(1, round(waves.WAVE_SIZE * len(market.parts) / FULL_SIZE))
        with patch.object(waves, "WAVE_SIZE", wave):
            upload(market.price_list(), "Stock", cards_until_sure=cards_until_sure)
        self.part_list = PartList.objects.get()
        add_proxies()
        self._read_first_pass()

    def steps(self, days: int) -> Iterator[float]:
        """Gives the day of each step, and notes what the list shows after that step's work."""
        self._note_prices()
        for step in range(days * STEPS_A_DAY):
            let_days_pass(1 / STEPS_A_DAY)
            self.day = (step + 1) / STEPS_A_DAY
            self.run.searched.append(set())
            with timezone.override(_zone_where_it_is(step % STEPS_A_DAY * 24 // STEPS_A_DAY)):
                yield self.day
            self._note_prices()

    def work(self) -> int:
        """Does all that is queued, and gives the number of pages."""
        pages = sum(1 for _ in self._read_pages())
        self.run.pages += pages
        return pages

    def _read_first_pass(self) -> None:
        answered = Article.objects.filter(state__in=MEASURED_STATES)
        for _ in self._read_pages():
            self.run.first_pass += 1
            if not self.run.until_half_the_money:
                money = answered.aggregate(money=Sum(STOCK_MONEY, default=0))["money"]
                if 2 * money >= self.market.money:
                    self.run.until_half_the_money = self.run.first_pass
        assert not Article.objects.filter(state__in=OPEN_STATES).exists(), "the first pass did not end"
        assert self.run.until_half_the_money, "the list lost its prices"

    def _read_pages(self) -> Iterator[None]:
        """One browser worker, and a validator that keeps up with it."""
        hand = Hand()
        validate_all()
        while job := hand.take():
            if isinstance(job.task, CatalogTask):
                number = job.search.numbers[job.task.query_place]
                self.run.searched[-1].add(number)
                page = self.market.search_page(number, job.task.next_page, self.day)
            else:
                page = self.market.card_page(job.task.listing_id, self.day)
            hand.meet(Visit(page, 200))
            if Article.objects.filter(NEEDS_VALIDATOR).exists():
                validate_all()
            yield
        validate_all()
        hand.leave()

    def _note_prices(self) -> None:
        self.run.shown.append(dict(answers_for(self.part_list).values_list("part__number", "lowest")))


def _zone_where_it_is(hour: int) -> tzinfo:
    """Moving the stored times does not move midnight, by which a watch counts its pages."""
    return timezone.get_fixed_timezone(60 * (hour - timezone.now().hour))


def repeat_weekly(market: MovingMarket, days: int) -> Run:
    """Everything is measured again, with all cards, every seventh day."""
    dealer = Dealer(market, cards_until_sure=False)
    for day in dealer.steps(days):
        if day % _WEEK == 0:
            measure_again(dealer.part_list)
            dealer.work()
    return dealer.run


def watch_weekly(market: MovingMarket, days: int, pages_a_day: int) -> Run:
    """Each part is due once a week, and the planner spends the other pages as it likes."""
    dealer = Dealer(market, cards_until_sure=True)
    set_watch(dealer.part_list, _WEEK, pages_a_day)
    for _ in dealer.steps(days):
        has_work = True
        while has_work:
            planned = plan_all()
            has_work = bool(dealer.work() or planned)
    for_demand = turns_of(dealer.part_list).filter(cards_until_sure=False)
    dealer.run.demand_pages = for_demand.aggregate(total=Sum("pages", default=0))["total"]
    return dealer.run
