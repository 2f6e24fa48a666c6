"""Products found by CSS selectors."""

import re
from dataclasses import asdict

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
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"], recursive=True)
    _check(tree, selectors)
    base = base_of(tree, url)
    found = (_product(card, base, selectors) for card in tree.css(selectors.product))
    products = tuple(with_open_graph(list(filter(None, found)), tree))
    if selectors.next_page.strip():
        following = _link(tree.css_first(selectors.next_page), base)
        return ProductPage(products, None if following == url else following)
    return ProductPage(products, next_page(tree, url))


def _check(tree: LexborHTMLParser, selectors: Selectors) -> None:
    for name, css in asdict(selectors).items():
        if css.strip() or name in ("product", "title"):
            try:
                tree.css_first(css)
            except (SelectolaxError, ValueError) as error:
                raise UnreadableSource(Problem(Code.BAD_SELECTOR, f"“{name}”", one_line(repr(css)))) from error


def _product(card: LexborNode, base: str, selectors: Selectors) -> Product | None:
    def find(css: str) -> LexborNode | None:
        return card.css_first(css) if css.strip() else None

    if not (title := _value(find(selectors.title))):
        return None
    prices = card.css(selectors.price) if selectors.price.strip() else []
    priced = next(iter(standing_prices(prices, card)), None)
    price = in_roubles_if_both(price_text(priced) or clean(priced.attributes.get("content"))) if priced else ""
    currency = currency_of(price) or (_currency_around(priced, price) if priced else None)
    return Product(
        title=title,
        price=written_price(price, currency),
        currency=currency,
        url=_link(find(selectors.link), base) or _link(find(selectors.title), base) or _link(card, base),
        sku=without_label(_value(find(selectors.sku))) or None,
        brand=_BRAND_LABEL.sub("", _value(find(selectors.brand))) or None,
        category=_value(find(selectors.category)) or None,
        available=shown_stock(card),
        condition=condition_of(None, title),
    )


def _currency_around(priced: LexborNode, price: str) -> str | None:
    """The currency that a price's parent names, unless the price is not shown and the parent shows another."""
    around = text_of(priced.parent)
    is_shown = bool(text_of(priced)) or written_price(around) in (written_price(price), None)
    return currency_of(around) if is_shown else None


def _value(node: LexborNode | None) -> str:
    return (text_of(node) or clean(node.attributes.get("content"))) if node else ""


def _link(node: LexborNode | None, base: str) -> str | None:
    links = node.css("[href]") if node else []
    return next(filter(None, (address(link.attributes.get("href"), base) for link in links)), None)
