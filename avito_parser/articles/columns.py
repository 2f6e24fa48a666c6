"""Which column of a price list has which role, and where that is in doubt."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.articles.autoload import autoload_roles, is_autoload
from avito_parser.articles.column_scores import (
    CLOSE_SCORE,
    PLAIN_WEIGHT,
    Column,
    Scorer,
    Scores,
    best_first,
    describe_columns,
)
from avito_parser.articles.further_columns import FURTHER_ROLES, further_roles, pairs_in
from avito_parser.articles.headings import FOREIGN_MONEY, ROUBLES
from avito_parser.articles.stock_columns import find_stock, warehouses_among
from avito_parser.articles.unnamed_prices import are_rivals, is_line_total, is_marked_up
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.rows import Row

# A role is what a column holds. Here is each, with its name on the screen.
ROLES = {
    "number": gettext_lazy("Part number"),
    "brand": gettext_lazy("Brand"),
    "name": gettext_lazy("Part name"),
    "cost": gettext_lazy("Cost"),
    "own_price": gettext_lazy("Own price"),
    "stock": gettext_lazy("Stock"),
}
ALL_ROLES = ROLES | FURTHER_ROLES
# What a dealer may call a column.
OFFERED_ROLES = ROLES | {"summed_stock": gettext_lazy("Stock, with the other warehouses")} | FURTHER_ROLES
# The dealer's own choice of a column for each role.
# None says that no column has the role, and a role that is absent is left to us.
Choice = Mapping[str, int | None]
_PRICES = ("cost", "own_price")
_MOST_UNNAMED_PRICES = 12
# Two columns hold different numbers if they differ on more than this share of the rows.
_DIFFERING_ROWS = 0.2


class Columns:
    """The roles of a sheet's columns: those of the dealer's choice, and for the rest the best scores.

    `taken` gives the place of each role's column, and `doubts` what the dealer should check.
    `title_currency` is a foreign currency in which a title above the header says that the prices are.
    """

    def __init__(self, headings: Sequence[str], rows: Sequence[Row], choice: Choice, title_currency: str = "") -> None:
        self.headings = headings
        self.taken = {role: index for role, index in choice.items() if index is not None}
        self.doubts: list[str] = []
        self._rows = rows
        self._title_currency = title_currency
        self._columns = describe_columns(headings, rows)
        self._scorer = Scorer(self._columns, self.taken)

        self._take_main_roles(choice)
        self._take_stock(choice)
        self._take_further_roles(choice)
        self._drop_foreign_prices()

        self.currency = self._currency_place()
        # The places of the columns whose sum is the stock, where there is no one column for it.
        self.warehouses = self._summed_places()
        self.roles = frozenset(self.taken)
        if self.warehouses:
            self.roles |= {"stock"}

    def label(self, index: int) -> str:
        return self._columns[index].label

    def sample(self, role: str) -> Sequence[str]:
        """Some cells of the role's column, or none if no column has the role."""
        if role not in self.taken:
            return ()
        return self.sample_at(self.taken[role])

    def sample_at(self, index: int) -> Sequence[str]:
        return self._columns[index].values.sample

    @property
    def stock_places(self) -> list[int]:
        """The places of the columns from which the stock is read: none, one, or each warehouse's."""
        if "stock" in self.taken:
            return [self.taken["stock"]]
        return self.warehouses

    def __str__(self) -> str:
        labels = {role: self.label(index) for role, index in self.taken.items()}
        if self.warehouses:
            labels["summed_stock"] = " + ".join(self.label(index) for index in self.warehouses)
        return ", ".join(f"{role} = {labels[role]}" for role in OFFERED_ROLES if role in labels)

    @cached_property
    def may_list_numbers(self) -> bool:
        """Whether the number's cell may hold several, as Autoload's does."""
        if "number" not in self.taken:
            return False
        roles = autoload_roles(self.headings)
        return roles[self.taken["number"]] == "number"

    def _take_main_roles(self, choice: Choice) -> None:
        # The brand goes first, since how alike the numbers may be depends on how many brands there are.
        finders = {
            "brand": _best_column,
            "number": self._number_column,
            "name": _best_column,
            "cost": self._cost_column,
            "own_price": self._price_column,
        }
        for role, find in finders.items():
            if role in choice:
                continue
            scores = self._scorer.scores(role)
            if not scores:
                continue
            if column := find(scores):
                self.taken[role] = column.index

    def _number_column(self, scores: Scores) -> Column:
        ranked = best_first(scores)
        if not ranked[0].meaning.role:
            # The leftmost good one is taken: cross numbers follow the number, and may look better than it.
            good_score = max(scores.values()) / 2
            ranked.sort(key=lambda column: (scores[column] < good_score, column.index))
        best, *others = ranked
        self._doubt_number(best, others, scores)
        return best

    def _doubt_number(self, best: Column, others: Sequence[Column], scores: Scores) -> None:
        """Note it if another column may hold the part numbers, or if this one looks like an internal code."""
        has_weak_heading = 0 < best.meaning.weight < 1
        is_internal = has_weak_heading or self._scorer.internal_code_factor(best.values) < 0.5
        for other in others:
            is_close = scores[other] >= CLOSE_SCORE * scores[best]
            if (is_internal or is_close) and self._numbers_differ(best, other):
                self._doubt_between(best, other, _("the part number is read from %(one)s, but may be in %(other)s"))
                return
        if is_internal and len(self.headings) > 1 and best.meaning.weight < PLAIN_WEIGHT:
            self.doubts.append(_("%s is read as the part number, but looks like an internal code") % best.label)

    def _numbers_differ(self, one: Column, other: Column) -> bool:
        rows = [row for row in self._rows if row.cell(other.index)]
        differing = 0
        for row in rows:
            if normalize_number(row.cell(one.index)) != normalize_number(row.cell(other.index)):
                differing += 1
        return differing > _DIFFERING_ROWS * len(rows)

    def _cost_column(self, scores: Scores) -> Column | None:
        ranked = best_first(scores)
        if ranked[0].meaning.role == "cost":
            return self._price_column(scores)
        cost = self._unnamed_cost(ranked[:_MOST_UNNAMED_PRICES], scores)
        if not cost:
            return None
        return self._price_column({cost: scores[cost]})

    def _unnamed_cost(self, ranked: Sequence[Column], scores: Scores) -> Column | None:
        """The one column that is the cost by its values, if there is just one."""
        prices = self._without_line_totals(ranked)
        dearer = [column for column in prices if _is_marked_up_from_any(column, prices)]
        cheapest = [column for column in prices if column not in dearer]
        if not cheapest:
            return None
        best, *others = cheapest
        for other in others:
            is_rival = scores[other] == scores[best] or are_rivals(best.values, other.values)
            if is_rival and other.values.sample != best.values.sample:
                self._doubt_between(best, other, _("%(one)s or %(other)s may be the cost, so neither is read"))
                return None
        if dearer:
            doubt = _("the cost is read from %(one)s, since %(other)s is dearer by a steady markup")
            self._doubt_between(best, dearer[0], doubt)
        elif best.heading and not best.meaning.role:
            self.doubts.append(_("%s is read as the cost, because its values look like prices") % best.label)
        return best

    def _without_line_totals(self, prices: Sequence[Column]) -> list[Column]:
        price_values = [column.values for column in prices]
        all_values = [column.values for column in self._columns]
        return [column for column in prices if not is_line_total(column.values, price_values, all_values)]

    def _price_column(self, scores: Scores) -> Column | None:
        """The best of the columns whose prices are in roubles."""
        ranked = best_first(scores)
        in_roubles = [column for column in ranked if not self._is_foreign(column.heading)]
        if not in_roubles:
            self._note_foreign(ranked[0])
            return None
        best, *others = in_roubles
        if others and scores[others[0]] == scores[best]:
            self._doubt_between(best, others[0], _("the price is read from %(one)s, but may be in %(other)s"))
        return best

    def _is_foreign(self, heading: str) -> bool:
        if FOREIGN_MONEY.search(heading):
            return True
        return bool(self._title_currency) and not ROUBLES.search(heading)

    def _take_stock(self, choice: Choice) -> None:
        if "stock" in choice or "summed_stock" in self.taken:
            return
        scores = self._scorer.scores("stock")
        stock = find_stock(scores, self._free_warehouses(), may_sum="summed_stock" not in choice)
        if stock.column:
            self.taken[stock.role] = stock.column.index
        if stock.doubt:
            self.doubts.append(stock.doubt)

    def _free_warehouses(self) -> list[Column]:
        return warehouses_among(self._scorer.free_columns(), self.headings)

    def _summed_places(self) -> list[int]:
        if "summed_stock" not in self.taken or "stock" in self.taken:
            return []
        places = [column.index for column in self._free_warehouses()]
        places.append(self.taken["summed_stock"])
        return sorted(places)

    def _take_further_roles(self, choice: Choice) -> None:
        for role, index in self._further_candidates():
            if role in choice or role in self.taken:
                continue
            if index not in self.taken.values():
                self.taken[role] = index

    def _further_candidates(self) -> list[tuple[str, int]]:
        """Each further role with the place of a column that may have it, the likeliest first."""
        candidates = []
        if is_autoload(self.headings):
            for column in self._columns:
                if column.meaning.role in FURTHER_ROLES:
                    candidates.append((column.meaning.role, column.index))
            return candidates
        role_of_second = {"number": "cross_numbers", "brand": "cross_brand"}
        for role, places in pairs_in(self.headings).items():
            candidates.append((role_of_second[role], places[1]))
        samples = [column.values.sample for column in self._columns]
        return candidates + further_roles(self.headings, samples)

    def _drop_foreign_prices(self) -> None:
        """Leave out a price whose heading names a foreign currency, even if the dealer chose it."""
        for role in _PRICES:
            if role not in self.taken:
                continue
            column = self._columns[self.taken[role]]
            if FOREIGN_MONEY.search(column.heading):
                del self.taken[role]
                self._note_foreign(column)

    def _currency_place(self) -> int | None:
        """The place of the column that names each row's currency."""
        for column in self._columns:
            if column.meaning.role == "currency":
                return column.index
        return None

    def _note_foreign(self, column: Column) -> None:
        self.doubts.append(_("%s is left out, because its prices are not in roubles") % column.label)

    def _doubt_between(self, one: Column, other: Column, doubt: str) -> None:
        self.doubts.append(doubt % {"one": one.label, "other": other.label})


def _best_column(scores: Scores) -> Column | None:
    return best_first(scores)[0]


def _is_marked_up_from_any(column: Column, prices: Sequence[Column]) -> bool:
    return any(is_marked_up(column.values, other.values) for other in prices)
