"""Products that a page describes in the schema.org vocabulary, as JSON-LD, microdata or both."""

from dataclasses import replace
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from avito_parser.shops.pages.fields import address, whole
from avito_parser.shops.pages.microdata import as_shown
from avito_parser.shops.pages.open_graph import with_open_graph
from avito_parser.shops.pages.paging import base_of, next_page
from avito_parser.shops.pages.schema_graph import Graph
from avito_parser.shops.pages.schema_products import products_in
from avito_parser.shops.pages.structured import Item, extract, kinds, many, text, walk
from avito_parser.shops.pages.values import Product, ProductPage

_NOT_CATEGORIES = ("", "home", "главная")


def read_products(html: str, url: str) -> ProductPage:
    """The products of a page, and the address of the next page."""
    tree = LexborHTMLParser(html)
    base = base_of(tree, url)
    json_ld, microdata = extract(as_shown(html), base)
    from_json_ld = products_in(Graph(json_ld, base))
    from_microdata = products_in(Graph(microdata, base))
    products = _merged(from_json_ld, from_microdata)
    products = with_open_graph(products, tree)

    own_url = _canonical_url(tree, base) or address(url)
    if len(products) == 1 and not products[0].url:
        products = [replace(products[0], url=own_url)]
    is_product_page = len(products) == 1 and products[0].url in (own_url, url)
    next_url = next_page(tree, url, guess=not is_product_page)

    breadcrumbs = _breadcrumbs([json_ld, microdata])
    products = [_with_category(product, breadcrumbs) for product in products]
    return ProductPage(tuple(products), next_url)


def _canonical_url(tree: LexborHTMLParser, base: str) -> str | None:
    link = tree.css_first('link[rel="canonical"]')
    if not link:
        return None
    return address(link.attributes.get("href"), base)


def _merged(from_json_ld: list[Product], from_microdata: list[Product]) -> list[Product]:
    """Both lists as one, in which a product that is described twice stands once."""
    is_one_of_each = len(from_json_ld) == len(from_microdata) == 1
    if is_one_of_each and from_json_ld[0].price == from_microdata[0].price:
        return [_completed(from_json_ld[0], from_microdata[0])]
    merged: list[Product] = []
    for product in from_json_ld + from_microdata:
        for index, known in enumerate(merged):
            if _is_same(known, product):
                merged[index] = _completed(known, product)
                break
        else:
            merged.append(product)
    return merged


def _completed(known: Product, other: Product) -> Product:
    """A product with its gaps filled from another description of it. A price in roubles replaces a foreign one."""
    taken = {}
    for name, value in vars(other).items():
        if getattr(known, name) is None:
            taken[name] = value
    if other.price and other.currency == "RUB" and known.currency not in ("RUB", None):
        taken["price"] = other.price
        taken["currency"] = other.currency
    elif other.price and known.price not in (other.price, None):
        # Another price may be another variant's, and then so is its number.
        taken.pop("mpn", None)
    return replace(known, **taken)


def _is_same(one: Product, other: Product) -> bool:
    """Whether two descriptions are of one product."""
    if {one.condition, other.condition} == {"new", "used"}:
        return False
    if one.mpn and other.mpn and one.mpn != other.mpn:
        return False
    same_title = one.title == other.title
    same_url = one.url == other.url
    same_price = one.price == other.price
    if one.sku and other.sku:
        return one.sku == other.sku and (same_title or same_url)
    if one.url and other.url:
        return same_url and (same_title or same_price)
    return same_title and (same_price or not one.price or not other.price)


def _breadcrumbs(data: list[Any]) -> list[str]:
    """The names on the way from the shop's home page to this one."""
    for item in walk(data):
        if "breadcrumblist" in kinds(item):
            return _step_names(item)
    # The older vocabulary has no list, only an item for each step.
    steps = [item for item in walk(data) if "breadcrumb" in kinds(item)]
    return [text(step.get("title")) for step in steps]


def _step_names(breadcrumb_list: Item) -> list[str]:
    elements = many(breadcrumb_list.get("itemlistelement"))
    steps = [element for element in elements if isinstance(element, dict)]
    names = []
    for step in sorted(steps, key=_position):
        if name := text([step.get("name"), step.get("item")]):
            names.append(name)
    return names


def _position(step: Item) -> int:
    return whole(text(step.get("position"))) or 0


def _with_category(product: Product, breadcrumbs: list[str]) -> Product:
    """The product with its own category, or else with the last breadcrumb that names one."""
    if product.category:
        return product
    for name in reversed(breadcrumbs):
        if name.lower() in _NOT_CATEGORIES or name.lower() == product.title.lower():
            continue
        if not address(name):
            return replace(product, category=name)
    return product
