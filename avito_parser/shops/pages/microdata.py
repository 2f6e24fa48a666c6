"""Microdata, made to say what the page shows. An extractor reads all text alike, struck out or hidden."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.shops.pages.fields import clean
from avito_parser.shops.pages.markup import (
    is_hidden,
    is_within,
    price_text,
    shown_lines,
    shown_stock,
    sign_beside,
    standing_prices,
)
from avito_parser.shops.pages.prices import currency_of, exact_price, in_roubles_if_both, written_price

# Attributes left on an item for what its card shows but does not mark up.
SHOWN_CURRENCY = "data-shown-currency"
SHOWN_STOCK = "data-shown-stock"

_PRICES = '[itemprop~="price" i], [itemprop~="lowPrice" i]'
_STOCK = '[itemprop~="availability" i]'


def as_shown(html: str) -> str:
    tree = LexborHTMLParser(html.replace("\x00", ""))
    for item in tree.css('[itemscope][itemtype$="Offer" i], [itemscope][itemtype$="Product" i]'):
        if (stock := shown_stock(item)) is not None:
            item.attrs[SHOWN_STOCK] = str(stock)
    for node in tree.css(_PRICES):
        if holder := _item_of(node):
            _settle_price(node, holder)
    for node in tree.css(_STOCK):
        if holder := _item_of(node):
            _settle_stock(node, holder)
    return tree.html or ""


def _item_of(node: LexborNode) -> LexborNode | None:
    item = node.parent
    while item and item.is_element_node:
        if "itemscope" in item.attributes:
            return item
        item = item.parent
    return None


def _settle_price(node: LexborNode, item: LexborNode) -> None:
    # A whole offer may be struck out, so the search for that goes up to its product.
    card = _item_of(item) if "itemprop" in item.attributes else None
    if not standing_prices([node], card or item):
        del node.attrs["itemprop"]
        return
    shown = in_roubles_if_both(price_text(node))
    content = clean(node.attributes.get("content"))
    is_copied = re.fullmatch(r"\d{1,3}\.\d{3}", content) and content in shown
    if not content or is_copied:
        # A dash, since an empty attribute would send the extractor back to the text.
        node.attrs["content"] = shown or "—"
        return
    shown = shown or in_roubles_if_both(price_text(node.parent or item))
    is_same_price = written_price(shown) == exact_price(content)
    if currency := currency_of(shown if is_same_price else sign_beside(node)):
        item.attrs[SHOWN_CURRENCY] = currency


def _settle_stock(node: LexborNode, item: LexborNode) -> None:
    is_in_words = not (node.attributes.get("href") or node.attributes.get("content"))
    is_notice = bool(clean(node.text())) or len(item.css(_STOCK)) > 1
    if is_notice and is_within(node, item, is_hidden) and SHOWN_STOCK in item.attributes:
        del node.attrs["itemprop"]
    elif is_in_words:
        node.attrs["content"] = " ".join(shown_lines(node)) or "—"
