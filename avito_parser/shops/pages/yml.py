"""Yandex Market (YML) feeds, streamed."""

import codecs
from collections.abc import Iterator
from html import unescape
from typing import IO, NoReturn
from xml.parsers import expat

from avito_parser.shops.pages.documents import encoding_of
from avito_parser.shops.pages.fields import address, clean, whole
from avito_parser.shops.pages.prices import currency_of, exact_price
from avito_parser.shops.pages.values import Product, UnreadableSource

_CHUNK = 65_536
_LONGEST_TEXT = 10_000
_COUNTS = ("count", "quantity", "stock_quantity", "quantity_in_stock")
_FIELDS = {
    *("name", "typeprefix", "vendor", "model", "artist", "title"),
    *("price", "currencyid", "url", "vendorcode", "categoryid"),
    *_COUNTS,
}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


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
        raise UnreadableSource(f"The feed is cut or broken at line {error.lineno}: {reason}.") from error
    yield from feed.ready


def _texts(file: IO[bytes]) -> Iterator[str]:
    chunk = b""
    while len(chunk) < _CHUNK and (more := file.read(_CHUNK)):
        chunk += more
    try:
        decoder = codecs.getincrementaldecoder(encoding_of(chunk))(errors="replace")
    except LookupError as error:
        raise UnreadableSource("The feed declares an encoding that cannot be read.") from error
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
        self.text = ""
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.SkippedEntityHandler = lambda name, _: self._characters(unescape(f"&{name};"))
        self.parser.EntityDeclHandler = lambda *_: self._refuse("it declares an entity, and those are never expanded")

    def _refuse(self, reason: str) -> NoReturn:
        raise UnreadableSource(f"The feed cannot be read at line {self.parser.CurrentLineNumber}: {reason}.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.lower()
        if not self.path and name != "yml_catalog":
            self._refuse(f"it starts with <{name[:40]}>, not <yml_catalog>")
        if self.path[-1:] in (["offer"], ["categories"]):
            self.text = ""
        if name == "offer" or (name == "category" and self.path[-1] == "categories"):
            self.attributes, self.fields = attributes, {}
        self.path.append(name)

    def _characters(self, text: str) -> None:
        self.text += text[: _LONGEST_TEXT - len(self.text)]

    def _end(self, _name: str) -> None:
        name = self.path.pop()
        if self.path[-1:] == ["offer"] and name in _FIELDS:
            self.fields[name] = self.fields.get(name) or clean(self.text)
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
        available = _FLAGS.get(clean(self.attributes.get("available")).lower())
        return Product(
            title=title,
            price=exact_price(field("price")),
            currency=currency_of(field("currencyid")),
            url=address(field("url")),
            sku=field("vendorcode") or None,
            offer_id=clean(self.attributes.get("id")) or None,
            brand=field("vendor") or None,
            category=self.categories.get(field("categoryid") or "") or None,
            available=False if 0 in (whole(field(name)) for name in _COUNTS) else available,
        )
