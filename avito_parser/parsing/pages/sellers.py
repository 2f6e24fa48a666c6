"""A listing's seller: the name, the profile, the rating and the number of reviews."""

import hashlib
import re
from typing import TypedDict

from selectolax.lexbor import LexborNode

from avito_parser.common.text import one_line
from avito_parser.parsing.pages.hydration import Data
from avito_parser.parsing.pages.markup import Scope, first_integer, marker, text_at

# What the site shows where a seller has no name.
NAMELESS = ("", "пользователь", "продавец", "частное лицо", "компания")
_PROFILE_LINK = 'a[href*="/brands/"], a[href*="/user/"]'
_PROFILE_ID = re.compile(r"/(?:brands|user)/([\w.-]+)")
_RATING = re.compile(r"[0-5][.,][0-9]")
# A score of 0 means that nobody has given one.
_SCORE = re.compile(r"[1-5](\.[0-9]+)?")
# "12 отзывов", "(1 отзыв)", "Нет отзывов".
_REVIEWS = re.compile(r"\(?[\d ]+ отзыв\w*\)?|Нет отзывов")
# So many hexadecimal digits fit a signed 64-bit column.
_DIGEST_LENGTH = 15


class SellerFields(TypedDict):
    seller: str | None
    seller_id: str | None
    seller_rating: float | None
    seller_reviews: int | None


def read_seller(scope: Scope) -> SellerFields:
    """The seller in a search result, or in the seller's block on a card."""
    links = scope.css(_PROFILE_LINK)
    summary = text_at(scope, '[data-marker^="seller-"][data-marker$="/summary"]', marker("rating-caption/rating"))
    return {
        "seller": text_at(scope, marker("seller-info/name")) or _first_name(links),
        "seller_id": _first_profile(links),
        "seller_rating": _rating(scope),
        "seller_reviews": _count_reviews(summary),
    }


def completed_seller(shown: SellerFields, data: Data) -> SellerFields:
    """The seller with what only a card's JSON tells. A private seller is "Пользователь", and has no profile."""
    seller = shown.copy()
    if not seller["seller"]:
        seller["seller"] = data["seller"]["name"].text or None
    if not seller["seller_id"]:
        seller["seller_id"] = profile_in(data["seller"]["shopUrl"].text) or None
    if not seller["seller_rating"]:
        score = data["rating"]["scoreFloat"].text.replace(",", ".")
        seller["seller_rating"] = float(score) if _SCORE.fullmatch(score) else None
    if seller["seller_reviews"] is None:
        seller["seller_reviews"] = _count_reviews(data["rating"]["summary"].text)
    return seller


def _first_name(links: list[LexborNode]) -> str | None:
    """The first text in the links to a profile that is not about the seller's rating or reviews."""
    for link in links:
        for piece in link.text(separator="\0").split("\0"):
            text = one_line(piece)
            if text and not _is_reputation(text):
                return text
    return None


def _is_reputation(text: str) -> bool:
    return bool(_RATING.fullmatch(text) or _REVIEWS.fullmatch(text)) or text == "·"


def _first_profile(links: list[LexborNode]) -> str | None:
    for link in links:
        if profile := profile_in(link.attributes.get("href") or ""):
            return profile
    return None


def _rating(scope: Scope) -> float | None:
    score = text_at(scope, '[data-marker^="seller-"][data-marker$="/score"]')
    rating = _RATING.search(score) or _rating_beside_stars(scope)
    if not rating:
        return None
    return float(rating[0].replace(",", "."))


def _rating_beside_stars(scope: Scope) -> re.Match[str] | None:
    """The rating on a card, where it has no marker of its own."""
    stars = scope.css_first(marker("sellerRate"))
    if not (stars and stars.parent and stars.parent.parent):
        return None
    row = stars.parent.parent
    return _RATING.match(one_line(row.text()))


def _count_reviews(summary: str) -> int | None:
    if summary.startswith("Нет"):
        return 0
    return first_integer(summary)


def profile_in(address: str) -> str:
    """The id in the address of a seller's profile. Empty for any other text."""
    if profile := _PROFILE_ID.search(address):
        return profile[1]
    return ""


def seller_digest(name: str, profile: str) -> int | None:
    """A seller's id among our rows: of its profile, or else of its name. None if neither tells one from another."""
    if not profile and name.lower() in NAMELESS:
        return None
    identity = profile or name.lower()
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return int(digest[:_DIGEST_LENGTH], 16)
