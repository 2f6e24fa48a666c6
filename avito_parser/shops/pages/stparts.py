"""The pages of stparts.ru, a shop on the ABCP platform."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.shops.pages.fields import address, clean, text_of, whole
from avito_parser.shops.pages.prices import exact_price
from avito_parser.shops.pages.values import BrandLink, Offer, ShopPage, ShopState

_RATING = re.compile(r"deliveryProbability=(\d{1,3})(?!\d)")
_MOST_HOURS = 24 * 10_000


def read_stparts(html: str, url: str) -> ShopPage:
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"], recursive=True)
    rows = tree.css("table#searchResultsTable tr.resultTr2")
    choices = tree.css("table.globalCase tr.startSearching[data-link]")
    if tree.css_first("form#formSearchLimitCaptcha"):
        return ShopPage(ShopState.CAPTCHA)
    if not rows and not choices:
        if tree.css_first("img.captchaImg"):
            return ShopPage(ShopState.CAPTCHA)
        if "access restricted" in text_of(tree.root).lower():
            return ShopPage(ShopState.BLOCKED)
    if _is_cut(html):
        return ShopPage(ShopState.UNKNOWN)
    link = tree.css_first("a.showAllOptionsLink")
    show_all_url = address(link.attributes.get("href"), url) if link else None
    if offers := _offers(rows):
        return ShopPage(ShopState.OFFERS, offers=offers, show_all_url=show_all_url)
    if not rows and (brands := tuple(filter(None, (_brand_link(row, url) for row in choices)))):
        return ShopPage(ShopState.BRANDS, brand_links=brands)
    if not rows and not choices and tree.css_first(".alert-noResults"):
        return ShopPage(ShopState.EMPTY, show_all_url=show_all_url)
    return ShopPage(ShopState.UNKNOWN)


def _is_cut(html: str) -> bool:
    lower = html.lower()
    return "</html>" not in lower if "<html" in lower else lower.count("<table") > lower.count("</table")


def _offers(rows: list[LexborNode]) -> tuple[Offer, ...]:
    if not any("data-output-price" in row.attributes for row in rows):
        return ()
    return tuple(filter(None, map(_offer, rows)))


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
    deadlines = (whole(data.get(name)) for name in ("data-deadline", "data-deadline-max"))
    hours = max((each for each in deadlines if each is not None and 0 <= each <= _MOST_HOURS), default=None)
    rating = _RATING.search(row.html or "")
    return Offer(
        brand=brand,
        article=article,
        name=text_of(row.css_first("td.resultDescription")),
        price=exact_price(data.get("data-output-price")),
        quantity=whole(data.get("data-availability")),
        supplier=text_of(row.css_first("td.resultWarehouse")),
        rating=int(rating[1]) if rating else None,
        deadline_days=None if hours is None else (hours + 23) // 24,
        is_analog=clean(data.get("data-is-analog")) not in ("", "0", "false"),
    )


def _brand_link(row: LexborNode, url: str) -> BrandLink | None:
    link = address(row.attributes.get("data-link"), url)
    brand, article, name = (text_of(row.css_first(f"td.case{cell}")) for cell in ("Brand", "PartCode", "Description"))
    return BrandLink(brand, article, name, link) if link and brand else None
