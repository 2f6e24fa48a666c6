"""What the readers give."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from avito_parser.common.problems import NO_PROBLEM, Problem


class PageState(StrEnum):
    CATALOG = "catalog"
    CARD = "card"
    EMPTY = "empty"
    REMOVED = "removed"
    BLOCKED = "blocked"
    CAPTCHA = "captcha"
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    # A timeout, a network error or a page cut short.
    BROKEN = "broken"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Advert:
    """What a search result and a card both tell."""

    id: int
    title: str
    price: int | None = None
    price_unit: str = ""
    price_is_from: bool = False
    is_reserved: bool = False
    seller: str | None = None
    seller_id: str | None = None
    seller_rating: float | None = None
    seller_reviews: int | None = None
    location: str | None = None
    published_text: str | None = None
    published_at: datetime | None = None
    photos: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SearchResult(Advert):
    snippet: str = ""
    oem_number: str = ""
    promoted: bool = False


@dataclass(frozen=True, kw_only=True)
class Card(Advert):
    description: str = ""
    views_total: int | None = None
    characteristics: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    state: PageState
    detail: Problem = NO_PROBLEM
    items: tuple[SearchResult, ...] = ()
    has_next: bool = False
    card: Card | None = None
    # The page's scripts may yet turn it into something else.
    unsettled: bool = False
    # How many results the search says that it has.
    total: int | None = None
    # Fields that every such page has a place for, and this one has not: "price", and on a card also "description",
    # "views_total" and "characteristics". A place that is merely empty is no loss.
    lost: tuple[str, ...] = ()

    @property
    def is_clearing(self) -> bool:
        """A wall that its own script may pass."""
        return self.unsettled and self.state in (PageState.RATE_LIMITED, PageState.CAPTCHA)
