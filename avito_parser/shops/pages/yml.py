"""Yandex Market (YML) feeds, streamed."""

import codecs
from collections.abc import Iterator
from html import unescape
from typing import IO, NoReturn
from xml.parsers import expat

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.shops.pages.documents import encoding_of
from avito_parser.shops.pages.fields import address, clean, whole
from avito_parser.shops.pages.prices import currency_of, exact_price, in_roubles_if_both
from avito_parser.shops.pages.values import Product, UnreadableSource
from avito_parser.shops.pages.wording import condition_of, stated_stock

_CHUNK = 65_536
_LONGEST_TEXT = 10_000
_COUNTS = ("count", "quantity", "stock_quantity", "quantity_in_stock", "stock")
_SWITCHES = ("disabled", "archived", "deleted")
_PARAMS = {"состояние": "condition", "состояние товара": "condition", "наличие": "available"}
_FIELDS = {
    *("name", "typeprefix", "vendor", "model", "artist", "title"),
    *("price", "currencyid", "url", "vendorcode", "categoryid"),
    *("condition", "available"),
    *_COUNTS,
    *_SWITCHES,
}


def read_feed(file: IO[bytes]) -> Iterator[Product]:
    feed = _Feed()
    try:
        for chunk in _texts(file):
            feed.parser.Parse(chunk, False)
            yield from feed.ready
            feed.ready.clear()
        feed.parser.Parse("", True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise UnreadableSource(Problem(Code.FEED_BROKEN, error.lineno, reason)) from error
    yield from feed.ready


def _texts(file: IO[bytes]) -> Iterator[str]:
    chunk = b""
    while len(chunk) < _CHUNK and (more := file.read(_CHUNK)):
        chunk += more
    try:
        decoder = codecs.getincrementaldecoder(encoding_of(chunk))(errors="replace")
    except LookupError as error:
        raise UnreadableSource(Problem(Code.FEED_ENCODING)) from error
    yield decoder.decode(chunk).removeprefix("\ufeff").lstrip()
    while chunk := file.read(_CHUNK):
        yield decoder.decode(chunk)


class _Feed:
    """Expat loads nothing unless given a handler for it, and this gives it none."""

    def __init__(self) -> None:
        self.ready: list[Product] = []
        self.categories: dict[str, str] = {}
        self.path: list[str] = []
        self.attributes: dict[str, str] = {}
        self.fields: dict[str, str] = {}
        self.field = ""
        self.main_currency: str | None = None
        self.text = ""
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.SkippedEntityHandler = lambda name, _: self._characters(unescape(f"&{name};"))
        self.parser.EntityDeclHandler = self._refuse_entity

    def _refuse_entity(self, *_declaration: object) -> NoReturn:
        raise UnreadableSource(Problem(Code.FEED_ENTITY, self.parser.CurrentLineNumber))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.lower()
        if not self.path and name != "yml_catalog":
            raise UnreadableSource(Problem(Code.FEED_NOT_YML, self.parser.CurrentLineNumber, name[:40]))
        if self.path[-1:] in (["offer"], ["categories"]):
            self.text = ""
        if name == "offer" or (name == "category" and self.path[-1] == "categories"):
            self.attributes, self.fields = attributes, {}
        if self.path[-1:] == ["offer"]:
            self._start_field(name, attributes)
        if name == "currency" and exact_price(attributes.get("rate")) == 1:
            self.main_currency = self.main_currency or currency_of(attributes.get("id"))
        self.path.append(name)

    def _start_field(self, name: str, attributes: dict[str, str]) -> None:
        self.field = _PARAMS.get(clean(attributes.get("name")).lower(), "") if name == "param" else name
        if name == "condition":
            self.fields[name] = clean(attributes.get("type"))

    def _characters(self, text: str) -> None:
        self.text += text[: _LONGEST_TEXT - len(self.text)]

    def _end(self, _name: str) -> None:
        name = self.path.pop()
        if self.path[-1:] == ["offer"] and self.field in _FIELDS:
            self.fields[self.field] = self.fields.get(self.field) or clean(self.text)
        elif self.path[-1:] == ["categories"]:
            self.categories[clean(self.attributes.get("id"))] = clean(self.text)
        elif name == "offer" and (product := self._product()):
            self.ready.append(product)

    def _product(self) -> Product | None:
        field = self.fields.get
        groups = (("name",), ("typeprefix", "vendor", "model"), ("artist", "title"))
        title = next(filter(None, (" ".join(filter(None, map(field, group))) for group in groups)), None)
        if not title:
            return None
        price = in_roubles_if_both(field("price", ""))
        return Product(
            title=title,
            price=exact_price(price),
            currency=currency_of(f"{price} 0") or currency_of(field("currencyid")) or self.main_currency,
            url=address(field("url")),
            sku=field("vendorcode") or None,
            offer_id=clean(self.attributes.get("id")) or None,
            brand=field("vendor") or None,
            category=self.categories.get(field("categoryid") or "") or None,
            available=self._is_available(),
            condition=condition_of(field("condition"), title),
        )

    def _is_available(self) -> bool | None:
        said = self.fields | self.attributes
        if any(clean(said.get(name)).lower() in ("true", "1", "yes", "да") for name in _SWITCHES):
            return False
        if any(whole(said.get(name)) == 0 for name in _COUNTS):
            return False
        return stated_stock(said.get("available"))
