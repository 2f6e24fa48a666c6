"""Products found by CSS selectors."""

from dataclasses import asdict

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from avito_parser.shops.pages.fields import address, clean, text_of
from avito_parser.shops.pages.paging import base_of, next_page
from avito_parser.shops.pages.prices import currency_of, written_price
from avito_parser.shops.pages.values import Product, ProductPage, Selectors, UnreadableSource

# Unverified: written from a report, and never tried on a real page.
MRGEEK = Selectors(product="div.good_inner", title="a.subject", price=".price .totalPrice", link="a.subject")


def read_with_selectors(html: str, url: str, selectors: Selectors) -> ProductPage:
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"], recursive=True)
    _check(tree, selectors)
    base = base_of(tree, url)
    products = tuple(filter(None, (_product(card, base, selectors) for card in tree.css(selectors.product))))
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
                raise UnreadableSource(f"The {name} selector is not valid CSS: {css!r}.") from error


def _product(card: LexborNode, base: str, selectors: Selectors) -> Product | None:
    def find(css: str) -> LexborNode | None:
        return card.css_first(css) if css.strip() else None

    title, price = _value(find(selectors.title)), _value(find(selectors.price))
    if not title:
        return None
    priced = find(selectors.price)
    currency = currency_of(price) or (currency_of(text_of(priced.parent)) if priced else None)
    return Product(
        title=title,
        price=written_price(price, currency),
        currency=currency,
        url=_link(find(selectors.link), base) or _link(find(selectors.title), base) or _link(card, base),
        sku=_value(find(selectors.sku)) or None,
        category=_value(find(selectors.category)) or None,
    )


def _value(node: LexborNode | None) -> str:
    return (text_of(node) or clean(node.attributes.get("content"))) if node else ""


def _link(node: LexborNode | None, base: str) -> str | None:
    links = node.css("[href]") if node else []
    return next(filter(None, (address(link.attributes.get("href"), base) for link in links)), None)
