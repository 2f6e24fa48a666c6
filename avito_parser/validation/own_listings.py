"""What follows from the Avito ids that the dealer's lists give."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import BigIntegerField, Func

from avito_parser.articles.models import Article, PartList
from avito_parser.common.chunks import chunked
from avito_parser.parsing.models import SearchText
from avito_parser.parsing.pages.sellers import seller_digest
from avito_parser.validation.current import mark_stale
from avito_parser.validation.models import SellerDecision
from avito_parser.validation.rules.rulebook import seller_key


class OwnSeller(NamedTuple):
    """A seller that may be the dealer."""

    name: str
    profile: str
    # How many of the list's own listings it has.
    listings: int


def mark_ad_ids_stale(ad_ids: Iterable[int]) -> None:
    """Have the parts judged again whose searches show these listings. Call it with the ids a list gained or lost."""
    for chunk in chunked(ad_ids):
        mark_stale(Article.objects.filter(search__sightings__listing__in=chunk))


def own_sellers_to_offer(part_list: PartList) -> list[OwnSeller]:
    """The sellers of the list's own listings on whom the dealer has not decided, the one with the most first."""
    ad_ids = part_list.rows.values(ad_id=Func("ad_ids", function="unnest", output_field=BigIntegerField()))
    latest_texts = SearchText.objects.filter(listing__in=ad_ids).order_by("listing", "-id").distinct("listing")
    counts = Counter(latest_texts.values_list("seller", "seller_id"))
    decided_names = SellerDecision.objects.values_list("name", flat=True)
    decided_keys = {seller_key(name) for name in decided_names}
    sellers = []
    for (name, profile), listings in counts.most_common():
        is_decided = seller_key(name) in decided_keys or seller_key(profile) in decided_keys
        if seller_digest(name, profile) and not is_decided:
            sellers.append(OwnSeller(name, profile, listings))
    return sellers
