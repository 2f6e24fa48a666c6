"""Products found by CSS selectors."""

import re
from dataclasses import asdict

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from avito_parser.shops.pages.fields import address, clean, text_of, without_label
from avito_parser.shops.pages.paging import base_of, next_page
from avito_parser.shops.pages.prices import currency_of, in_roubles_if_both, written_price
from avito_parser.shops.pages.values import Product, ProductPage, Selectors, UnreadableSource

# Unverified: written from a report, and never tried on a real page.
MRGEEK = Selectors(product="div.good_inner", title="a.subject", price=".price .totalPrice", link="a.subject")
# Such classes as "old-price", "price__old" and "oldPrice", but not "has-old-price" or "bold".
_OLD = re.compile(r"(?!.*\b(?:has|with|no)[-_])(?:.*[-_]|.*price)?(?:old|crossed|line-through)(?:$|[-_]|price)", re.I)
_BRAND_LABEL = re.compile(r"^(?:бренд|производитель|brand)[ :]*", re.IGNORECASE)
_SOLD_OUT = re.compile(r"нет в наличии|нет на складе|товар закончился|снят с производства|out of stock|sold out", re.I)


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
                raise UnreadableSource(f"The “{name}” selector is not valid CSS: {css!r}.") from error


def _product(card: LexborNode, base: str, selectors: Selectors) -> Product | None:
    def find(css: str) -> LexborNode | None:
        return card.css_first(css) if css.strip() else None

    if not (title := _value(find(selectors.title))):
        return None
    prices = card.css(selectors.price) if selectors.price.strip() else []
    priced = next((node for node in prices if not _is_within_old_price(node, card)), None)
    price = (
        in_roubles_if_both(clean(_standing_text(priced)) or clean(priced.attributes.get("content"))) if priced else ""
    )
    currency = currency_of(price) or (currency_of(text_of(priced.parent)) if priced else None)
    return Product(
        title=title,
        price=written_price(price, currency),
        currency=currency,
        url=_link(find(selectors.link), base) or _link(find(selectors.title), base) or _link(card, base),
        sku=without_label(_value(find(selectors.sku))) or None,
        brand=_BRAND_LABEL.sub("", _value(find(selectors.brand))) or None,
        category=_value(find(selectors.category)) or None,
        available=False if _SOLD_OUT.search(clean(card.text(separator=" "))) else None,
    )


def _is_old_price(node: LexborNode) -> bool:
    if not node.is_element_node:
        return False
    style, classes = (node.attributes.get(name) or "" for name in ("style", "class"))
    return node.tag in ("s", "del", "strike") or "line-through" in style or any(map(_OLD.match, classes.split()))


def _is_within_old_price(node: LexborNode | None, card: LexborNode) -> bool:
    while node and node.mem_id != card.mem_id:
        if _is_old_price(node):
            return True
        node = node.parent
    return False


def _standing_text(price: LexborNode) -> str:
    texts = (node for node in price.traverse(include_text=True) if node.is_text_node)
    return "".join(node.text() for node in texts if not _is_within_old_price(node, price))


def _value(node: LexborNode | None) -> str:
    return (text_of(node) or clean(node.attributes.get("content"))) if node else ""


def _link(node: LexborNode | None, base: str) -> str | None:
    links = node.css("[href]") if node else []
    return next(filter(None, (address(link.attributes.get("href"), base) for link in links)), None)
