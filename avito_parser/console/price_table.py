"""What the Prices tab shows: each row's proposal, and the totals of the rows that a filter leaves."""

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import PartList
from avito_parser.pricing.approvals import own_price_of, valid_approvals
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
# All that the totals read of a row. The database works each field of a suggestion out anew.
_TOTALLED = ("part_id", "own_price", "your_price", "suggested_price")

Approvals = dict[int, Approval]


def approvals_by_part(approvals: QuerySet[Approval]) -> Approvals:
    return {approval.part_id: approval for approval in approvals}


def priced_rows(part_list: PartList) -> QuerySet[Any]:
    """The report's rows, each with its rivals' prices."""
    return report_rows(part_list).annotate(rival_prices=F("answer__prices")).alias(row_price=ROW_PRICE)


def chosen_rows(part_list: PartList, filters: ReportFilter, group: str) -> QuerySet[Any]:
    """The rows of one of GROUPS that the filter leaves. An unknown group has none."""
    rows = filters.apply(priced_rows(part_list))
    pinned = Q(part__in=part_list.pins.values("part"))
    if group == "":
        return rows
    if group == "raises":
        return rows.filter(~pinned, suggested_price__gt=F("row_price"))
    if group == "cuts":
        return rows.filter(~pinned, suggested_price__lt=F("row_price"))
    if group == "approved":
        return rows.filter(part__in=valid_approvals(part_list).values("part"))
    if group == "pinned":
        return rows.filter(pinned)
    return rows.none()


@dataclass
class Moves:
    """Prices that would go one way, and by how many roubles in all, for one piece of each."""

    count: int = 0
    money: Decimal = Decimal(0)


class Totals:
    """The sums of the suggestions that would change a price.

    `waiting` are the rows that approving them all would act on, each with the `fields` that were asked for.
    """

    def __init__(
        self, part_list: PartList, rows: QuerySet[Any], approvals: Approvals, fields: Sequence[str] = _TOTALLED
    ) -> None:
        self.raises = Moves()
        self.cuts = Moves()
        self.unsuggested = 0
        self.waiting: list[Any] = []
        self._digest = hashlib.sha256()
        unpinned = rows.exclude(part__in=part_list.pins.values("part")).order_by("id")
        for row in unpinned.values_list(*fields, named=True):
            self._add(row, approvals.get(row.part_id))

    def _add(self, row: Any, approval: Approval | None) -> None:
        if row.suggested_price is None:
            self.unsuggested += 1
            return
        suggestion = Decimal(row.suggested_price)
        own_price = own_price_of(row)
        if suggestion == own_price:
            return
        if own_price is not None:
            moves = self.raises if suggestion > own_price else self.cuts
            moves.count += 1
            moves.money += abs(suggestion - own_price)
        if _awaits_approval(row, approval):
            self.waiting.append(row)
            self._digest.update(f"{row.part_id} {own_price} {suggestion};".encode())

    @property
    def fingerprint(self) -> str:
        """A hash that differs if a waiting suggestion, or the price that it would replace, does."""
        return self._digest.hexdigest()


def _awaits_approval(row: Any, approval: Approval | None) -> bool:
    """Whether the row's suggestion is yet to be approved. A price that the dealer typed is not replaced."""
    if approval is None:
        return True
    return not approval.is_typed and approval.price != row.suggested_price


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
        """The place that the price would take among the rivals', from 1 for the cheapest."""
        if self.price is None or not self.row.rival_prices:
            return None
        return bisect_left(self.row.rival_prices, self.price) + 1

    @property
    def guard(self) -> str:
        """The guard that held the suggestion back, in words."""
        return str(GUARDS.get(self.row.held_by, ""))

    @property
    def own_price_seen(self) -> str:
        """The own price as the row's form sends it back, to show what the dealer saw."""
        if self.own_price is None:
            return ""
        return f"{self.own_price:.2f}"

    @property
    def suggestion_seen(self) -> str:
        """The suggestion as the row's form sends it back."""
        if self.row.suggested_price is None:
            return ""
        return f"{self.row.suggested_price:.0f}"

    def _margin(self, price: Decimal | int | None) -> Decimal | None:
        if price is None or self.row.cost is None:
            return None
        return price - self.row.cost


def proposals(part_list: PartList, rows: list[Any], approvals: Approvals) -> list[Proposal]:
    part_ids = [row.part_id for row in rows]
    pinned = set(part_list.pins.filter(part__in=part_ids).values_list("part", flat=True))
    return [Proposal(row, approvals.get(row.part_id), row.part_id in pinned) for row in rows]
