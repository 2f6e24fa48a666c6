"""How well each column of a price list fits a role, by its heading and its values together.

A score of 0 rules the column out. A heading weighs up to 4, and values alone mostly under 1, so a heading wins.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from avito_parser.articles.autoload import autoload_roles, is_autoload
from avito_parser.articles.column_values import Values
from avito_parser.articles.further_columns import pairs_in
from avito_parser.articles.headings import Meaning, meaning_of
from avito_parser.articles.unnamed_prices import is_marked_up
from avito_parser.common.brands import plain_spelling
from avito_parser.common.tables.rows import Row

# A column whose score is at least this share of the best one's may be the right one too.
CLOSE_SCORE = 0.7
# The weight of a heading that is neither vague nor particular, such as "Цена" or "Кол-во".
PLAIN_WEIGHT = 2
_PAIRED_WEIGHT = 3
_SURE_WEIGHT = 4
_WEIGHT_OF_VALUES = 0.6
_MANY_BRANDS = 3


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a sheet: its place from 0, its heading, what that means, and what its values look like."""

    index: int
    heading: str
    meaning: Meaning
    values: Values

    @property
    def label(self) -> str:
        """What a message calls the column."""
        if self.heading:
            return f"“{self.heading}”"
        return _("column %d") % (self.index + 1)


# The columns that may have a role, from left to right, each with its score.
Scores = Mapping[Column, float]


def describe_columns(headings: Sequence[str], rows: Sequence[Row]) -> list[Column]:
    """A column for each heading."""
    values = [Values(rows, index) for index in range(len(headings))]
    if is_autoload(headings):
        meanings = [Meaning(role, _SURE_WEIGHT) for role in autoload_roles(headings)]
    else:
        meanings = _meanings(headings, values)
    return [Column(index, heading, meanings[index], values[index]) for index, heading in enumerate(headings)]


def _meanings(headings: Sequence[str], columns: Sequence[Values]) -> list[Meaning]:
    """What each heading means, beside the other headings and above its values."""
    meanings = [meaning_of(heading) for heading in headings]
    for role, (first, *later) in pairs_in(headings).items():
        meanings[first] = Meaning(role, max(_PAIRED_WEIGHT, meanings[first].weight))
        for index in later:
            meanings[index] = Meaning("other")
    for index, values in enumerate(columns):
        # "Производитель" may be short for "Код производителя".
        if meanings[index].role == "brand" and _are_makers_numbers(values):
            meanings[index] = Meaning("number", _SURE_WEIGHT)
    return meanings


def _are_makers_numbers(values: Values) -> bool:
    return values.codes >= 0.5 and values.length > 4 and values.distinct > 0.7


class Scorer:
    """Scores a sheet's columns. `taken` holds the places of the roles given so far, on which later scores depend."""

    def __init__(self, columns: Sequence[Column], taken: Mapping[str, int]) -> None:
        self._columns = columns
        self._taken = taken

    def free_columns(self) -> list[Column]:
        """The columns that have no role yet."""
        return [column for column in self._columns if column.index not in self._taken.values()]

    def scores(self, role: str) -> Scores:
        """The scores of the free columns that may have the role."""
        score_of = {
            "brand": self._as_brand,
            "number": self._as_number,
            "name": self._as_name,
            "cost": self._as_cost,
            "own_price": self._as_own_price,
            "stock": self._as_stock,
        }[role]
        scores = {}
        for column in self.free_columns():
            score = score_of(column.meaning, column.values)
            if score > 0:
                scores[column] = score
        return scores

    def internal_code_factor(self, values: Values) -> float:
        """What a number's score is multiplied by: the less, the more it looks like a stock system's own code."""
        brands = self._count_brands()
        if values.is_accounting_code:
            return 0.25
        # One maker's long numbers may well run in a row.
        if values.counts_rows and (brands != 1 or values.length < 4):
            return 0.25
        if not values.has_one_shape:
            return 1
        if brands == 0:
            return 0.75
        if brands < _MANY_BRANDS:
            return 1
        return 0.4

    def _count_brands(self) -> int:
        if "brand" not in self._taken:
            return 0
        column = self._columns[self._taken["brand"]]
        return len({plain_spelling(brand) for brand in column.values.sample})

    def _as_brand(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "brand":
            if values.codes >= 0.5:
                return 0
            return (meaning.weight + values.filled) * (1 - values.amounts / 4)
        if meaning.role or values.filled < 0.5:
            return 0
        if values.known_brands >= 0.4:
            return values.known_brands
        has_header = any(column.heading for column in self._columns)
        if not has_header and values.trade_names > 0.8 and values.length <= 12:
            return 0.3
        return 0

    def _as_number(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "number":
            weight = meaning.weight * values.numbers
            if meaning.weight > 1:
                # A clear heading counts even if no value is a number, so that each row is refused with its reason.
                weight += 0.01
        elif meaning.role in ("", "name") and values.numbers >= 0.5:
            weight = _WEIGHT_OF_VALUES * values.sure_numbers
            if values.as_prices:
                weight /= 2
        else:
            return 0
        fullness = (1 + values.filled) / 2
        variety = min(1, 0.2 + 2 * values.distinct)
        return weight * fullness * variety * self.internal_code_factor(values)

    def _as_name(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "name":
            fullness = (1 + values.filled) / 2
            return meaning.weight * (0.05 + values.texts) * fullness
        if meaning.role:
            return 0
        if values.texts < 0.6 or values.length < 5 or values.distinct <= 0.2:
            return 0
        wordiness = min(1, values.length / 20)
        return _WEIGHT_OF_VALUES * values.distinct * values.filled * wordiness

    def _as_cost(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "cost":
            return _price_score(meaning.weight, values)
        if values.filled < 0.5 or self._headed_as("cost"):
            return 0
        if meaning.role == "tariff":
            # A long figure such as 5,460 is a price too, though its mark is unclear. A term in days is neither.
            if values.as_prices or (values.amounts >= 0.8 and values.length >= 5):
                return 0.5
            return 0
        if meaning.role:
            return 0
        # Beside a selling price, only what it is marked up from can be the cost.
        selling_prices = self._headed_as("own_price")
        if selling_prices and not any(is_marked_up(prices, values) for prices in selling_prices):
            return 0
        return 0.1 * values.as_prices

    def _headed_as(self, role: str) -> list[Values]:
        return [column.values for column in self._columns if column.meaning.role == role]

    def _as_own_price(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "own_price":
            return _price_score(meaning.weight, values)
        # Beside a purchase price, a plain one is what the dealer asks.
        if meaning == Meaning("cost", PLAIN_WEIGHT) and "cost" in self._taken:
            cost = self._columns[self._taken["cost"]]
            if cost.meaning.weight > PLAIN_WEIGHT:
                return _price_score(meaning.weight, values)
        return 0

    def _as_stock(self, meaning: Meaning, values: Values) -> float:
        if meaning.role != "stock" or values.texts >= 0.9:
            return 0
        return meaning.weight * (0.1 + values.amounts)


def _price_score(weight: float, values: Values) -> float:
    """The score of a column that is headed as a price. One that is empty, or all zeros, gives way to a weaker one."""
    are_all_zeros = not any(cell.strip("0., ") for cell in values.sample)
    if values.amounts < 0.2 or are_all_zeros:
        return weight * 0.01
    if values.filled < 0.2:
        return weight * 0.1
    return weight


def best_first(scores: Scores) -> list[Column]:
    """The columns by their scores. Of two with one score, the left one comes first."""
    return sorted(scores, key=lambda column: -scores[column])
