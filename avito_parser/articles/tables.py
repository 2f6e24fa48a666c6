"""One sheet of a price list: where its header stands, and what its columns hold."""

import hashlib
import re
from collections.abc import Callable, Sequence

from avito_parser.articles.autoload import hint_lines, is_autoload
from avito_parser.articles.columns import Choice, Columns
from avito_parser.articles.header_rows import MOST_COLUMNS, header_rows, headings_of
from avito_parser.articles.headings import FOREIGN_MONEY, words_of
from avito_parser.articles.numbers import likeness
from avito_parser.common.tables.rows import Row

HEAD_ROWS = 2000
_SHOWN_ROWS = 8
_LONGEST_TITLE = 1000
# A date among a heading's words: "остаток на 01 02 2024".
_DATE = re.compile(r" ?\d\d? \d\d \d{2,4}")
# A title that names the currency, which is the group: "Цены указаны в евро", "Валюта: USD", "Prices in EUR".
_PRICES_ARE_IN = re.compile(
    r"(?:цен\w*[^.;]{0,40}?\bв|валют\w*[^.;]{0,12}?|prices?[^.;]{0,20}?\bin)\W+(\S+ ?\S*)", re.I
)


class Table:
    """A sheet's layout, as its first rows show it. `choose` is asked for the dealer's choice of columns."""

    def __init__(self, head: Sequence[Row], choose: "Chooser") -> None:
        self.sheet = head[0].sheet
        self.header = header_rows(head)
        titles: list[Row] = []
        body = list(head)
        if self.header:
            titles = [row for row in head if row.line < self.header[0].line]
            body = [row for row in head if row.line > self.header[-1].line]
        self.headings = _headings_to_full_width(self.header, body)

        # The lines on which an Autoload template tells how to fill it.
        self.hints: set[int] = set()
        if is_autoload(self.headings):
            self.hints = hint_lines(self.headings, body)
            body = [row for row in body if row.line not in self.hints]

        # Titles of groups would blur what the columns hold.
        rows = [row for row in body if not _is_group_title(row)] or body
        # The rows that the dealer sees when choosing the columns.
        self.shown = rows[:_SHOWN_ROWS]
        self.choice = choose(self)
        self.columns = Columns(self.headings, rows, self.choice, _foreign_currency_in(titles))

        self.reads_as_a_list = True
        # Bare numbers may stand all on one line, or one on each.
        self.is_one_line = False
        self.is_one_column = False
        if not self.header:
            with_numbers = [row for row in body if _may_hold_a_number(row)]
            self.reads_as_a_list = len(with_numbers) > len(body) / 2
            self.is_one_line = not self.choice and _is_one_line_of_numbers(with_numbers)
            self.is_one_column = all(len(row.filled) == 1 for row in head)

    @property
    def signature(self) -> str:
        """A key that is the same for tables with the same headings, whatever date a heading names."""
        undated = [_DATE.sub("", words_of(heading)) for heading in self.headings]
        key = "|".join(undated).rstrip("|")
        if not key:
            key = str(len(undated))
        return hashlib.sha256(key.encode()).hexdigest()[:16]


Chooser = Callable[[Table], Choice]


def _headings_to_full_width(header: list[Row], body: list[Row]) -> list[str]:
    """The headings, with an empty one for each column that has none."""
    width = max(len(row.cells) for row in header + body)
    headings = headings_of(header)
    headings += [""] * (width - len(headings))
    return headings[:MOST_COLUMNS]


def _is_group_title(row: Row) -> bool:
    filled = row.filled
    return len(filled) == 1 and not likeness(filled[0])


def _may_hold_a_number(row: Row) -> bool:
    return any(likeness(cell) for cell in row.filled[:MOST_COLUMNS])


def _is_one_line_of_numbers(rows: Sequence[Row]) -> bool:
    """Whether it is one row, all of numbers. On several, what stands beside a number is its cost or cross number."""
    if len(rows) != 1:
        return False
    return all(likeness(cell) == 1 for cell in rows[0].filled[:MOST_COLUMNS])


def _foreign_currency_in(titles: Sequence[Row]) -> str:
    for row in titles:
        title = " ".join(row.filled)
        for currency in _PRICES_ARE_IN.findall(title[:_LONGEST_TITLE]):
            if FOREIGN_MONEY.match(currency):
                return currency
    return ""
