"""Products that a page describes in the schema.org vocabulary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from avito_parser.shops.pages.fields import address, clean, whole, without_label
from avito_parser.shops.pages.microdata import SHOWN_CURRENCY, SHOWN_STOCK, as_shown
from avito_parser.shops.pages.open_graph import with_open_graph
from avito_parser.shops.pages.paging import base_of, next_page
from avito_parser.shops.pages.prices import currency_of, exact_price, in_roubles_if_both, merit, written_price
from avito_parser.shops.pages.structured import Item, extract, kinds, many, text, walk
from avito_parser.shops.pages.values import Product, ProductPage
from avito_parser.shops.pages.wording import condition_of, stated_stock

_PRODUCTS = {"product", "productgroup", "productmodel", "individualproduct", "someproducts"}
_WHEN_OFFERED = {"book", "car", "vehicle"}
_NOT_FOR_SALE_HERE = {"isvariantof", "itemreviewed", "review", "reviews"}
_PRICE_KEYS = ("price", "lowprice", "minprice")
_MOST_VARIANTS = 50


@dataclass(frozen=True)
class _Offer:
    price: Decimal | None = None
    currency: str | None = None
    url: str | None = None
    sku: str | None = None
    available: bool | None = None
    mpn: str | None = None
    brand: str | None = None
    condition: str | None = None


def read_products(html: str, url: str) -> ProductPage:
    tree = LexborHTMLParser(html)
    base = base_of(tree, url)
    linked, micro = extract(as_shown(html), base)
    canonical = tree.css_first('link[rel="canonical"]')
    own = (address(canonical.attributes.get("href"), base) if canonical else None) or address(url)
    products = _merged(_Reader(linked, base).products(), _Reader(micro, base).products())
    products = with_open_graph(products, tree)
    if len(products) == 1 and not products[0].url:
        products = [replace(products[0], url=own)]
    is_card = len(products) == 1 and products[0].url in (own, url)
    crumbs = _breadcrumbs([linked, micro])
    products = [replace(each, category=each.category or _category(crumbs, each.title)) for each in products]
    return ProductPage(tuple(products), next_page(tree, url, guess=not is_card))


class _Reader:
    def __init__(self, data: list[Any], base: str) -> None:
        self.data, self.base = data, base
        self.by_id = {text(item["@id"]): item for item in walk(data) if "@id" in item and len(item) > 2}

    def products(self) -> list[Product]:
        items = list(self._find(self.data))
        variants = {id(each) for item in items for each in self._things(item, "hasvariant")}
        found = (self._product(item, len(items) > 1) for item in items if id(item) not in variants)
        return list(dict.fromkeys(filter(None, found)))

    def _find(self, value: Any) -> Iterator[Item]:
        for item in many(value):
            if isinstance(item, list):
                yield from self._find(item)
            if not isinstance(item, dict):
                continue
            if "offer" in kinds(item) and (offered := self._things(item, "itemoffered")):
                yield from self._find({**offered[0], "offers": offered[0].get("offers") or item})
            elif (
                kinds(item) & _PRODUCTS or (kinds(item) & _WHEN_OFFERED and "offers" in item)
            ) and not self._is_category(item):
                yield item
            else:
                yield from self._find([each for key, each in item.items() if key not in _NOT_FOR_SALE_HERE])

    def _things(self, item: Item, key: str) -> list[Item]:
        """The things under a key, with references followed."""
        return [
            self.by_id.get(text(each.get("@id")), each) if len(each) <= 2 else each
            for each in many(item.get(key))
            if isinstance(each, dict)
        ]

    def _is_category(self, item: Item) -> bool:
        counts = (whole(text(offer.get("offercount"))) or 0 for offer in self._things(item, "offers"))
        return max(counts, default=0) > _MOST_VARIANTS and not (item.get("sku") or item.get("hasvariant"))

    def _product(self, item: Item, listed: bool) -> Product | None:
        title = text(item.get("name"))
        if not title:
            return None
        offers = [each for holder in (item, *self._things(item, "hasvariant")) for each in self._offers(holder, item)]
        best = min(offers, key=_rank, default=_Offer())
        sku, mpn = _numbers(item, best, offers)
        stock = [offer.available for offer in offers if offer.available is not None]
        available = best.available if best.price else any(stock) if stock else None
        if not stock:
            available = stated_stock(_shown(item, SHOWN_STOCK))
        return Product(
            title=title,
            price=best.price,
            currency=best.currency or next((offer.currency for offer in offers if offer.currency), None),
            url=self._url(item) or best.url or (self._card_link(item, title) if listed else None),
            sku=sku,
            mpn=mpn,
            brand=best.brand or self._brand(item),
            category=text(item.get("category")) or None,
            available=available,
            condition=best.condition or condition_of(text(item.get("itemcondition")), title),
        )

    def _brand(self, item: Item) -> str | None:
        return text(self._things(item, "brand")) or text(item.get("brand")) or None

    def _offers(self, holder: Item, product: Item) -> Iterator[_Offer]:
        variant = {} if holder is product else holder
        for outer in self._things(holder, "offers") or [holder]:
            inner = [each for offer in self._things(outer, "offers") for each in self._prices(offer, outer, variant)]
            # An aggregate's lowest price may be that of an offer that is sold out.
            yield from inner if any(each.price for each in inner) else [*self._prices(outer, outer, variant), *inner]

    def _prices(self, offer: Item, outer: Item, variant: Item) -> Iterator[_Offer]:
        """One for each currency."""
        details = [each for each in self._things(offer, "pricespecification") if "strikethrough" not in _type(each)]
        # Any other type than a sale price is a list price of some kind.
        details.sort(key=lambda each: bool(_type(each)) and "saleprice" not in _type(each))
        usual = next(filter(None, map(_currency, (offer, *details, outer))), None)
        prices: dict[str | None, Decimal | None] = {}
        for each in (offer, *details):
            currency = _currency_of_price(each, _currency(each) or usual)
            written = (_price(each.get(key), currency) for key in _PRICE_KEYS)
            prices[currency] = prices.get(currency) or next(filter(None, written), None)
        described = (offer, *self._things(offer, "itemoffered"), variant)
        condition = text([each.get("itemcondition") for each in (*described, outer)])
        for currency, price in prices.items():
            yield _Offer(
                price=price,
                currency=currency,
                url=self._url(offer),
                sku=_code(described, "sku"),
                mpn=_code(described, "mpn"),
                brand=self._brand(variant),
                condition=condition_of(condition, text([each.get("name") for each in described])),
                available=self._is_in_stock(offer, outer),
            )

    def _is_in_stock(self, offer: Item, outer: Item) -> bool | None:
        levels = [each.get("value") for each in self._things(offer, "inventorylevel")] or offer.get("inventorylevel")
        if whole(text(levels)) == 0:
            return False
        return stated_stock(text([offer.get("availability"), outer.get("availability"), _shown(offer, SHOWN_STOCK)]))

    def _url(self, item: Item) -> str | None:
        links = (
            address(each.replace("&amp;", "&"), self.base) for each in many(item.get("url")) if isinstance(each, str)
        )
        return next(filter(None, links), None)

    def _card_link(self, item: Item, title: str) -> str | None:
        """Where a product in a list leads when it names no address."""
        node: Any = item.get("@node")
        if not hasattr(node, "xpath"):
            holders = (each for each in walk(self.data) if each.get("item") is item)
            named = text(item.get("@id"))
            return next(map(self._url, holders), None) or (address(named) if "#" not in named else None)
        if node.xpath(".//h1"):
            return None
        links = node.xpath("ancestor-or-self::a[@href] | .//a[@href]")
        links.sort(key=lambda link: title not in clean("".join(link.itertext())))
        return next(filter(None, (address(link.get("href"), self.base) for link in links)), None)


def _currency(item: Item) -> str | None:
    return currency_of(text(item.get("pricecurrency")))


def _currency_of_price(item: Item, declared: str | None) -> str | None:
    """A sign in the price itself outweighs roubles, which templates declare for every price."""
    written = in_roubles_if_both(text([item.get(key) for key in _PRICE_KEYS]))
    signed = currency_of(f"{written} 0")
    if declared not in ("RUB", None) and signed != "RUB":
        return declared
    return signed or declared or currency_of(_shown(item, SHOWN_CURRENCY))


def _shown(item: Item, attribute: str) -> str | None:
    node: Any = item.get("@node")
    return node.get(attribute) if hasattr(node, "xpath") else None


def _type(specification: Item) -> str:
    return text(specification.get("pricetype")).lower()


def _code(items: tuple[Item, ...], key: str) -> str | None:
    return without_label(text([item.get(key) for item in items])) or None


def _numbers(product: Item, best: _Offer, offers: list[_Offer]) -> tuple[str | None, str | None]:
    """The SKU and the maker's number that go with the best offer. The product's own may be another variant's."""
    sku = _code((product,), "sku")
    mpn = _code((product,), "mpn")
    has_others_sku = sku and sku != best.sku and any(offer.sku == sku for offer in offers)
    has_others_mpn = mpn and mpn != best.mpn and any(offer.mpn == mpn for offer in offers)
    if has_others_sku or has_others_mpn:
        return best.sku, best.mpn
    if len(offers) == 1:
        return sku or best.sku, mpn or best.mpn
    return sku, best.mpn or mpn


def _rank(offer: _Offer) -> tuple[Any, ...]:
    return *merit(offer.price, offer.currency, offer.available), offer.condition == "used", offer.price or 0


def _price(value: Any, currency: str | None) -> Decimal | None:
    """In schema.org a lone point is decimal, so 299.000 is 299. But "7.300 руб." was written for people."""
    if isinstance(value, Decimal):
        return exact_price(str(value))
    written = in_roubles_if_both(text(value))
    if decimal := re.fullmatch(r"[$£]? ?(\d[\d ]*\.\d+) ?[$£]?", written):
        return exact_price(decimal[1].replace(" ", ""))
    return written_price(written, currency)


def _merged(linked: list[Product], micro: list[Product]) -> list[Product]:
    """A product that is described twice is one row."""
    merged: list[Product] = []
    for product in linked + micro:
        twice = len(linked) == len(micro) == 1 and product.price == linked[0].price
        index = next((i for i, known in enumerate(merged) if twice or _same(known, product)), None)
        if index is None:
            merged.append(product)
        else:
            gaps = {name: value for name, value in vars(product).items() if getattr(merged[index], name) is None}
            if product.price and product.currency == "RUB" and merged[index].currency not in ("RUB", None):
                gaps |= {"price": product.price, "currency": product.currency}
            if product.price and merged[index].price not in (product.price, None) and "price" not in gaps:
                # Another price may be another variant's, and then so is its number.
                gaps.pop("mpn", None)
            merged[index] = replace(merged[index], **gaps)
    return merged


def _same(one: Product, other: Product) -> bool:
    if {one.condition, other.condition} == {"new", "used"} or (one.mpn and other.mpn and one.mpn != other.mpn):
        return False
    if one.sku and other.sku:
        return one.sku == other.sku and (one.title == other.title or one.url == other.url)
    if one.url and other.url:
        return one.url == other.url and (one.title == other.title or one.price == other.price)
    return one.title == other.title and (one.price == other.price or not one.price or not other.price)


def _breadcrumbs(data: list[Any]) -> list[str]:
    for item in walk(data):
        if "breadcrumblist" in kinds(item):
            steps = [step for step in many(item.get("itemlistelement")) if isinstance(step, dict)]
            steps.sort(key=lambda step: whole(text(step.get("position"))) or 0)
            return [name for step in steps if (name := text([step.get("name"), step.get("item")]))]
    return [text(item.get("title")) for item in walk(data) if "breadcrumb" in kinds(item)]


def _category(crumbs: list[str], title: str) -> str | None:
    names = (name for name in reversed(crumbs) if name.lower() not in ("", title.lower(), "home", "главная"))
    return next((name for name in names if not address(name)), None)
