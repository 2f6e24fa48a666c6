"""An Avito Autoload feed as a table: a row for each advert, and a column for each tag."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import ParseError, XMLPullParser

from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.rows import MAX_ROWS, Row
from avito_parser.common.tables.workbook import too_many_rows
from avito_parser.common.text import one_line

AUTOLOAD_TAGS = ["Id", "Category", "OEM", "Brand", "Title", "Price"]
_MOST_TAGS = 200


def autoload_rows(pieces: Callable[[], Iterable[str]]) -> Iterator[Row]:
    """A header of all the tags, then a row for each advert, whose line is its place under the header.

    The text is read twice, since the last advert may bring a new tag.
    """
    tags = dict.fromkeys(AUTOLOAD_TAGS)
    for count, advert in enumerate(_adverts(pieces()), start=1):
        tags |= dict.fromkeys(advert)
        if count > MAX_ROWS:
            raise too_many_rows()
        if len(tags) > _MOST_TAGS:
            raise OperatorError(_("The feed's adverts have more than %d different tags.") % _MOST_TAGS)
    yield Row(1, list(tags))
    for line, advert in enumerate(_adverts(pieces()), start=2):
        values = [advert.get(tag, "") for tag in tags]
        cells = [one_line(value) for value in values]
        yield Row(line, cells, values=values)


def _adverts(pieces: Iterable[str]) -> Iterator[dict[str, str]]:
    """Each advert's texts by their tags."""
    parser: Any = XMLPullParser(["end"])
    try:
        for place, piece in enumerate(pieces):
            parser.feed(piece if place else piece.lstrip())
            for _event, element in parser.read_events():
                if element.tag == "Ad":
                    yield {field.tag: _all_text(field) for field in element}
                    element.clear()
        parser.close()
    except ParseError as error:
        raise OperatorError(_("The feed's XML is broken at line %d.") % error.position[0]) from error


def _all_text(field: Any) -> str:
    """The field's own text, with those of any elements within it, such as its images."""
    if len(field) == 0:
        return _text(field)
    texts = [_text(element) for element in field.iter()]
    return " | ".join(text for text in texts if text)


def _text(element: Any) -> str:
    text = element.text or ""
    return text.strip() or element.get("url", "")
