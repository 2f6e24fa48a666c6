"""What a page's OpenGraph tags add to the product that the page is about."""

from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from avito_parser.shops.pages.fields import clean, text_of
from avito_parser.shops.pages.prices import currency_of, exact_price, written_price
from avito_parser.shops.pages.values import Product
from avito_parser.shops.pages.wording import condition_of, stated_stock


def with_open_graph(products: list[Product], tree: LexborHTMLParser) -> list[Product]:
    """The products, with the gaps in the page's own one filled. The tags say nothing of those shown beside it."""
    tags = _tags(tree)
    titles = (tags.get("title"), text_of(tree.css_first("h1")))
    return [_filled(each, tags) if len(products) == 1 or each.title in titles else each for each in products]


def _tags(tree: LexborHTMLParser) -> dict[str, str]:
    tags: dict[str, str] = {}
    for meta in tree.css("meta[content]"):
        name = clean(meta.attributes.get("property") or meta.attributes.get("name")).lower()
        if name.startswith(("og:", "product:")):
            tags.setdefault(name.removeprefix("og:").removeprefix("product:"), clean(meta.attributes["content"]))
    return tags


def _filled(product: Product, tags: dict[str, str]) -> Product:
    return replace(
        product,
        currency=product.currency or _currency(product, tags),
        available=stated_stock(tags.get("availability")) if product.available is None else product.available,
        condition=product.condition or condition_of(tags.get("condition")),
    )


def _currency(product: Product, tags: dict[str, str]) -> str | None:
    """The tags' currency, unless they give another amount: that may be the price converted."""
    amounts = [tags[name] for name in ("price:amount", "sale_price:amount") if tags.get(name)]
    readings = [read(amount) for amount in amounts for read in (exact_price, written_price)]
    if amounts and product.price not in readings:
        return None
    return currency_of(tags.get("price:currency") or tags.get("sale_price:currency"))
