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
# Feeds give the stock under any of these names.
_COUNTS = ("count", "quantity", "stock_quantity", "quantity_in_stock", "stock")
# Any of these, when true, takes an offer off sale.
_SWITCHES = ("disabled", "archived", "deleted")
# The field that a <param> stands for, by its name.
_PARAMS = {"состояние": "condition", "состояние товара": "condition", "наличие": "available"}
# A title is made of the first of these groups that has any text.
_TITLE_FIELDS = (("name",), ("typeprefix", "vendor", "model"), ("artist", "title"))
_FIELDS = {
    "name",
    "typeprefix",
    "vendor",
    "model",
    "artist",
    "title",
    "price",
    "currencyid",
    "url",
    "vendorcode",
    "categoryid",
    "condition",
    "available",
    *_COUNTS,
    *_SWITCHES,
}


def read_feed(file: IO[bytes]) -> Iterator[Product]:
    """The feed's products, as they are read. Raises UnreadableSource for a broken feed."""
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
    """The file's text, piece by piece."""
    start = _read_start(file)
    try:
        decoder_class = codecs.getincrementaldecoder(encoding_of(start))
        decoder = decoder_class(errors="replace")
    except LookupError as error:
        raise UnreadableSource(Problem(Code.FEED_ENCODING)) from error
    text = decoder.decode(start)
    yield text.removeprefix("\ufeff").lstrip()
    while chunk := file.read(_CHUNK):
        yield decoder.decode(chunk)


def _read_start(file: IO[bytes]) -> bytes:
    """Enough of a file to tell its encoding. One read of a stream may give less."""
    start = b""
    while len(start) < _CHUNK:
        more = file.read(_CHUNK)
        if not more:
            break
        start += more
    return start


class _Feed:
    """An XML parser's handlers, which put each finished offer in `ready`.

    Expat loads nothing from outside unless given a handler for it, and this gives it none.
    """

    def __init__(self) -> None:
        self.ready: list[Product] = []
        self.categories: dict[str, str] = {}
        self.main_currency: str | None = None
        # The names of the open elements, from the root down.
        self.path: list[str] = []
        # Of the offer or the category that is being read.
        self.attributes: dict[str, str] = {}
        self.fields: dict[str, str] = {}
        # The field that is being read, and its text so far.
        self.field = ""
        self.text = ""
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.SkippedEntityHandler = self._html_entity
        self.parser.EntityDeclHandler = self._refuse_entity

    def _html_entity(self, name: str, _is_parameter: bool) -> None:
        self._characters(unescape(f"&{name};"))

    def _parent(self) -> str:
        if not self.path:
            return ""
        return self.path[-1]

    def _refuse_entity(self, *_declaration: object) -> NoReturn:
        raise UnreadableSource(Problem(Code.FEED_ENTITY, self.parser.CurrentLineNumber))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.lower()
        if not self.path and name != "yml_catalog":
            raise UnreadableSource(Problem(Code.FEED_NOT_YML, self.parser.CurrentLineNumber, name[:40]))
        parent = self._parent()
        if parent in ("offer", "categories"):
            self.text = ""
        if name == "offer" or (name == "category" and parent == "categories"):
            self.attributes = attributes
            self.fields = {}
        if parent == "offer":
            self._start_field(name, attributes)
        if name == "currency" and exact_price(attributes.get("rate")) == 1:
            self.main_currency = self.main_currency or currency_of(attributes.get("id"))
        self.path.append(name)

    def _start_field(self, name: str, attributes: dict[str, str]) -> None:
        self.field = name
        if name == "param":
            param = clean(attributes.get("name")).lower()
            self.field = _PARAMS.get(param, "")
        elif name == "condition":
            self.fields[name] = clean(attributes.get("type"))

    def _characters(self, text: str) -> None:
        room = _LONGEST_TEXT - len(self.text)
        self.text += text[:room]

    def _end(self, _name: str) -> None:
        name = self.path.pop()
        parent = self._parent()
        if parent == "offer" and self.field in _FIELDS:
            if not self.fields.get(self.field):
                self.fields[self.field] = clean(self.text)
        elif parent == "categories":
            category_id = clean(self.attributes.get("id"))
            self.categories[category_id] = clean(self.text)
        elif name == "offer":
            product = self._product()
            if product:
                self.ready.append(product)

    def _title(self) -> str:
        for group in _TITLE_FIELDS:
            words = [self.fields[name] for name in group if self.fields.get(name)]
            if words:
                return " ".join(words)
        return ""

    def _product(self) -> Product | None:
        field = self.fields.get
        title = self._title()
        if not title:
            return None
        price = in_roubles_if_both(field("price", ""))
        # With the 0, three letters in place of a price are not taken for a currency's code.
        currency = currency_of(f"{price} 0") or currency_of(field("currencyid")) or self.main_currency
        return Product(
            title=title,
            price=exact_price(price),
            currency=currency,
            url=address(field("url")),
            sku=field("vendorcode") or None,
            offer_id=clean(self.attributes.get("id")) or None,
            brand=field("vendor") or None,
            category=self.categories.get(field("categoryid") or "") or None,
            available=self._is_available(),
            condition=condition_of(field("condition"), title),
        )

    def _is_available(self) -> bool | None:
        stated = self.fields | self.attributes
        for name in _SWITCHES:
            switch = clean(stated.get(name)).lower()
            if switch in ("true", "1", "yes", "да"):
                return False
        for name in _COUNTS:
            if whole(stated.get(name)) == 0:
                return False
        return stated_stock(stated.get("available"))
