"""Which rows of a price list are its header, and the headings that they make."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from avito_parser.articles.autoload import is_autoload
from avito_parser.articles.columns import ROLES
from avito_parser.articles.headings import FOREIGN_MONEY, meaning_of
from avito_parser.articles.numbers import likeness
from avito_parser.common.tables.columns import find_header
from avito_parser.common.tables.rows import Row

MOST_COLUMNS = 200
_HEADER_WITHIN = 60
_FIGURE = re.compile(r"[\d .,]+")
_THREE_DIGITS = re.compile(r"\d\D?\d\D?\d")
_NAMING_ROLES = ("number", "brand", "name")


def header_rows(first_rows: Sequence[Row]) -> list[Row]:
    """A sheet's header: one row, two, or none."""
    head = first_rows[:_HEADER_WITHIN]
    place = find_header(head, _is_data, _count_named)
    if place is None:
        return []
    header = head[place]
    if is_autoload(header.cells[:MOST_COLUMNS]):
        return [header]
    if place + 1 < len(head) and _continues(head[place + 1], header):
        return [header, head[place + 1]]
    if place > 0 and _continues(head[place - 1], header):
        return [head[place - 1], header]
    return [header]


def _is_data(row: Row) -> bool:
    """Whether the row holds a part number, and does not name many more columns than it has numbers."""
    numbers = _count_numbers(row)
    if not numbers:
        return False
    roles = _roles_in(row)
    return "number" not in roles or len(roles) <= numbers + 1


def _count_named(row: Row, after_data: bool) -> int:
    """How many roles the row names, or 0 if it cannot be the header."""
    if is_autoload(row.cells[:MOST_COLUMNS]):
        # More than the hints below it can name.
        return len(ROLES) + 1
    roles = _roles_in(row)
    if _may_be_the_header(row, roles, after_data):
        return len(roles)
    return 0


def _roles_in(row: Row) -> set[str]:
    roles = {meaning_of(cell).role for cell in row.filled[:MOST_COLUMNS]}
    return roles & ROLES.keys()


def _count_numbers(row: Row) -> int:
    """How many cells can hardly be anything but a part number."""
    return sum(" " not in cell and likeness(cell) == 1 for cell in row.filled[:MOST_COLUMNS])


def _may_be_the_header(row: Row, roles: set[str], after_data: bool) -> bool:
    if len(roles) > 1:
        return "number" in roles or not after_data
    if "number" not in roles:
        return False
    if any(_THREE_DIGITS.search(cell) for cell in row.filled):
        return False
    has_phrases = any(" " in cell for cell in row.filled)
    return not (after_data and has_phrases)


def _continues(row: Row, header: Row) -> bool:
    """Whether this is the header's other row, and not a title, a group's name or the first part."""
    if abs(row.line - header.line) != 1 or row.cells == header.cells:
        return False
    filled = row.filled[:MOST_COLUMNS]
    is_title = len(filled) == 1 and _first_filled(row) <= _first_filled(header)
    has_figures = any(_FIGURE.fullmatch(cell) for cell in filled)
    if is_title or has_figures or _count_numbers(row):
        return False

    upper, lower = sorted([row, header], key=lambda header_row: header_row.line)
    headings = [cell for cell in filled if meaning_of(cell).role or FOREIGN_MONEY.fullmatch(cell)]
    has_headings = len(headings) >= len(filled) / 2
    if _has_merged_cells(upper, lower):
        return has_headings or (row is lower and _lists_warehouses(lower, upper))

    # With no merged cells, every heading is broken in two.
    if any(re.search(r"\d", cell) for cell in filled):
        return False
    if has_headings and len(filled) > 2:
        return True
    return all(cell[0].islower() for cell in lower.filled)


def _first_filled(row: Row) -> int:
    return row.cells.index(row.filled[0])


def _has_merged_cells(upper: Row, lower: Row) -> bool:
    """Whether a column is filled in only one of the rows, as where a heading spans columns or rows."""
    pairs = zip_longest(upper.cells, lower.cells)
    return any(bool(above) != bool(below) for above, below in pairs)


def _lists_warehouses(lower: Row, upper: Row) -> bool:
    """Whether the lower row begins under a heading of stock that spans several columns."""
    first = _first_filled(lower)
    if first == 0:
        return False
    width = min(len(upper.cells), MOST_COLUMNS)
    for index in range(first, width):
        spans_the_next = lower.cell(index + 1) and not upper.cell(index + 1)
        if spans_the_next and meaning_of(upper.cell(index)).role == "stock":
            return True
    return False


def headings_of(header: Sequence[Row]) -> list[str]:
    """One heading for each column. In a header of two rows, an upper heading also spans the blanks after it."""
    if not header:
        return []
    if len(header) == 1:
        return list(header[0].cells)
    headings = []
    spanning = ""
    for upper, lower in zip_longest(header[0].cells, header[1].cells, fillvalue=""):
        if lower and not upper and _may_span(spanning, lower):
            upper = spanning
        headings.append(_joined(upper, lower))
        spanning = upper if lower else ""
    return headings


def _may_span(upper: str, lower: str) -> bool:
    """Whether the upper heading may extend over the lower. "Розничная" does not make a price of "Артикул"."""
    if meaning_of(lower).role not in _NAMING_ROLES:
        return True
    return meaning_of(f"{upper} {lower}").role in _NAMING_ROLES


def _joined(upper: str, lower: str) -> str:
    """A heading's two halves as one. A hyphen that breaks a word is dropped, but not that of "кол-во"."""
    is_broken_word = upper.endswith("-") and lower[:1].isalpha() and len(upper) > len("кол-")
    if is_broken_word:
        return upper.removesuffix("-") + lower
    return f"{upper} {lower}".strip()
