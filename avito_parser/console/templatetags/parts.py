"""The address of a part's lasting page."""

from typing import Any

from django import template
from django.urls import reverse

from avito_parser.articles.models import Article, ListRow, Part, PartList
from avito_parser.common.brands import plain_spelling
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key

NO_BRAND = "-"

register = template.Library()


@register.filter
def part_url(row: Part | ListRow | Article, part_list: PartList | None = None) -> str:
    """Of a part or a report's row, with no query. A list's row leads to the part as that list has it."""
    brand = row.brand_key if isinstance(row, Part) else row.brand
    # A comma parts two names as a slash does, and may stand in an address.
    segment = brand.lower().replace("/", ",") if plain_spelling(brand) else NO_BRAND
    list_id = part_list.pk if part_list else getattr(row, "part_list_id", None)
    steps = [number_key(row.number), segment]
    if (market := _market_of(row)) != Market.NEW:
        steps.append(market)
    return reverse("part_now", args=steps, query={"list": list_id} if list_id else None)


def _market_of(row: Any) -> str:
    """A part and a report's row have it at hand."""
    return row.market if hasattr(row, "market") else row.part.market
