"""Prices in a text file: a table with separators, or an Autoload feed."""

import codecs
import re
from collections.abc import Sequence
from functools import cached_property
from typing import IO
from xml.parsers import expat

from django.utils.translation import gettext as _

from avito_parser.articles.headings import FOREIGN_MONEY
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.rows import Row
from avito_parser.pricing.files.amounts import AMOUNT, respell
from avito_parser.pricing.files.cells import Change, Span, not_found, spliced

_LINE_END = re.compile(rb"\r\r\n|\r\n|\r|\n")
# What a table's quoting may have changed in a cell.
_QUOTING = re.compile(r'["\r\n]')
_AMOUNT_OR_MARKUP = re.compile(rf"""<!--.*?-->|<[^!](?:"[^"]*"|'[^']*'|[^>])*+>|&#?\w+;|({AMOUNT})""", re.DOTALL)


class _Text:
    """A text file. Spans count the bytes of its UTF-8, in which any BOM stays as a character."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self._codec = _exact_codec(data, encoding)
        try:
            self._utf8 = data if self._codec == "utf-8" else data.decode(self._codec).encode()
        except UnicodeError as error:
            raise OperatorError(_("The file mixes encodings. Save it again in one.")) from error

    def write(self, file: IO[bytes], changes: Sequence[Change]) -> None:
        for piece in spliced(self._utf8, [(change.span, self._respelled(change)) for change in changes]):
            file.write(piece if self._codec == "utf-8" else piece.decode().encode(self._codec))

    def _respelled(self, change: Change) -> bytes:
        text = self._utf8[change.span.start : change.span.end].decode()
        return respell(text, change.old, change.new).encode()


def _exact_codec(data: bytes, encoding: str) -> str:
    """The codec that neither drops nor adds a BOM, and keeps the file's byte order."""
    if encoding in ("utf-16", "utf-32"):
        is_big_endian = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        return f"{encoding}-be" if is_big_endian else f"{encoding}-le"
    return encoding.removesuffix("-sig")


class Delimited(_Text):
    def find(self, row: Row, column: int, heading: str) -> Span:
        """Steps over the cells before it, since any of them may hold the same digits."""
        position = self._line_starts[row.line - 1]
        for value in row.values[:column]:
            for piece in _QUOTING.split(value):
                position = self._span_of(piece.strip(), position).end
        amounts = re.findall(AMOUNT, row.values[column])
        if len(amounts) != 1:
            raise not_found()
        return self._span_of(amounts[0], position)

    def _span_of(self, text: str, position: int) -> Span:
        wanted = text.encode()
        start = self._utf8.find(wanted, position)
        if start < 0:
            raise not_found()
        return Span(start, start + len(wanted))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_END.finditer(self._utf8))]


class Feed(_Text):
    def __init__(self, data: bytes, encoding: str) -> None:
        super().__init__(data, encoding)
        self._fields: dict[str, list[list[Span]]] = {}

    def find(self, row: Row, column: int, heading: str) -> Span:
        if heading not in self._fields:
            self._fields[heading] = _fields_of_ads(self._utf8, heading)
        # The importer puts the tags on line 1, and the ads from line 2.
        fields = self._fields[heading][row.line - 2]
        if len(fields) > 1:
            raise BadValue(_("the ad has several prices"))
        field = self._utf8[fields[0].start : fields[0].end].decode()
        if FOREIGN_MONEY.search(field.partition(">")[0]):
            raise BadValue(_("it is not an amount in roubles"))
        amounts = [found for found in _AMOUNT_OR_MARKUP.finditer(field) if found[1]]
        is_plain = len(amounts) == 1 and (amounts[0][1] in row.values[column] or "&" in amounts[0][1])
        if not is_plain:
            raise not_found()
        start = fields[0].start + len(field[: amounts[0].start()].encode())
        return Span(start, start + len(amounts[0][1].encode()))


def _fields_of_ads(utf8: bytes, tag: str) -> list[list[Span]]:
    """For each ad in turn, its own children of that tag, each from its start tag up to its end tag."""
    parser = expat.ParserCreate("utf-8")
    # The importer forgives blank lines before the declaration.
    margin = utf8.index(b"<")
    ads: list[list[Span]] = []
    # Each open element's tag, its start, and its children that have the wanted tag.
    open_elements: list[tuple[str, int, list[Span]]] = []

    def start(name: str, _attributes: object) -> None:
        open_elements.append((name, margin + parser.CurrentByteIndex, []))

    def end(_name: str) -> None:
        name, opened_at, fields = open_elements.pop()
        if name == "Ad":
            ads.append(fields)
        elif name == tag:
            open_elements[-1][2].append(Span(opened_at, margin + parser.CurrentByteIndex))

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    try:
        parser.Parse(memoryview(utf8)[margin:], True)
    except expat.ExpatError as error:
        raise OperatorError(_("The feed's XML is broken at line %d.") % error.lineno) from error
    return ads
