"""One sheet of a price list: where its header stands, and what its columns hold."""

import hashlib
import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from avito_parser.articles.columns import ROLES, Choice, Columns
from avito_parser.articles.headings import FOREIGN_MONEY, meaning_of, words_of
from avito_parser.articles.numbers import likeness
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
        self.header = _find_header(head[:_HEADER_WITHIN])
        below = [row for row in head if not self.header or row.line > self.header[-1].line]
        width = min(max(len(row.cells) for row in (*self.header, *below)), _MOST_COLUMNS)
        self.headings = [*_merged(self.header), *[""] * width][:width]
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


def _find_header(head: Sequence[Row]) -> list[Row]:
    """A title may name a column too, so the row that names the most wins, and then the last before the data."""
    best, most, after_data = None, 0, False
    for place, row in enumerate(head):
        roles, keys = _roles_in(row), _count_keys(row)
        if keys and not ("number" in roles and len(roles) > keys + 1):
            after_data = True
        elif not _may_be_the_header(row, roles, after_data):
            continue
        elif len(roles) > most or (len(roles) == most and not after_data):
            best, most = place, len(roles)
    if best is None:
        return []
    header = head[best]
    if best + 1 < len(head) and _continues(head[best + 1], header):
        return [header, head[best + 1]]
    return [head[best - 1], header] if best and _continues(head[best - 1], header) else [header]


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
    is_title = len(row.filled) == 1 and row.cells.index(row.filled[0]) <= header.cells.index(header.filled[0])
    has_data = _count_keys(row) or any(map(_FIGURE.fullmatch, row.filled))
    upper, lower = sorted([row, header], key=lambda each: each.line)
    # A heading that spans columns or rows leaves blanks in its wake.
    has_spans = any(bool(one) != bool(other) for one, other in zip_longest(upper.cells, lower.cells))
    names = sum(bool(meaning_of(cell).role or FOREIGN_MONEY.fullmatch(cell)) for cell in row.filled[:_MOST_COLUMNS])
    is_beside = lower.line - upper.line == 1
    return is_beside and has_spans and not is_title and not has_data and names >= len(row.filled) / 2


def _merged(header: Sequence[Row]) -> list[str]:
    if len(header) < 2:
        return list(header[0].cells) if header else []
    headings, spanning = [], ""
    for upper, lower in zip_longest(header[0].cells, header[1].cells, fillvalue=""):
        above = upper or (spanning if lower and _may_span(spanning, lower) else "")
        headings.append(f"{above} {lower}".strip())
        spanning = above if lower else ""
    return headings


def _may_span(upper: str, lower: str) -> bool:
    """A blank after "Розничная" does not make a price of the "Артикул" below it."""
    alone, joined = (meaning_of(each).role in ("number", "brand", "name") for each in (lower, f"{upper} {lower}"))
    return joined or not alone


def _currency_in(titles: Sequence[Row]) -> str:
    said = (found[1] for row in titles for found in _PRICES_ARE_IN.finditer(" ".join(row.filled)[:1000]))
    return next((each for each in said if FOREIGN_MONEY.match(each)), "")
