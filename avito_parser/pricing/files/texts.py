"""Prices in a text file: a table with separators, or an Autoload feed."""

import codecs
import re
from collections.abc import Sequence
from functools import cached_property
from typing import IO, NamedTuple
from xml.parsers import expat

from django.utils.translation import gettext as _

from avito_parser.articles.headings import FOREIGN_MONEY
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.rows import Row
from avito_parser.pricing.files.amounts import AMOUNT, respell
from avito_parser.pricing.files.cells import Change, Span, price_not_found, spliced

_LINE_END = re.compile(rb"\r\r\n|\r\n|\r|\n")
# What a table's quoting may have changed in a cell.
_QUOTING = re.compile(r'["\r\n]')
# A comment, a tag or an entity, whose digits are no price; or else an amount, which is group 1.
_AMOUNT_OR_MARKUP = re.compile(rf"""<!--.*?-->|<[^!](?:"[^"]*"|'[^']*'|[^>])*+>|&#?\w+;|({AMOUNT})""", re.DOTALL)
# The importer puts a feed's tags on line 1, and its ads after them.
_LINE_OF_FIRST_AD = 2


class _Text:
    """A text file. Spans count the bytes of its UTF-8, in which any BOM stays as a character."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self._codec = _exact_codec(data, encoding)
        self._utf8 = data
        if self._codec != "utf-8":
            try:
                self._utf8 = data.decode(self._codec).encode()
            except UnicodeError as error:
                raise OperatorError(_("The file mixes encodings. Save it again in one.")) from error

    def write(self, file: IO[bytes], changes: Sequence[Change]) -> None:
        """Write the whole file with these changes, in its own encoding."""
        replacements = [(change.span, self._respelled(change)) for change in changes]
        for piece in spliced(self._utf8, replacements):
            if self._codec == "utf-8":
                file.write(piece)
            else:
                file.write(piece.decode().encode(self._codec))

    def _text_at(self, span: Span) -> str:
        return self._utf8[span.start : span.end].decode()

    def _respelled(self, change: Change) -> bytes:
        text = self._text_at(change.span)
        return respell(text, change.old, change.new).encode()


def _exact_codec(data: bytes, encoding: str) -> str:
    """The codec that neither drops nor adds a BOM, and keeps the file's byte order."""
    if encoding not in ("utf-16", "utf-32"):
        return encoding.removesuffix("-sig")
    if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return f"{encoding}-be"
    return f"{encoding}-le"


class Delimited(_Text):
    """A table with separators, such as a CSV."""

    def find(self, row: Row, column: int, heading: str) -> Span:
        """Where the row's price stands. It steps over the cells before it, since any may hold the same digits."""
        position = self._line_starts[row.line - 1]
        for value in row.values[:column]:
            for piece in _QUOTING.split(value):
                position = self._span_of(piece.strip(), position).end
        amounts = re.findall(AMOUNT, row.values[column])
        if len(amounts) != 1:
            raise price_not_found()
        return self._span_of(amounts[0], position)

    def _span_of(self, text: str, position: int) -> Span:
        """Where the text first stands, from this position on."""
        wanted = text.encode()
        start = self._utf8.find(wanted, position)
        if start < 0:
            raise price_not_found()
        return Span(start, start + len(wanted))

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line_end in _LINE_END.finditer(self._utf8):
            starts.append(line_end.end())
        return starts


class Feed(_Text):
    """An Autoload feed: XML with an <Ad> for each row, whose children are the columns."""

    def __init__(self, data: bytes, encoding: str) -> None:
        super().__init__(data, encoding)
        self._fields_by_tag: dict[str, list[list[Span]]] = {}

    def find(self, row: Row, column: int, heading: str) -> Span:
        """Where the ad's price stands. `heading` is the tag that holds it."""
        field = self._only_field(row, heading)
        xml = self._text_at(field)
        start_tag = xml.partition(">")[0]
        if FOREIGN_MONEY.search(start_tag):
            raise BadValue(_("it is not an amount in roubles"))

        amounts = [found for found in _AMOUNT_OR_MARKUP.finditer(xml) if found[1]]
        if len(amounts) != 1:
            raise price_not_found()
        amount = amounts[0][1]
        # The importer has decoded any character reference, so an amount with one cannot be compared.
        if amount not in row.values[column] and "&" not in amount:
            raise price_not_found()

        before = xml[: amounts[0].start()]
        start = field.start + len(before.encode())
        return Span(start, start + len(amount.encode()))

    def _only_field(self, row: Row, tag: str) -> Span:
        if tag not in self._fields_by_tag:
            self._fields_by_tag[tag] = _fields_of_ads(self._utf8, tag)
        fields = self._fields_by_tag[tag][row.line - _LINE_OF_FIRST_AD]
        if len(fields) > 1:
            raise BadValue(_("the ad has several prices"))
        return fields[0]


class _OpenElement(NamedTuple):
    """An element whose end tag is yet to come."""

    tag: str
    start: int
    # Those of its children that have the wanted tag.
    fields: list[Span]


def _fields_of_ads(utf8: bytes, tag: str) -> list[list[Span]]:
    """For each ad in turn, its own children of that tag, each from its start tag up to its end tag."""
    parser = expat.ParserCreate("utf-8")
    # The importer forgives blank lines before the declaration.
    margin = utf8.index(b"<")
    ads: list[list[Span]] = []
    open_elements: list[_OpenElement] = []

    def start(name: str, _attributes: object) -> None:
        position = margin + parser.CurrentByteIndex
        open_elements.append(_OpenElement(name, position, []))

    def end(_name: str) -> None:
        element = open_elements.pop()
        if element.tag == "Ad":
            ads.append(element.fields)
        elif element.tag == tag:
            position = margin + parser.CurrentByteIndex
            parent = open_elements[-1]
            parent.fields.append(Span(element.start, position))

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    try:
        parser.Parse(memoryview(utf8)[margin:], True)
    except expat.ExpatError as error:
        raise OperatorError(_("The feed's XML is broken at line %d.") % error.lineno) from error
    return ads
