import hashlib
import re
from typing import TypedDict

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
_REVIEWS = re.compile(r"\(?[\d ]+ отзыв\w*\)?|Нет отзывов")


class SellerFields(TypedDict):
    seller: str | None
    seller_id: str | None
    seller_rating: float | None
    seller_reviews: int | None


def read_seller(scope: Scope) -> SellerFields:
    """From a search result, or from the seller's block on a card."""
    links = scope.css(_PROFILE_LINK)
    profiles = (_PROFILE_ID.search(link.attributes.get("href") or "") for link in links)
    names = (text for link in links for text in _texts(link) if not _is_reputation(text))
    rating = _RATING.search(text_at(scope, '[data-marker^="seller-"][data-marker$="/score"]')) or _bare_rating(scope)
    reviews = text_at(scope, '[data-marker^="seller-"][data-marker$="/summary"]', marker("rating-caption/rating"))
    return {
        "seller": text_at(scope, marker("seller-info/name")) or next(names, None),
        "seller_id": next((profile[1] for profile in profiles if profile), None),
        "seller_rating": float(rating[0].replace(",", ".")) if rating else None,
        "seller_reviews": _count_reviews(reviews),
    }


def completed_seller(shown: SellerFields, data: Data) -> SellerFields:
    """With what only a card's JSON tells. A private seller is "Пользователь", and has no profile."""
    profile = _PROFILE_ID.search(data["seller"]["shopUrl"].text)
    score = _SCORE.fullmatch(data["rating"]["scoreFloat"].text.replace(",", "."))
    reviews = shown["seller_reviews"]
    return {
        "seller": shown["seller"] or data["seller"]["name"].text or None,
        "seller_id": shown["seller_id"] or (profile[1] if profile else None),
        "seller_rating": shown["seller_rating"] or (float(score[0]) if score else None),
        "seller_reviews": _count_reviews(data["rating"]["summary"].text) if reviews is None else reviews,
    }


def _count_reviews(summary: str) -> int | None:
    return 0 if summary.startswith("Нет") else first_integer(summary)


def _texts(scope: Scope) -> list[str]:
    return [text for text in map(one_line, scope.text(separator="\0").split("\0")) if text]


def _is_reputation(text: str) -> bool:
    return bool(_RATING.fullmatch(text) or _REVIEWS.fullmatch(text)) or text == "·"


def _bare_rating(scope: Scope) -> re.Match[str] | None:
    """On a card the score has no marker, but stands beside the stars."""
    stars = scope.css_first(marker("sellerRate"))
    row = stars and stars.parent and stars.parent.parent
    return _RATING.match(one_line(row.text())) if row else None


def profile_in(address: str) -> str:
    return profile[1] if (profile := _PROFILE_ID.search(address)) else ""


def seller_digest(name: str, profile: str) -> int | None:
    """A seller's id among our rows: of its profile, or else of its name. None if neither tells one from another."""
    if not profile and name.lower() in NAMELESS:
        return None
    return int(hashlib.sha256((profile or name.lower()).encode()).hexdigest()[:15], 16)
