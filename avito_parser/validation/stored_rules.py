"""The rules as the operator keeps them in the database, and findings as the rules see them."""

from dataclasses import replace
from functools import lru_cache

from avito_parser.fleet.database import fetch_value
from avito_parser.parsing.models import Finding, Snapshot
from avito_parser.parsing.pages.prices import pieces_in
from avito_parser.parsing.pages.sellers import profile_in
from avito_parser.validation.models import Brand, Seller, SellerPolicy, StopWord
from avito_parser.validation.rules.rulebook import Rulebook, seller_key
from avito_parser.validation.rules.values import Offer

# Changes with any edit of any list.
_EDITION = "SELECT ARRAY[{}]::text".format(
    ", ".join(
        f"(SELECT sum(hashtextextended(entry::text, 0)) FROM {model._meta.db_table} entry)"
        for model in (StopWord, Brand, Seller, SellerPolicy)
    )
)


def load_rulebook() -> Rulebook:
    """Expanding the words into their inflections is slow, so the lists are read again only after an edit."""
    return _rulebook_of(fetch_value(_EDITION))


@lru_cache(maxsize=1)
def _rulebook_of(_edition: str) -> Rulebook:
    sellers = [(seller_key(profile_in(each.name) or each.name), each) for each in Seller.objects.all()]
    return Rulebook(
        tuple(StopWord.objects.filter(active=True).order_by("id").values_list("text", "kind")),
        tuple(Brand.objects.filter(active=True).order_by("id").values_list("names", "kind")),
        frozenset(key for key, seller in sellers if not (seller.trusted or seller.own)),
        frozenset(key for key, seller in sellers if seller.trusted or seller.own),
        SellerPolicy.objects.values_list("least_reviews", flat=True).first() or 0,
        frozenset(key for key, seller in sellers if seller.own),
    )


def offer_in_search(finding: Finding) -> Offer:
    return Offer(
        finding.listing_id,
        finding.title,
        finding.snippet,
        finding.seller,
        finding.piece_price,
        finding.seller_id,
        finding.seller_reviews,
        number=finding.oem_number,
        price_unit=finding.price_unit,
        pieces=pieces_in(finding.price_unit),
        price_is_from=finding.price_is_from,
    )


def offer_on_card(finding: Finding, card: Snapshot) -> Offer:
    facts = card.characteristics
    return replace(
        offer_in_search(finding),
        title=card.title,
        description=card.description or finding.snippet,
        seller=card.seller or finding.seller,
        seller_id=card.seller_id or finding.seller_id,
        seller_reviews=finding.seller_reviews if card.seller_reviews is None else card.seller_reviews,
        number=facts.get("Номер запчасти") or finding.oem_number,
        brand=facts.get("Производитель", ""),
        condition=facts.get("Состояние", ""),
    )
