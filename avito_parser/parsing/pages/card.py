"""A listing's own page. Each field comes from the markup, or else from the page's JSON."""

import re
from datetime import datetime
from typing import NamedTuple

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
# At the start of a text node. `_count_reserved` puts "\0" before each.
_RESERVED = re.compile(r"\0\s*Товар\sзарезервирован")
# Each speaks of a listing. "Такой страницы не существует" does not: any wrong address gets it.
_REMOVED_HEADINGS = ("Объявление не посмотреть", "Объявление снято с публикации")


class _Place(NamedTuple):
    """Where a field stands in the markup, and where in the JSON."""

    selector: str
    json_paths: list[str]


_PLACES = {
    "price": _Place(f"{_PRICE}, {_PRICE_BOX}", ["item.formattedPrice.value"]),
    "description": _Place(_DESCRIPTION, ["item.description"]),
    "views_total": _Place(_VIEWS, ["viewStat.totalViews"]),
    "characteristics": _Place(
        _PARAMS, ["paramsBlock.items", "advancedParamsBlock.items", "item.conditionParams.data.items"]
    ),
}


def is_removed(tree: LexborHTMLParser, data: Data) -> bool:
    """Whether the page says that the listing is gone: by a marker, by its heading or in its JSON."""
    if tree.css_first(f"{marker('item-view/closed-warning')}, {marker('item-view/not-found')}"):
        return True
    heading = text_at(tree, "h1")
    if heading.startswith(_REMOVED_HEADINGS) and not tree.css_first(marker("item-view/title-info")):
        return True
    return data["item"]["isActive"].value is False


def read_card(tree: LexborHTMLParser, data: Data, now: datetime) -> Card | None:
    """The card that the page shows, or None if it has no id or no title."""
    item = data["item"]
    shown_id = text_at(tree, marker("item-view/item-id"))
    listing_id = first_integer(shown_id) or first_integer(item["id"].text)
    title = text_at(tree, marker("item-view/title-info")) or item["title"].text
    if not listing_id or not title:
        return None

    shown_date = text_at(tree, marker("item-view/item-date")).lstrip("· ")
    published = shown_date or item["sortFormatedDate"].text

    views = first_integer(text_at(tree, _VIEWS))
    if views is None:
        views = first_integer(data["viewStat"]["totalViews"].text)

    stated_price = attribute_at(tree, _PRICE, "content") or item["formattedPrice"]["value"].text
    shown_price = text_at(tree, _PRICE_BOX, _PRICE)

    seller_block = tree.css_first(marker("item-view/seller-info")) or LexborHTMLParser("")
    seller = read_seller(seller_block)
    seller["seller"] = text_at(tree, marker("seller-info/name")) or seller["seller"]

    return Card(
        id=listing_id,
        title=title,
        description=_description(tree, item),
        location=_address(tree) or item["address"].text or None,
        published_text=published or None,
        published_at=read_date(published, now),
        views_total=views,
        characteristics=_characteristics(tree, data),
        is_reserved=_is_reserved(tree),
        photos=photos_on_card(tree, item),
        **read_price(stated_price, shown_price),
        **completed_seller(seller, data),
    )


def lost_fields(tree: LexborHTMLParser, data: Data) -> tuple[str, ...]:
    """The fields that neither the markup nor the JSON has a place for, which hints that the site has changed."""
    lost = []
    for name, place in _PLACES.items():
        if tree.css_first(place.selector):
            continue
        if not any(data.has_place(*path.split(".")) for path in place.json_paths):
            lost.append(name)
    return tuple(lost)


def _is_reserved(tree: LexborHTMLParser) -> bool:
    """Whether the words of the site's notice stand anywhere but in the seller's text. It has no known marker."""
    return _count_reserved(tree.body) > _count_reserved(tree.css_first(_DESCRIPTION))


def _count_reserved(node: LexborNode | None) -> int:
    if not node:
        return 0
    texts = "\0" + node.text(separator="\0")
    return len(_RESERVED.findall(texts))


def _description(tree: LexborHTMLParser, item: Data) -> str:
    shown = paragraphs(tree.css_first(_DESCRIPTION))
    return shown or paragraphs(LexborHTMLParser(item["description"].text).body)


def _address(tree: LexborHTMLParser) -> str:
    """The address's first line. Metro stations and the district follow it."""
    lines = paragraphs(tree.css_first('[itemprop="address"]'))
    return lines.partition("\n")[0]


def _characteristics(tree: LexborHTMLParser, data: Data) -> dict[str, str]:
    """The card's table of names and values. The markup may leave some, such as the condition, to the JSON."""
    characteristics = {}
    for line in tree.css(f"{_PARAMS} li"):
        name, colon, value = one_line(line.text()).partition(":")
        if colon:
            characteristics[name.strip()] = value.strip()

    blocks = (data["item"]["conditionParams"]["data"], data["paramsBlock"], data["advancedParamsBlock"])
    for block in blocks:
        for row in block["items"].entries():
            name = row["title"].text.rstrip(": ")
            several = [entry.text for entry in row["descriptions"].entries() if entry.text]
            value = row["description"].text or ", ".join(several)
            if name and value and not characteristics.get(name):
                characteristics[name] = value
    return characteristics
