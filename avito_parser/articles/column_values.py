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
_AMOUNT = re.compile(r"[$€]? ?((?:0|[1-9][\d ]{0,9})(?:[.,]\d+){0,2}) ?(?:[^\W\d]{1,6}\.?|[₽$€£¥₸₴]|у\.е\.?)?")
_BARE_AMOUNT = re.compile(r"((?:0|[1-9][\d ]{0,7}))([.,]\d+)? ?(?:₽|руб\.?|р\.?)?")
_TEXT = re.compile(r"[А-Яа-яЁё]{4}|[A-Za-z][a-z]{3}|[A-Za-z]{3} [A-Za-z]{3}")
_TRADE_NAME = re.compile(r"(?!(?:RU[BR]|USD|EUR|PCS|SET|NEW|YES|OEM)$)[A-Z][A-Za-z&. -]{2,19}")
_ACCOUNTING_CODE = re.compile(r"(?:[^\W\d]{1,4}-?|00-)?0000\d+|[А-Я]{1,3}-?000\d+|\d{13}")
_KEY = re.compile(r"\d\d?|[\d .,]{4,}")
_BRANDS_IN_DIGITS = ("555", "333")
_NUMBERED = re.compile(r"(\D*)(\d{1,12})")


def _is_a_brand(cell: str) -> bool:
    return cell in _BRANDS_IN_DIGITS or (len(cell.split()) <= 3 and len(cell) < 25 and is_known_brand(cell))


class Values:
    def __init__(self, rows: Sequence[Row], index: int) -> None:
        self._rows, self._index = rows, index
        self._all = [cell for row in rows if (cell := row.cell(index))]
        self.sample = [cell[:200] for cell in self._all[:: 1 + len(self._all) // _SAMPLED]]
        self.filled = len(self._all) / max(len(rows), 1)

    def _share(self, test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, self.sample))) / max(len(self.sample), 1)

    @cached_property
    def distinct(self) -> float:
        return len(set(self.sample)) / max(len(self.sample), 1)

    @cached_property
    def numbers(self) -> float:
        """The share that may be part numbers. One that Excel ruined was one."""
        return self._share(lambda cell: likeness(cell) or "E+" in cell)

    @cached_property
    def sure_numbers(self) -> float:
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
        return self._share(lambda cell: (_KEY.fullmatch(cell) or likeness(cell) == 1) and not is_known_brand(cell))

    @cached_property
    def figures(self) -> list[float]:
        """The amount on each of the first rows, or 0."""
        amounts = (_BARE_AMOUNT.fullmatch(row.cell(self._index)) for row in self._rows[:_SAMPLED])
        return [
            float((each[1] + (each[2] or "")).replace(" ", "").replace(",", ".")) if each else 0 for each in amounts
        ]

    @cached_property
    def trade_names(self) -> float:
        return self._share(_TRADE_NAME.fullmatch)

    @cached_property
    def length(self) -> float:
        return median(map(len, self.sample)) if self.sample else 0

    @cached_property
    def counts_rows(self) -> bool:
        numbered = [(found[1], int(found[2])) for cell in self._all if (found := _NUMBERED.fullmatch(cell))]
        steps = sum(one[0] == other[0] and other[1] - one[1] == 1 for one, other in pairwise(numbered))
        return steps >= max(0.8 * (len(self._all) - 1), 1)

    @cached_property
    def is_accounting_code(self) -> bool:
        return self._share(_ACCOUNTING_CODE.fullmatch) > 0.8

    @cached_property
    def has_one_shape(self) -> bool:
        """Different makers number their parts differently, and a stock system numbers them all alike."""
        shapes = Counter(re.sub(r"\d", "9", cell) for cell in self.sample)
        is_serial = all(re.fullmatch(r"[1-9]\d{0,6}", cell) for cell in self.sample)
        return len(self.sample) >= 3 and (is_serial or max(shapes.values()) >= 0.9 * len(self.sample))

    @cached_property
    def as_prices(self) -> int:
        """2 for plain prices with kopecks, 1 for whole ones, and 0 for quantities, weights, years and codes."""
        stated = [cell for cell in self.sample if cell.strip("-–— ")]
        amounts = [found for cell in stated if (found := _BARE_AMOUNT.fullmatch(cell))]
        if len(amounts) < max(0.8 * len(stated), 1) or self.counts_rows:
            return 0
        wholes = [int(found[1].replace(" ", "")) for found in amounts]
        are_years = len(wholes) > 2 and all(1980 <= each <= 2040 for each in wholes)
        are_codes = len(wholes) > 10 and len({len(str(each)) for each in wholes}) == 1 and min(wholes) >= 10_000
        if are_years or are_codes or not 50 <= median(wholes) <= 200_000:
            return 0
        return 2 if any(found[2] for found in amounts) else 1
