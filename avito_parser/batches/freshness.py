"""How much of a list has a recent answer."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Sum

from avito_parser.articles.models import PartList
from avito_parser.articles.money import STOCK_MONEY
from avito_parser.fleet import database
from avito_parser.validation.current import answers_for


@dataclass(frozen=True)
class Freshness:
    """The shares, from 0 to 1, with an answer under a day and under a week old. None for a list with no rows."""

    day: float | None
    week: float | None
    # They are shares of the stock's money, or else of the rows.
    of_money: bool


@transaction.atomic
def freshness(part_list: PartList) -> Freshness:
    whole = part_list.rows.aggregate(money=Sum(STOCK_MONEY), rows=Count("*"))
    of_money = bool(whole["money"])
    measure = Sum(STOCK_MONEY) if of_money else Count("*")
    total = whole["money"] or whole["rows"]
    now = database.now()

    def share_within(age: timedelta) -> float | None:
        recent = answers_for(part_list).filter(measured_at__gt=now - age)
        fresh = part_list.rows.filter(part__in=recent.values("part")).aggregate(sum=measure)["sum"]
        return float((fresh or 0) / total) if total else None

    with database.without_nested_loops():
        return Freshness(share_within(timedelta(days=1)), share_within(timedelta(weeks=1)), of_money)
