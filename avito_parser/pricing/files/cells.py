"""Where a price stands in a file, and how another is put in its place."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue


class Place(NamedTuple):
    """A row of a file, as the importer counts it."""

    sheet: str
    line: int


class Span(NamedTuple):
    """The bytes that hold a price. In a workbook, `member` names the file of its archive."""

    start: int
    end: int
    member: str = ""


class Change(NamedTuple):
    """One price to replace."""

    span: Span
    # The cell as the importer read it: a text, or a workbook's number.
    value: str | float
    old: Decimal
    new: Decimal


def spliced(data: bytes, replacements: Iterable[tuple[Span, bytes]]) -> Iterator[bytes]:
    """The pieces of `data`, with each span replaced."""
    done = 0
    for span, replacement in sorted(replacements):
        yield data[done : span.start]
        yield replacement
        done = span.end
    yield data[done:]


def price_is_formula() -> BadValue:
    return BadValue(_("the price is a formula"))


def price_not_found() -> BadValue:
    return BadValue(_("the price is written in a way that cannot be changed safely"))
