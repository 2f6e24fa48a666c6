"""Avito's Autoload file, as a feed or as a workbook: what its columns hold, and what in it is no advert."""

import re
from collections.abc import Sequence

from avito_parser.articles.headings import words_of
from avito_parser.articles.numbers import likeness
from avito_parser.common.tables.rows import Row

# A role, its tag in a feed, and its heading in a workbook.
# Autoload's prices are the dealer's own, its Make is the car's, and its Quantity is the size of the set on sale.
_COLUMNS = [
    ("number", "OEM", "Номер детали OEM"),
    ("brand", "Brand", "Производитель"),
    ("name", "Title", "Название объявления"),
    ("own_price", "Price", "Цена"),
    ("condition", "Condition", "Состояние"),
    ("originality", "Originality", "Происхождение"),
    ("ad_ids", "AvitoId", "Номер объявления на Авито"),
    ("cross_numbers", "OriginalOEM", "Номер оригинальной детали"),
    ("cross_brand", "OriginalVendor", "Производитель оригинала"),
]
_ROLES = {tag.casefold(): role for role, tag, _heading in _COLUMNS}
_ROLES |= {heading.casefold(): role for role, _tag, heading in _COLUMNS}
# Headings that no other list has together.
_SIGNS = [
    {"уникальный идентификатор объявления"},
    {"название объявления", "номер детали oem"},
    {"id", "title", "price", "oem", "category"},
    {"id", "title", "avitoid"},
    {"id", "title", "adtype"},
    {"id", "title", "goodstype"},
    {"id", "title", "spareparttype"},
]
# In an archive, a sheet's name follows its file's.
_HELP_SHEET = re.compile(r"(?:^|\.\w{3,4} )(?:спр ?[-–—]|инструкция$)", re.IGNORECASE)
_HINT_ROWS = 2


def is_autoload(headings: Sequence[str]) -> bool:
    plain = set(map(_plain, headings))
    return any(sign <= plain for sign in _SIGNS)


def autoload_roles(headings: Sequence[str]) -> list[str]:
    return [_ROLES.get(_plain(heading), "other") for heading in headings]


def is_help_sheet(name: str) -> bool:
    """Whether it is the template's instruction, or one of its lists of allowed values."""
    return bool(_HELP_SHEET.search(name))


def hint_lines(headings: Sequence[str], below: Sequence[Row]) -> set[int]:
    """The lines under the header on which the template tells how to fill each column."""
    roles = autoload_roles(headings)
    return {row.line for row in below[:_HINT_ROWS] if _is_hint(row, roles)}


def _is_hint(row: Row, roles: Sequence[str]) -> bool:
    """Whether the row has no price and no number, but words in the price's place or "обязательный" anywhere."""
    cells = dict(zip(roles, row.cells, strict=False))
    price = cells.get("own_price", "")
    if price[:1].isdecimal() or likeness(cells.get("number", "")):
        return False
    return bool(price) or any("обязательн" in words_of(cell[:40]) for cell in row.filled)


def _plain(heading: str) -> str:
    return heading.strip(" *").casefold()
