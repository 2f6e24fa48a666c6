"""The last price that the dealer set without us. A floor that followed our own cuts would sink with each of them."""

from collections.abc import Callable
from typing import Any

from django.db.models import DecimalField, F, OuterRef, Subquery
from django.db.models.functions import Cast, Coalesce

from avito_parser.pricing.models import WrittenPrice


def _row_price(field: Callable[[str], Any]) -> Coalesce:
    """The price in the dealer's file, or else that of the dealer's listing. `field` is F or OuterRef."""
    listed = Cast(field("answer__own_listed"), DecimalField(max_digits=14, decimal_places=2))
    return Coalesce(field("own_price"), listed)


# ROW_PRICE and BASELINE are expressions on a list's or a batch's row that has `answer`.
ROW_PRICE = _row_price(F)

# If we wrote the row's price, the baseline was recorded with it. If not, the dealer set it, and it is the baseline.
_WRITTEN_BY_US = WrittenPrice.objects.filter(part=OuterRef("part"), new_price=_row_price(OuterRef))
_RECORDED_BASELINE = Subquery(_WRITTEN_BY_US.order_by("-id").values("baseline")[:1])
BASELINE = Coalesce(_RECORDED_BASELINE, ROW_PRICE)
