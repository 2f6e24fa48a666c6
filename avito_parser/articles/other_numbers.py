"""The other numbers that a cell of a price list holds."""

import re
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.numbers import check_number, likeness
from avito_parser.common.brands import is_known_brand
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.report import BadValue

# The kinds: the same maker's number for the part, and another maker's.
SAME = "same"
CROSS = "cross"
# A comma before two digits belongs to a repair size, as in "12345-0,25".
_SEPARATOR = re.compile(r"[;|]|,(?!\d\d?\b(?![ .-]?\d))| / ")
# A space or a slash also stands inside numbers, so it parts only pieces that are too long to be a number's groups.
_LONG_PIECE = 7
# A number after what may be its brand: "Bosch 0986452041", "MANN: W712/75".
_NAMED = re.compile(r"([^\W\d][^\d:]{2,24}?):? (\S*\d.*)")


class Other(NamedTuple):
    """Another number of a part, with its kind and its brand if that is known."""

    number: str
    normalized: str
    kind: str
    brand: str = ""


def pieces_of(cell: str) -> list[str]:
    """The cell cut into what may each be one number."""
    pieces = []
    for piece in _SEPARATOR.split(cell):
        words = re.split(r"[ /]+", piece.strip())
        if all(_is_a_whole_number(word) for word in words):
            pieces += words
        else:
            pieces.append(piece.strip())
    return [piece for piece in pieces if piece.strip("-–—")]


def _is_a_whole_number(word: str) -> bool:
    return len(normalize_number(word)) >= _LONG_PIECE and likeness(word) == 1


def read_other(piece: str, kind: str, brand: str = "") -> Other:
    """The number, which may follow its brand, or BadValue."""
    named = _NAMED.fullmatch(piece)
    if named and is_known_brand(named[1]):
        brand, piece = named.groups()
    normalized = check_number(piece)
    if not re.search(r"\d", normalized):
        raise BadValue(_("it has no digit"))
    return Other(piece, normalized, kind, brand)


def holds_numbers(cell: str) -> bool:
    for piece in pieces_of(cell):
        try:
            read_other(piece, CROSS)
        except BadValue:
            continue
        return True
    return False
