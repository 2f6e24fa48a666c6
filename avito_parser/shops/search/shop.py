"""What a shop's module provides, and what it is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from django.conf import settings

from avito_parser.common.problems import ProblemError
from avito_parser.shops.pages.values import Offer, ShopPage


class SearchFailed(ProblemError):
    """The offers are unknown, which is not the same as there being none."""


class PageMissing(SearchFailed):
    """A 404."""


# Loads a path of the shop, waiting out refusals. Gives offers, a choice of brands or an empty page, or raises.
Fetch = Callable[[str], Awaitable[ShopPage]]


@dataclass(frozen=True)
class Shop:
    """A shop that is searched for part numbers."""

    # The same as its module's.
    name: str
    real_url: str
    # From the HTML and its address.
    read: Callable[[str, str], ShopPage]
    # From the number and the upload's brand, if any: every offer, analogs included.
    search: Callable[[Fetch, str, str], Awaitable[list[Offer]]]
    cookies: Mapping[str, str] = field(default_factory=dict)
    # From an offer's brand and number: the path at which a person finds it.
    offer_path: Callable[[str, str], str] = lambda brand, number: "/"

    def base_url(self) -> str:
        """The start of its addresses: the setting NAME_BASE_URL, or else the real shop's."""
        return settings.SHOP_BASE_URLS[self.name] or self.real_url
