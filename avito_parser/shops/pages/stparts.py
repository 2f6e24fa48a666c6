"""The pages of stparts.ru, a shop on the ABCP platform."""

import math
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.shops.pages.fields import address, clean, text_of, whole
from avito_parser.shops.pages.prices import exact_price
from avito_parser.shops.pages.values import BrandLink, Offer, ShopPage, ShopState

_RATING = re.compile(r"deliveryProbability=(\d{1,3})(?!\d)")
_MOST_HOURS = 24 * 10_000


def read_stparts(html: str, url: str) -> ShopPage:
    """What a search page holds: offers, a choice of brands, nothing, or a wall."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"], recursive=True)
    offer_rows = tree.css("table#searchResultsTable tr.resultTr2")
    brand_rows = tree.css("table.globalCase tr.startSearching[data-link]")
    if tree.css_first("form#formSearchLimitCaptcha"):
        return ShopPage(ShopState.CAPTCHA)
    if not offer_rows and not brand_rows:
        if tree.css_first("img.captchaImg"):
            return ShopPage(ShopState.CAPTCHA)
        if "access restricted" in text_of(tree.root).lower():
            return ShopPage(ShopState.BLOCKED)
    if _is_cut(html):
        return ShopPage(ShopState.UNKNOWN)
    show_all_url = _show_all_url(tree, url)
    if offer_rows:
        if offers := _offers(offer_rows):
            return ShopPage(ShopState.OFFERS, offers=offers, show_all_url=show_all_url)
    elif brand_rows:
        if links := _brand_links(brand_rows, url):
            return ShopPage(ShopState.BRANDS, brand_links=links)
    elif tree.css_first(".alert-noResults"):
        return ShopPage(ShopState.EMPTY, show_all_url=show_all_url)
    return ShopPage(ShopState.UNKNOWN)


def _show_all_url(tree: LexborHTMLParser, url: str) -> str | None:
    link = tree.css_first("a.showAllOptionsLink")
    if not link:
        return None
    return address(link.attributes.get("href"), url)


def _is_cut(html: str) -> bool:
    """Whether the page ends early. A fragment with no <html> is judged by its tables."""
    lower = html.lower()
    if "<html" in lower:
        return "</html>" not in lower
    return lower.count("<table") > lower.count("</table")


def _offers(rows: list[LexborNode]) -> tuple[Offer, ...]:
    if not any("data-output-price" in row.attributes for row in rows):
        return ()
    offers = [_offer(row) for row in rows]
    return tuple(offer for offer in offers if offer)


def _offer(row: LexborNode) -> Offer | None:
    code = row.css_first("input[numberfix]")
    if not code:
        return None
    article = clean(code.attributes.get("numberfix"))
    # A brand's cell may span several rows.
    brand = text_of(row.css_first("td.resultBrand")) or clean(code.attributes.get("brand"))
    if not article or not brand:
        return None
    data = row.attributes
    rating = _RATING.search(row.html or "")
    return Offer(
        brand=brand,
        article=article,
        name=text_of(row.css_first("td.resultDescription")),
        price=exact_price(data.get("data-output-price")),
        quantity=whole(data.get("data-availability")),
        supplier=text_of(row.css_first("td.resultWarehouse")),
        rating=int(rating[1]) if rating else None,
        deadline_days=_deadline_days(row),
        is_analog=clean(data.get("data-is-analog")) not in ("", "0", "false"),
    )


def _deadline_days(row: LexborNode) -> int | None:
    """The longer of a row's two delivery times, rounded up to days. The shop gives them in hours."""
    deadlines = []
    for name in ("data-deadline", "data-deadline-max"):
        hours = whole(row.attributes.get(name))
        if hours is not None and 0 <= hours <= _MOST_HOURS:
            deadlines.append(hours)
    if not deadlines:
        return None
    return math.ceil(max(deadlines) / 24)


def _brand_links(rows: list[LexborNode], url: str) -> tuple[BrandLink, ...]:
    links = []
    for row in rows:
        brand_url = address(row.attributes.get("data-link"), url)
        brand = text_of(row.css_first("td.caseBrand"))
        article = text_of(row.css_first("td.casePartCode"))
        name = text_of(row.css_first("td.caseDescription"))
        if brand_url and brand:
            links.append(BrandLink(brand, article, name, brand_url))
    return tuple(links)
