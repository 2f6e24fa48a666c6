"""A listing's own page. Each field comes from the markup, or else from the page's JSON."""

import re
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.common.text import one_line
from avito_parser.parsing.pages.dates import read_date
from avito_parser.parsing.pages.hydration import Data
from avito_parser.parsing.pages.markup import attribute_at, first_integer, marker, paragraphs, text_at
from avito_parser.parsing.pages.photos import photos_on_card
from avito_parser.parsing.pages.prices import read_price
from avito_parser.parsing.pages.sellers import completed_seller, read_seller
from avito_parser.parsing.pages.values import Card

_PRICE = marker("item-view/item-price")
_PRICE_BOX = marker("item-view/item-price-container")
_DESCRIPTION = marker("item-view/item-description")
_VIEWS = marker("item-view/total-views")
_PARAMS = marker("item-view/item-params")
_RESERVED = re.compile(r"\0\s*Товар\sзарезервирован")
# Each speaks of a listing. "Такой страницы не существует" does not: any wrong address gets it.
_REMOVED_HEADINGS = ("Объявление не посмотреть", "Объявление снято с публикации")
# Where a field stands in the markup, and where in the JSON.
_PLACES = {
    "price": (f"{_PRICE}, {_PRICE_BOX}", ["item.formattedPrice.value"]),
    "description": (_DESCRIPTION, ["item.description"]),
    "views_total": (_VIEWS, ["viewStat.totalViews"]),
    "characteristics": (_PARAMS, ["paramsBlock.items", "advancedParamsBlock.items", "item.conditionParams.data.items"]),
}


def is_removed(tree: LexborHTMLParser, data: Data) -> bool:
    marked = tree.css_first(f"{marker('item-view/closed-warning')}, {marker('item-view/not-found')}")
    headed = text_at(tree, "h1").startswith(_REMOVED_HEADINGS) and not tree.css_first(marker("item-view/title-info"))
    return bool(marked) or headed or data["item"]["isActive"].value is False


def read_card(tree: LexborHTMLParser, data: Data, now: datetime) -> Card | None:
    item = data["item"]
    listing_id = first_integer(text_at(tree, marker("item-view/item-id"))) or first_integer(item["id"].text)
    title = text_at(tree, marker("item-view/title-info")) or item["title"].text
    if not listing_id or not title:
        return None
    published = text_at(tree, marker("item-view/item-date")).lstrip("· ") or item["sortFormatedDate"].text
    views = first_integer(text_at(tree, _VIEWS))
    seller = read_seller(tree.css_first(marker("item-view/seller-info")) or LexborHTMLParser(""))
    seller["seller"] = text_at(tree, marker("seller-info/name")) or seller["seller"]
    return Card(
        id=listing_id,
        title=title,
        description=_description(tree, item),
        location=_address(tree) or item["address"].text or None,
        published_text=published or None,
        published_at=read_date(published, now),
        views_total=first_integer(data["viewStat"]["totalViews"].text) if views is None else views,
        characteristics=_characteristics(tree, data),
        is_reserved=_is_reserved(tree),
        photos=photos_on_card(tree, item),
        **read_price(
            attribute_at(tree, _PRICE, "content") or item["formattedPrice"]["value"].text,
            text_at(tree, _PRICE_BOX, _PRICE),
        ),
        **completed_seller(seller, data),
    )


def lost_fields(tree: LexborHTMLParser, data: Data) -> tuple[str, ...]:
    return tuple(
        name
        for name, (selector, paths) in _PLACES.items()
        if not tree.css_first(selector) and not any(data.has_place(*path.split(".")) for path in paths)
    )


def _is_reserved(tree: LexborHTMLParser) -> bool:
    """The site's notice has no known marker, so it is told by its words, anywhere but in the seller's text."""
    return _count_reserved(tree.body) > _count_reserved(tree.css_first(_DESCRIPTION))


def _count_reserved(node: LexborNode | None) -> int:
    return len(_RESERVED.findall("\0" + node.text(separator="\0"))) if node else 0


def _description(tree: LexborHTMLParser, item: Data) -> str:
    shown = paragraphs(tree.css_first(_DESCRIPTION))
    return shown or paragraphs(LexborHTMLParser(item["description"].text).body)


def _address(tree: LexborHTMLParser) -> str:
    """The first line only: metro stations and the district follow it."""
    return paragraphs(tree.css_first('[itemprop="address"]')).partition("\n")[0]


def _characteristics(tree: LexborHTMLParser, data: Data) -> dict[str, str]:
    """The markup may show some and leave others, such as the condition, to the JSON."""
    pairs = (one_line(row.text()).partition(":") for row in tree.css(f"{_PARAMS} li"))
    found = {name.strip(): value.strip() for name, colon, value in pairs if colon}
    for block in (data["item"]["conditionParams"]["data"], data["paramsBlock"], data["advancedParamsBlock"]):
        for row in block["items"].entries():
            name = row["title"].text.rstrip(": ")
            several = [each.text for each in row["descriptions"].entries() if each.text]
            value = row["description"].text or ", ".join(several)
            if name and value and not found.get(name):
                found[name] = value
    return found
