"""What the Prices tab shows: each row's proposal, and the totals of the rows that a filter leaves."""

import hashlib
from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import PartList
from avito_parser.pricing.approvals import APPROVED_FROM, own_price_of, valid_approvals
from avito_parser.pricing.baseline import ROW_PRICE
from avito_parser.pricing.models import Approval
from avito_parser.pricing.suggestions import GUARDS
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows

GROUPS = {
    "": _("All parts"),
    "raises": _("To raise"),
    "cuts": _("To cut"),
    "approved": _("Approved prices"),
    "pinned": _("Pinned parts"),
}


def priced_rows(part_list: PartList) -> QuerySet[Any]:
    return report_rows(part_list).annotate(rival_prices=F("answer__prices")).alias(row_price=ROW_PRICE)


def chosen_rows(part_list: PartList, filters: ReportFilter, group: str) -> QuerySet[Any]:
    """The rows of one of GROUPS that the filter leaves. An unknown group has none."""
    rows = filters.apply(priced_rows(part_list))
    pinned = Q(part__in=part_list.pins.values("part"))
    conditions = {
        "": Q(),
        "raises": Q(suggested_price__gt=F("row_price")) & ~pinned,
        "cuts": Q(suggested_price__lt=F("row_price")) & ~pinned,
        "approved": Q(part__in=valid_approvals(part_list).values("part")),
        "pinned": pinned,
    }
    return rows.filter(conditions[group]) if group in conditions else rows.none()


@dataclass
class Moves:
    """Prices that would go one way, and by how many roubles in all, for one piece of each."""

    count: int = 0
    money: Decimal = Decimal(0)


class Totals:
    """Of the suggestions that would change a price. `waiting` are the rows that approving them all would act on."""

    def __init__(self, part_list: PartList, rows: QuerySet[Any]) -> None:
        self.raises = Moves()
        self.cuts = Moves()
        self.unsuggested = 0
        self.waiting: list[Any] = []
        approvals = {each.part_id: each for each in valid_approvals(part_list)}
        unpinned = rows.exclude(part__in=part_list.pins.values("part")).order_by("id")
        for row in unpinned.values_list(*APPROVED_FROM, named=True):
            own_price = own_price_of(row)
            self.unsuggested += row.suggested_price is None
            if row.suggested_price in (None, own_price):
                continue
            if own_price is not None:
                change = Decimal(row.suggested_price) - own_price
                moves = self.raises if change > 0 else self.cuts
                moves.count += 1
                moves.money += abs(change)
            if _awaits_approval(row, approvals.get(row.part_id)):
                self.waiting.append(row)

    @property
    def fingerprint(self) -> str:
        """Differs if a waiting suggestion, or the price that it would replace, does."""
        seen = [(row.part_id, own_price_of(row), row.suggested_price) for row in self.waiting]
        return hashlib.sha256(repr(seen).encode()).hexdigest()


def _awaits_approval(row: Any, approval: Approval | None) -> bool:
    return approval is None or not (approval.is_typed or approval.price == row.suggested_price)


@dataclass(frozen=True)
class Proposal:
    """A row with the price that it would get: the approved one, or else the suggestion."""

    row: Any
    approval: Approval | None
    is_pinned: bool

    @property
    def own_price(self) -> Decimal | None:
        return own_price_of(self.row)

    @property
    def price(self) -> int | None:
        if self.approval:
            return self.approval.price
        if self.is_pinned or self.row.suggested_price is None:
            return None
        return int(self.row.suggested_price)

    @property
    def change(self) -> float | None:
        """From the own price to the suggestion, as a share."""
        if not self.own_price or self.row.suggested_price is None:
            return None
        return self.row.suggested_price / float(self.own_price) - 1

    @property
    def margin_before(self) -> Decimal | None:
        return self._margin(self.own_price)

    @property
    def margin_after(self) -> Decimal | None:
        return self._margin(self.price)

    @property
    def rank_after(self) -> int | None:
        if self.price is None or not self.row.rival_prices:
            return None
        return bisect_left(self.row.rival_prices, self.price) + 1

    @property
    def guard(self) -> str:
        return str(GUARDS.get(self.row.held_by, ""))

    @property
    def own_price_seen(self) -> str:
        return "" if self.own_price is None else f"{self.own_price:.2f}"

    @property
    def suggestion_seen(self) -> str:
        return "" if self.row.suggested_price is None else f"{self.row.suggested_price:.0f}"

    def _margin(self, price: Decimal | int | None) -> Decimal | None:
        return None if price is None or self.row.cost is None else price - self.row.cost


def proposals(part_list: PartList, rows: list[Any]) -> list[Proposal]:
    part_ids = [row.part_id for row in rows]
    approvals = {each.part_id: each for each in valid_approvals(part_list).filter(part__in=part_ids)}
    pinned = set(part_list.pins.filter(part__in=part_ids).values_list("part", flat=True))
    return [Proposal(row, approvals.get(row.part_id), row.part_id in pinned) for row in rows]
