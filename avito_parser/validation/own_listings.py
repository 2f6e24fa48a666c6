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
    name: str
    profile: str
    # How many of the list's own listings it has.
    listings: int


def mark_ad_ids_stale(ad_ids: Iterable[int]) -> None:
    """Have the parts judged again whose searches show these listings. Call it with the ids a list gained or lost."""
    for some in chunked(ad_ids):
        mark_stale(Article.objects.filter(search__sightings__listing__in=some))


def own_sellers_to_offer(part_list: PartList) -> list[OwnSeller]:
    """The sellers of the list's own listings on whom the dealer has not decided, the one with the most first."""
    ad_ids = part_list.rows.values(ad_id=Func("ad_ids", function="unnest", output_field=BigIntegerField()))
    latest_texts = SearchText.objects.filter(listing__in=ad_ids).order_by("listing", "-id").distinct("listing")
    counts = Counter(latest_texts.values_list("seller", "seller_id"))
    decided = set(map(seller_key, SellerDecision.objects.values_list("name", flat=True)))
    return [
        OwnSeller(name, profile, listings)
        for (name, profile), listings in counts.most_common()
        if seller_digest(name, profile) and not decided & {seller_key(name), seller_key(profile)}
    ]
