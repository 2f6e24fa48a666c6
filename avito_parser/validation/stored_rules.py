"""The rules as the operator keeps them in the database."""

import zlib
from functools import lru_cache

from django.db.models import Model

from avito_parser.articles.models import Brand
from avito_parser.fleet.database import fetch_value
from avito_parser.validation.models import SellerDecision, SellerPolicy, StopWord
from avito_parser.validation.rules.rulebook import Rulebook, seller_key

_LISTS = (StopWord, Brand, SellerPolicy)


def _edition_of(*models: type[Model]) -> str:
    """A value that changes with any edit of these tables."""
    checksums = []
    for model in models:
        checksums.append(f"(SELECT sum(hashtextextended(entry::text, 0)) FROM {model._meta.db_table} entry)")
    return fetch_value(f"SELECT ARRAY[{', '.join(checksums)}]::text")


def rules_edition() -> str:
    """A value that changes with any edit of the rules, but for a decision on a seller, which touches few parts."""
    return _edition_of(*_LISTS)


def load_rulebook() -> Rulebook:
    """The rules as they now stand. They are read again only after an edit, since inflecting their words is slow."""
    return _rulebook_of(_edition_of(*_LISTS, SellerDecision))


@lru_cache(maxsize=1)
def _rulebook_of(_edition: str) -> Rulebook:
    """Read the rules. The edition is only the cache's key."""
    brands = list(Brand.objects.filter(active=True).order_by("id"))
    stop_words = StopWord.objects.filter(active=True).order_by("id")
    return Rulebook(
        words=tuple(stop_words.values_list("text", "kind")),
        brands=tuple((brand.names, brand.kind) for brand in brands),
        groups=tuple((brand.names.split("/")[0], brand.group) for brand in brands if brand.group),
        blocked_sellers=_sellers(SellerDecision.Standing.BLOCK),
        trusted_sellers=_sellers(SellerDecision.Standing.TRUST, SellerDecision.Standing.MINE),
        own_sellers=_sellers(SellerDecision.Standing.MINE),
        least_reviews=SellerPolicy.objects.values_list("least_reviews", flat=True).first() or 0,
    )


def _sellers(*standings: str) -> frozenset[str]:
    names = SellerDecision.objects.filter(standing__in=standings).values_list("name", flat=True)
    return frozenset(map(seller_key, names))


def seller_mark(name: str) -> int:
    """A checksum of a seller's name or profile, the same for all spellings that a decision holds for."""
    checksum = zlib.crc32(seller_key(name).encode())
    # One bit less, to fit PostgreSQL's signed integer.
    return checksum >> 1
