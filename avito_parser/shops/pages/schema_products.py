"""The products among a page's schema.org items, each at its best offer."""

from collections.abc import Iterator
from typing import Any

from avito_parser.shops.pages.fields import address, clean, whole
from avito_parser.shops.pages.microdata import SHOWN_STOCK
from avito_parser.shops.pages.schema_graph import Graph, element_of, first_code, shown
from avito_parser.shops.pages.schema_offers import SchemaOffer, best_offer, offers_of
from avito_parser.shops.pages.structured import Item, kinds, many, text, walk
from avito_parser.shops.pages.values import Product
from avito_parser.shops.pages.wording import condition_of, stated_stock

_PRODUCT_KINDS = {"product", "productgroup", "productmodel", "individualproduct", "someproducts"}
_PRODUCT_KINDS_WHEN_OFFERED = {"book", "car", "vehicle"}
# A product under one of these keys is only mentioned.
_NOT_FOR_SALE_HERE = {"isvariantof", "itemreviewed", "review", "reviews"}
_MOST_VARIANTS = 50


def products_in(graph: Graph) -> list[Product]:
    """The products in the page's order, with no repeats. A variant counts as an offer of its product."""
    items = list(_product_items(graph, graph.data))
    variant_ids: set[int] = set()
    for item in items:
        variant_ids.update(id(variant) for variant in graph.children(item, "hasvariant"))
    products = []
    for item in items:
        if id(item) in variant_ids:
            continue
        if product := _product(graph, item, is_in_list=len(items) > 1):
            products.append(product)
    return list(dict.fromkeys(products))


def _product_items(graph: Graph, value: Any) -> Iterator[Item]:
    """The items that describe products for sale, at any depth."""
    for item in many(value):
        if isinstance(item, list):
            yield from _product_items(graph, item)
        if not isinstance(item, dict):
            continue
        subject = _subject(graph, item)
        if _is_product(subject) and not _is_category(graph, subject):
            yield subject
        else:
            inside = [child for key, child in item.items() if key not in _NOT_FOR_SALE_HERE]
            yield from _product_items(graph, inside)


def _subject(graph: Graph, item: Item) -> Item:
    """What an item is about. An offer that holds a thing is read as that thing, holding the offer."""
    offered = graph.children(item, "itemoffered")
    if "offer" not in kinds(item) or not offered:
        return item
    thing = dict(offered[0])
    thing["offers"] = thing.get("offers") or item
    return thing


def _is_product(item: Item) -> bool:
    if kinds(item) & _PRODUCT_KINDS:
        return True
    return "offers" in item and bool(kinds(item) & _PRODUCT_KINDS_WHEN_OFFERED)


def _is_category(graph: Graph, item: Item) -> bool:
    """Whether a "product" is really a whole category: it has no SKU and no variants, but very many offers."""
    if item.get("sku") or item.get("hasvariant"):
        return False
    for offer in graph.children(item, "offers"):
        count = whole(text(offer.get("offercount")))
        if count and count > _MOST_VARIANTS:
            return True
    return False


def _product(graph: Graph, item: Item, is_in_list: bool) -> Product | None:
    title = text(item.get("name"))
    if not title:
        return None
    offers = offers_of(graph, item)
    best = best_offer(offers)
    sku, mpn = _numbers(item, best, offers)
    url = graph.url(item) or best.url
    if not url and is_in_list:
        url = _link_in_list(graph, item, title)
    condition = text(item.get("itemcondition"))
    return Product(
        title=title,
        price=best.price,
        currency=best.currency or _first_currency(offers),
        url=url,
        sku=sku,
        mpn=mpn,
        brand=best.brand or graph.brand(item),
        category=text(item.get("category")) or None,
        available=_is_available(item, best, offers),
        condition=best.condition or condition_of(condition, title),
    )


def _first_currency(offers: list[SchemaOffer]) -> str | None:
    for offer in offers:
        if offer.currency:
            return offer.currency
    return None


def _is_available(product: Item, best: SchemaOffer, offers: list[SchemaOffer]) -> bool | None:
    """The stock that goes with the price. Where no offer states any, it is what a visitor sees."""
    stated = [offer.available for offer in offers if offer.available is not None]
    if not stated:
        return stated_stock(shown(product, SHOWN_STOCK))
    if best.price:
        return best.available
    return any(stated)


def _numbers(product: Item, best: SchemaOffer, offers: list[SchemaOffer]) -> tuple[str | None, str | None]:
    """The SKU and the maker's number that go with the best offer. The product's own may be another variant's."""
    sku = first_code([product], "sku")
    mpn = first_code([product], "mpn")
    has_others_sku = sku and sku != best.sku and any(offer.sku == sku for offer in offers)
    has_others_mpn = mpn and mpn != best.mpn and any(offer.mpn == mpn for offer in offers)
    if has_others_sku or has_others_mpn:
        return best.sku, best.mpn
    if len(offers) == 1:
        return sku or best.sku, mpn or best.mpn
    return sku, best.mpn or mpn


def _link_in_list(graph: Graph, product: Item, title: str) -> str | None:
    """Where a product in a list leads when it names no address."""
    element = element_of(product)
    if element is None:
        return _link_of_list_entry(graph, product) or _id_as_link(product)
    if element.xpath(".//h1"):
        # This is the page's main product, so its links lead to other things.
        return None
    links = element.xpath("ancestor-or-self::a[@href] | .//a[@href]")
    links.sort(key=lambda link: title not in _text_of(link))
    for link in links:
        if url := address(link.get("href"), graph.base):
            return url
    return None


def _text_of(element: Any) -> str:
    return clean("".join(element.itertext()))


def _link_of_list_entry(graph: Graph, product: Item) -> str | None:
    for entry in walk(graph.data):
        if entry.get("item") is product:
            return graph.url(entry)
    return None


def _id_as_link(product: Item) -> str | None:
    """The product's "@id", if that is the address of a whole page."""
    product_id = text(product.get("@id"))
    if "#" in product_id:
        return None
    return address(product_id)
