"""Products found by CSS selectors."""

import re
from dataclasses import asdict
from decimal import Decimal

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.common.text import one_line
from avito_parser.shops.pages.fields import address, clean, text_of, without_label
from avito_parser.shops.pages.markup import price_text, shown_stock, standing_prices
from avito_parser.shops.pages.open_graph import with_open_graph
from avito_parser.shops.pages.paging import base_of, next_page
from avito_parser.shops.pages.prices import currency_of, in_roubles_if_both, written_price
from avito_parser.shops.pages.values import Product, ProductPage, Selectors, UnreadableSource
from avito_parser.shops.pages.wording import condition_of

# Unverified: written from a report, and never tried on a real page.
MRGEEK = Selectors(product="div.good_inner", title="a.subject", price=".price .totalPrice", link="a.subject")
_BRAND_LABEL = re.compile(r"^(?:бренд|производитель|brand)[ :]*", re.IGNORECASE)


def read_with_selectors(html: str, url: str, selectors: Selectors) -> ProductPage:
    """The products of a page, and the address of the next page."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"], recursive=True)
    _check(tree, selectors)
    base = base_of(tree, url)
    products = []
    for card in tree.css(selectors.product):
        if product := _product(card, base, selectors):
            products.append(product)
    products = with_open_graph(products, tree)
    if selectors.next_page.strip():
        next_url = _link(tree.css_first(selectors.next_page), base)
        if next_url == url:
            next_url = None
    else:
        next_url = next_page(tree, url)
    return ProductPage(tuple(products), next_url)


def _check(tree: LexborHTMLParser, selectors: Selectors) -> None:
    """Raise UnreadableSource for a selector that is not valid CSS. Only the product and the title need one."""
    for name, css in asdict(selectors).items():
        if css.strip() or name in ("product", "title"):
            try:
                tree.css_first(css)
            except (SelectolaxError, ValueError) as error:
                raise UnreadableSource(Problem(Code.BAD_SELECTOR, f"“{name}”", one_line(repr(css)))) from error


def _product(card: LexborNode, base: str, selectors: Selectors) -> Product | None:
    title_node = _find(card, selectors.title)
    title = _value(title_node)
    if not title:
        return None
    price, currency = _price_and_currency(card, selectors.price)
    link_node = _find(card, selectors.link)
    sku = _value(_find(card, selectors.sku))
    brand = _value(_find(card, selectors.brand))
    category = _value(_find(card, selectors.category))
    return Product(
        title=title,
        price=price,
        currency=currency,
        url=_link(link_node, base) or _link(title_node, base) or _link(card, base),
        sku=without_label(sku) or None,
        brand=_BRAND_LABEL.sub("", brand) or None,
        category=category or None,
        available=shown_stock(card),
        condition=condition_of(None, title),
    )


def _find(card: LexborNode, css: str) -> LexborNode | None:
    if not css.strip():
        return None
    return card.css_first(css)


def _price_and_currency(card: LexborNode, css: str) -> tuple[Decimal | None, str | None]:
    """A card's first price that is not an old one."""
    if not css.strip():
        return None, None
    nodes = standing_prices(card.css(css), card)
    if not nodes:
        return None, None
    node = nodes[0]
    written = price_text(node) or clean(node.attributes.get("content"))
    written = in_roubles_if_both(written)
    currency = currency_of(written) or _currency_around(node, written)
    return written_price(written, currency), currency


def _currency_around(priced: LexborNode, price: str) -> str | None:
    """The currency that a price's parent names, unless the price is not shown and the parent shows another."""
    around = text_of(priced.parent)
    is_shown = bool(text_of(priced)) or written_price(around) in (written_price(price), None)
    if not is_shown:
        return None
    return currency_of(around)


def _value(node: LexborNode | None) -> str:
    """An element's text, or the content of a <meta>."""
    if not node:
        return ""
    return text_of(node) or clean(node.attributes.get("content"))


def _link(node: LexborNode | None, base: str) -> str | None:
    """The first usable address in an element."""
    if not node:
        return None
    for link in node.css("[href]"):
        if url := address(link.attributes.get("href"), base):
            return url
    return None
