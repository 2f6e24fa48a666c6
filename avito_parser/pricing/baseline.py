"""The last price that the dealer set without us. A floor that followed our own cuts would sink with each of them."""

from collections.abc import Callable
from typing import Any

from django.db.models import DecimalField, F, OuterRef, Subquery
from django.db.models.functions import Cast, Coalesce

from avito_parser.pricing.models import WrittenPrice


def _row_price(field: Callable[[str], Any]) -> Coalesce:
    listed = Cast(field("answer__own_listed"), DecimalField(max_digits=14, decimal_places=2))
    return Coalesce(field("own_price"), listed)


# Both are expressions on a list's or a batch's row that has `answer`.
# The price in the dealer's file, or else that of the dealer's listing.
ROW_PRICE = _row_price(F)
_WRITTEN = WrittenPrice.objects.filter(part=OuterRef("part"), new_price=_row_price(OuterRef)).order_by("-id")
BASELINE = Coalesce(Subquery(_WRITTEN.values("baseline")[:1]), ROW_PRICE)
