"""What a column's values look like."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median

from avito_parser.articles.numbers import likeness
from avito_parser.common.brands import is_known_brand
from avito_parser.common.tables.rows import Row

_SAMPLED = 200
_LONGEST_SAMPLED_CELL = 200
# An amount with any unit or currency: "1 500,50", "$12", "4 шт."
_AMOUNT = re.compile(r"[$€]? ?((?:0|[1-9][\d ]{0,9})(?:[.,]\d+){0,2}) ?(?:[^\W\d]{1,6}\.?|[₽$€£¥₸₴]|у\.е\.?)?")
# An amount that may be a price in roubles, as its whole part and its fraction: "1 500,50 руб."
_BARE_AMOUNT = re.compile(r"((?:0|[1-9][\d ]{0,7}))([.,]\d+)? ?(?:₽|руб\.?|р\.?)?")
# A word, as opposed to the letters of a code: "Диск", "Disc", "OIL PAN".
_TEXT = re.compile(r"[А-Яа-яЁё]{4}|[A-Za-z][a-z]{3}|[A-Za-z]{3} [A-Za-z]{3}")
# A Latin name with a capital, such as "Febi", but no currency or unit.
_TRADE_NAME = re.compile(r"(?!(?:RU[BR]|USD|EUR|PCS|SET|NEW|YES|OEM)$)[A-Z][A-Za-z&. -]{2,19}")
# A code as 1C gives it, such as "00-00001234" or "УТ-000123", or a bar code.
_ACCOUNTING_CODE = re.compile(r"(?:[^\W\d]{1,4}-?|00-)?0000\d+|[А-Я]{1,3}-?000\d+|\d{13}")
# Digits that are no brand: "12", "10 452".
_KEY = re.compile(r"\d\d?|[\d .,]{4,}")
_BRANDS_IN_DIGITS = ("555", "333")
# A prefix and a number: "A-17".
_NUMBERED = re.compile(r"(\D*)(\d{1,12})")


def _is_a_brand(cell: str) -> bool:
    if cell in _BRANDS_IN_DIGITS:
        return True
    is_short = len(cell.split()) <= 3 and len(cell) < 25
    return is_short and is_known_brand(cell)


def _is_a_code(cell: str) -> bool:
    if _KEY.fullmatch(cell) or likeness(cell) == 1:
        return not is_known_brand(cell)
    return False


def _figure_in(cell: str) -> float:
    amount = _BARE_AMOUNT.fullmatch(cell)
    if not amount:
        return 0
    whole, fraction = amount.groups(default="")
    return float(whole.replace(" ", "") + fraction.replace(",", "."))


def _are_years(wholes: Sequence[int]) -> bool:
    return len(wholes) > 2 and min(wholes) >= 1980 and max(wholes) <= 2040


def _are_codes(wholes: Sequence[int]) -> bool:
    """Whether they are many, long and all of one length, as prices hardly are."""
    lengths = {len(str(whole)) for whole in wholes}
    return len(wholes) > 10 and len(lengths) == 1 and min(wholes) >= 10_000


class Values:
    """One column's values, and measures of them. Most are shares, from 0 to 1, of a sample of its filled cells."""

    def __init__(self, rows: Sequence[Row], index: int) -> None:
        self._rows = rows
        self._index = index
        cells = [row.cell(index) for row in rows]
        self._all = [cell for cell in cells if cell]
        step = 1 + len(self._all) // _SAMPLED
        self.sample = [cell[:_LONGEST_SAMPLED_CELL] for cell in self._all[::step]]
        # The share of the rows that have a value.
        self.filled = len(self._all) / max(len(rows), 1)

    def _share(self, test: Callable[[str], object]) -> float:
        passing = [cell for cell in self.sample if test(cell)]
        return len(passing) / max(len(self.sample), 1)

    @cached_property
    def distinct(self) -> float:
        return len(set(self.sample)) / max(len(self.sample), 1)

    @cached_property
    def numbers(self) -> float:
        """The share that may be part numbers. One that Excel ruined was one."""
        return self._share(lambda cell: likeness(cell) or "E+" in cell)

    @cached_property
    def sure_numbers(self) -> float:
        """How much a value looks like a part number, on average."""
        return sum(map(likeness, self.sample)) / max(len(self.sample), 1)

    @cached_property
    def amounts(self) -> float:
        return self._share(_AMOUNT.fullmatch)

    @cached_property
    def texts(self) -> float:
        return self._share(lambda cell: _TEXT.search(cell) and "://" not in cell)

    @cached_property
    def known_brands(self) -> float:
        return self._share(_is_a_brand)

    @cached_property
    def codes(self) -> float:
        """The share that are numbers or a database's keys, unlike the brands 555 and 3M."""
        return self._share(_is_a_code)

    @cached_property
    def figures(self) -> list[float]:
        """The amount on each of the first rows, or 0."""
        return [_figure_in(row.cell(self._index)) for row in self._rows[:_SAMPLED]]

    @cached_property
    def trade_names(self) -> float:
        return self._share(_TRADE_NAME.fullmatch)

    @cached_property
    def length(self) -> float:
        """The median length of a value."""
        if not self.sample:
            return 0
        return median(len(cell) for cell in self.sample)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether most values are the one before plus 1."""
        matches = [_NUMBERED.fullmatch(cell) for cell in self._all]
        numbered = [match.groups() for match in matches if match]
        steps = 0
        for (prefix, number), (next_prefix, next_number) in pairwise(numbered):
            if next_prefix == prefix and int(next_number) == int(number) + 1:
                steps += 1
        return steps > 0 and steps >= 0.8 * (len(self._all) - 1)

    @cached_property
    def is_accounting_code(self) -> bool:
        return self._share(_ACCOUNTING_CODE.fullmatch) > 0.8

    @cached_property
    def has_one_shape(self) -> bool:
        """Whether the values differ only in their digits, as a stock system's codes do and several makers' do not."""
        if len(self.sample) < 3:
            return False
        if all(re.fullmatch(r"[1-9]\d{0,6}", cell) for cell in self.sample):
            return True
        shapes = Counter(re.sub(r"\d", "9", cell) for cell in self.sample)
        return max(shapes.values()) >= 0.9 * len(self.sample)

    @cached_property
    def as_prices(self) -> int:
        """How much they look like prices: 2 with kopecks, 1 if whole, 0 for quantities, weights, years and codes."""
        stated = [cell for cell in self.sample if cell.strip("-–— ")]
        matches = [_BARE_AMOUNT.fullmatch(cell) for cell in stated]
        amounts = [match for match in matches if match]
        if not amounts or len(amounts) < 0.8 * len(stated) or self.counts_rows:
            return 0
        wholes = [int(amount[1].replace(" ", "")) for amount in amounts]
        if _are_years(wholes) or _are_codes(wholes):
            return 0
        if not 50 <= median(wholes) <= 200_000:
            return 0
        has_kopecks = any(amount[2] for amount in amounts)
        return 2 if has_kopecks else 1
