"""One sheet of a price list: where its header stands, and what its columns hold."""

import hashlib
import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from avito_parser.articles.autoload import hint_lines, is_autoload
from avito_parser.articles.columns import ROLES, Choice, Columns
from avito_parser.articles.headings import FOREIGN_MONEY, meaning_of, words_of
from avito_parser.articles.numbers import likeness
from avito_parser.common.tables.columns import find_header
from avito_parser.common.tables.rows import Row

HEAD_ROWS = 2000
_HEADER_WITHIN = 60
_MOST_COLUMNS = 200
_SHOWN_ROWS = 8
_FIGURE = re.compile(r"[\d .,]+")
_PRICES_ARE_IN = re.compile(
    r"(?:цен\w*[^.;]{0,40}?\bв|валют\w*[^.;]{0,12}?|prices?[^.;]{0,20}?\bin)\W+(\S+ ?\S*)", re.I
)


class Table:
    def __init__(self, head: Sequence[Row], choose: "Chooser") -> None:
        self.sheet = head[0].sheet
        self.header = _header_rows(head[:_HEADER_WITHIN])
        below = [row for row in head if not self.header or row.line > self.header[-1].line]
        width = min(max(len(row.cells) for row in (*self.header, *below)), _MOST_COLUMNS)
        self.headings = [*_merged(self.header), *[""] * width][:width]
        self.hints = hint_lines(self.headings, below) if is_autoload(self.headings) else set()
        below = [row for row in below if row.line not in self.hints]
        # Titles of groups would blur what the columns hold.
        rows = [row for row in below if len(row.filled) > 1 or likeness(row.filled[0])] or below
        self.shown = rows[:_SHOWN_ROWS]
        keyed = [row for row in below if any(map(likeness, row.filled[:_MOST_COLUMNS]))] if not self.header else []
        self.reads_as_a_list = bool(self.header) or len(keyed) > len(below) / 2
        # On several lines, what stands beside a number is its cost or its cross-number. On one, it is the next number.
        self.is_one_line = len(keyed) == 1 and all(likeness(cell) == 1 for cell in keyed[0].filled[:_MOST_COLUMNS])
        self.is_one_column = not self.header and all(len(row.filled) == 1 for row in head)
        self.choice = choose(self)
        self.is_one_line &= not self.choice
        titles = [row for row in head if self.header and row.line < self.header[0].line]
        self.columns = Columns(self.headings, rows, self.choice, _currency_in(titles))

    @property
    def signature(self) -> str:
        """The same for tables with the same headings, whatever date a heading names."""
        words = [re.sub(r" ?\d\d? \d\d \d{2,4}", "", words_of(heading)) for heading in self.headings]
        return hashlib.sha256(("|".join(words).rstrip("|") or f"{len(words)}").encode()).hexdigest()[:16]


Chooser = Callable[[Table], Choice]


def _header_rows(head: Sequence[Row]) -> list[Row]:
    best = find_header(head, _is_data, _count_named)
    if best is None:
        return []
    header = head[best]
    if is_autoload(header.cells[:_MOST_COLUMNS]):
        return [header]
    if best + 1 < len(head) and _continues(head[best + 1], header):
        return [header, head[best + 1]]
    return [head[best - 1], header] if best and _continues(head[best - 1], header) else [header]


def _is_data(row: Row) -> bool:
    roles, keys = _roles_in(row), _count_keys(row)
    return bool(keys) and not ("number" in roles and len(roles) > keys + 1)


def _count_named(row: Row, after_data: bool) -> int:
    if is_autoload(row.cells[:_MOST_COLUMNS]):
        # More than the hints below it can name.
        return len(ROLES) + 1
    roles = _roles_in(row)
    return len(roles) if _may_be_the_header(row, roles, after_data) else 0


def _roles_in(row: Row) -> set[str]:
    return {meaning_of(cell).role for cell in row.filled[:_MOST_COLUMNS]} & ROLES.keys()


def _count_keys(row: Row) -> int:
    return sum(" " not in cell and likeness(cell) == 1 for cell in row.filled[:_MOST_COLUMNS])


def _may_be_the_header(row: Row, roles: set[str], after_data: bool) -> bool:
    if len(roles) > 1:
        return "number" in roles or not after_data
    has_figures = any(re.search(r"\d\D?\d\D?\d", cell) for cell in row.filled)
    return "number" in roles and not has_figures and not (after_data and any(" " in cell for cell in row.filled))


def _continues(row: Row, header: Row) -> bool:
    """Whether this is the header's other row, and not a title, a group's name or the first part."""
    upper, lower = sorted([row, header], key=lambda each: each.line)
    filled = row.filled[:_MOST_COLUMNS]
    is_title = len(filled) == 1 and row.cells.index(filled[0]) <= header.cells.index(header.filled[0])
    has_data = _count_keys(row) or any(map(_FIGURE.fullmatch, filled))
    if is_title or has_data or lower.line - upper.line != 1 or row.cells == header.cells:
        return False
    names = sum(bool(meaning_of(cell).role or FOREIGN_MONEY.fullmatch(cell)) for cell in filled)
    has_names = names >= len(filled) / 2
    # A heading that spans columns or rows leaves blanks in its wake.
    if any(bool(one) != bool(other) for one, other in zip_longest(upper.cells, lower.cells)):
        return has_names or (row is lower and _lists_warehouses(lower, upper))
    # With no blanks, every heading is broken in two.
    has_digits = any(re.search(r"\d", cell) for cell in filled)
    return not has_digits and ((has_names and len(filled) > 2) or all(cell[0].islower() for cell in lower.filled))


def _lists_warehouses(lower: Row, upper: Row) -> bool:
    """Whether the row begins under a heading of stock that spans several columns."""
    first = lower.cells.index(lower.filled[0])
    spans = (
        at for at in range(first, min(len(upper.cells), _MOST_COLUMNS)) if lower.cell(at + 1) and not upper.cell(at + 1)
    )
    return first > 0 and any(meaning_of(upper.cell(at)).role == "stock" for at in spans)


def _merged(header: Sequence[Row]) -> list[str]:
    if len(header) < 2:
        return list(header[0].cells) if header else []
    headings, spanning = [], ""
    for upper, lower in zip_longest(header[0].cells, header[1].cells, fillvalue=""):
        above = upper or (spanning if lower and _may_span(spanning, lower) else "")
        is_hyphenated = above.endswith("-") and lower[:1].isalpha() and len(above) > len("кол-")
        headings.append(above[:-1] + lower if is_hyphenated else f"{above} {lower}".strip())
        spanning = above if lower else ""
    return headings


def _may_span(upper: str, lower: str) -> bool:
    """A blank after "Розничная" does not make a price of the "Артикул" below it."""
    alone, joined = (meaning_of(each).role in ("number", "brand", "name") for each in (lower, f"{upper} {lower}"))
    return joined or not alone


def _currency_in(titles: Sequence[Row]) -> str:
    said = (found[1] for row in titles for found in _PRICES_ARE_IN.finditer(" ".join(row.filled)[:1000]))
    return next((each for each in said if FOREIGN_MONEY.match(each)), "")
