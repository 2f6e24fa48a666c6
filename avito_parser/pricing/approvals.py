"""Approving prices, and pinning parts. A row here is one of a list's report."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import DecimalField, Exists, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Coalesce, Now
from django.utils.translation import gettext as _

from avito_parser.articles.models import MOST_PRICE, PartList
from avito_parser.common.errors import OperatorError
from avito_parser.common.figures import money
from avito_parser.pricing.models import Approval, Pin
from avito_parser.pricing.suggestions import GUARDS
from avito_parser.validation.current import answers_for

LIFETIME = timedelta(days=7)
# All that `approve_rows` reads of a row.
APPROVED_FROM = ("part_id", "cost", "own_price", "your_price", "suggested_price", "followed_price", "held_by")
# Stands for no price, so that two of them are equal in SQL.
_NO_PRICE = Value(Decimal(-1))


def valid_approvals(part_list: PartList) -> QuerySet[Approval]:
    """The approvals that hold: fresh ones, of an unpinned part whose row has the same price and no higher cost."""
    answers = answers_for(part_list).filter(part=OuterRef("part"))
    listed = Cast(Subquery(answers.values("own_listed")[:1]), DecimalField(max_digits=14, decimal_places=2))
    rows = part_list.rows.alias(price=Coalesce("own_price", listed, _NO_PRICE))
    unchanged = rows.filter(part=OuterRef("part"), price=Coalesce(OuterRef("own_price"), _NO_PRICE))
    no_dearer = unchanged.filter(Q(cost=None) | Q(cost__lte=OuterRef("most_cost")))
    pinned = part_list.pins.filter(part=OuterRef("part"))
    return part_list.approvals.filter(Exists(no_dearer), ~Exists(pinned), created_at__gt=Now() - LIFETIME)


def own_price_of(row: Any) -> Decimal | None:
    """The price that an approval is given against: the file's, or else that of the dealer's listing."""
    if row.own_price is not None:
        return Decimal(row.own_price)
    if row.your_price is None:
        return None
    return round(Decimal(row.your_price), 2)


def approve_rows(part_list: PartList, rows: Iterable[Any], author: str) -> int:
    """Approve each row's suggestion, unless it changes nothing, or the part is pinned or has a typed price.

    Returns how many.
    """
    left_alone = set(part_list.pins.values_list("part", flat=True))
    typed = valid_approvals(part_list).filter(is_typed=True)
    left_alone.update(typed.values_list("part", flat=True))
    approvals: dict[int, Approval] = {}
    for row in rows:
        if row.part_id in left_alone or row.suggested_price in (None, own_price_of(row)):
            continue
        approval = _approval(part_list, row, int(row.suggested_price), author)
        approvals.setdefault(row.part_id, approval)
    _store(approvals.values())
    return len(approvals)


def approve_price(part_list: PartList, row: Any, price: int, author: str) -> bool:
    """Approve a price of the dealer's choosing, which no guard checks. False if pinned, or if nothing changes."""
    if not 0 < price <= MOST_PRICE:
        raise OperatorError(_("A price is a whole number of roubles, from 1 to %d.") % MOST_PRICE)
    if price == own_price_of(row) or part_list.pins.filter(part=row.part_id).exists():
        return False
    _store([_approval(part_list, row, price, author)])
    return True


def withdraw(part_list: PartList, part_ids: Iterable[int]) -> None:
    part_list.approvals.filter(part__in=part_ids).delete()


@transaction.atomic
def pin(part_list: PartList, part_id: int) -> None:
    Pin.objects.get_or_create(part_list=part_list, part_id=part_id)
    withdraw(part_list, [part_id])


def unpin(part_list: PartList, part_id: int) -> None:
    part_list.pins.filter(part=part_id).delete()


def _approval(part_list: PartList, row: Any, price: int, author: str) -> Approval:
    is_typed = price != row.suggested_price
    return Approval(
        part_list=part_list,
        part_id=row.part_id,
        price=price,
        own_price=own_price_of(row),
        most_cost=row.cost or price,
        is_typed=is_typed,
        why=_("typed by hand") if is_typed else _why_suggested(row),
        author=author,
    )


def _why_suggested(row: Any) -> str:
    reasons = []
    if row.followed_price:
        reasons.append(_("follows a price of %s ₽") % money(row.followed_price))
    if row.held_by:
        reasons.append(str(GUARDS[row.held_by]))
    return "; ".join(reasons)


def _store(approvals: Iterable[Approval]) -> None:
    Approval.objects.bulk_create(
        approvals,
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["part_list", "part"],
        update_fields=["price", "own_price", "most_cost", "is_typed", "why", "author", "created_at"],
    )
