"""stparts.ru, which runs on the ABCP platform."""

from urllib.parse import quote, urlencode

from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.shops.pages.stparts import read_stparts
from avito_parser.shops.pages.values import Offer, ShopPage, ShopState
from avito_parser.shops.search.offers import of_brand
from avito_parser.shops.search.shop import Fetch, PageMissing, SearchFailed, Shop


async def search(fetch: Fetch, number: str, brand: str) -> list[Offer]:
    first = await fetch(f"/search?{urlencode({'pcode': normalize_number(number)})}")
    if first.state is not ShopState.BRANDS:
        of_brand(brand, [offer for offer in first.offers if not offer.is_analog])
        return await _all_offers(fetch, first, _brand_address(first))
    offers = []
    for link in of_brand(brand, first.brand_links):
        page = await fetch(link.url)
        if page.state is ShopState.BRANDS:
            raise SearchFailed(Problem(Code.BRAND_ASKED_AGAIN))
        offers += await _all_offers(fetch, page, link.url)
    return offers


async def _all_offers(fetch: Fetch, page: ShopPage, brand_address: str | None) -> list[Offer]:
    """The first page leaves out cheap offers."""
    if page.show_all_url:
        page = await fetch(page.show_all_url)
        if not page.offers:
            raise SearchFailed(Problem(Code.OFFERS_VANISHED))
    elif brand_address and page.offers:
        try:
            unfiltered = await fetch(f"{brand_address}{'&' if '?' in brand_address else '?'}disableFiltering")
        except PageMissing:
            unfiltered = page
        page = unfiltered if unfiltered.offers else page
    return list(page.offers)


def _brand_address(page: ShopPage) -> str | None:
    own = next((offer for offer in page.offers if not offer.is_analog), None)
    return _brand_path(own.brand, own.article) if own else None


def _brand_path(brand: str, number: str) -> str:
    return f"/search/{quote(brand, safe='')}/{quote(number, safe='')}"


SHOP = Shop(
    "stparts",
    "https://stparts.ru",
    read_stparts,
    search,
    cookies={"visited": "1", "visited_locale": "1"},
    offer_path=lambda brand, number: f"{_brand_path(brand, number)}?disableFiltering",
)
