"""Which column of a price list is which, by its heading and its values together."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.articles.autoload import autoload_roles, is_autoload
from avito_parser.articles.column_values import Values
from avito_parser.articles.further_columns import FURTHER_ROLES, further_roles, pairs_in
from avito_parser.articles.headings import FOREIGN_MONEY, ROUBLES, Meaning, meaning_of
from avito_parser.articles.stock import is_total, may_count_something_else, qualifiers
from avito_parser.articles.unnamed_prices import are_rivals, is_line_total, is_marked_up
from avito_parser.common.brands import plain_spelling
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.rows import Row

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
# By role. None says that no column has the role, and a role that is absent is left to us.
Choice = Mapping[str, int | None]
_PRICES = ("cost", "own_price")
_PLAIN_PRICE = 2
_BY_VALUES = 0.6
_CLOSE = 0.7
_MANY_BRANDS = 3
_MAKERS_NUMBER = Meaning("number", 4)
_MOST_UNNAMED_PRICES = 12


class Columns:
    """`taken` gives each role's column, and `doubts` what the dealer should check."""

    def __init__(self, headings: Sequence[str], rows: Sequence[Row], choice: Choice, title_currency: str = "") -> None:
        self.headings, self._rows, self._title_currency = headings, rows, title_currency
        self._values = [Values(rows, index) for index in range(len(headings))]
        self.is_autoload = is_autoload(headings)
        self._meanings = _autoload_meanings(headings) if self.is_autoload else _meanings(headings, self._values)
        self.taken = {role: index for role, index in choice.items() if index is not None}
        self.doubts: list[str] = []
        self.currency = next((at for at, each in enumerate(self._meanings) if each.role == "currency"), None)
        # The brand goes first, since how alike the numbers may be depends on how many brands there are.
        for role in ("brand", "number", "name", "cost", "own_price"):
            if role not in choice:
                self._take(role)
        if "stock" not in choice and "summed_stock" not in self.taken:
            self._take_stock(may_sum="summed_stock" not in choice)
        for role, index in self._further_roles():
            if role not in choice and role not in self.taken and index not in self.taken.values():
                self.taken[role] = index
        for role in _PRICES:
            if role in self.taken and FOREIGN_MONEY.search(headings[self.taken[role]]):
                self._leave_out(self.taken.pop(role))
        # The columns whose sum is the stock, where there is no one column for it.
        self.warehouses = self._summed_columns()
        self.roles = frozenset(self.taken) | ({"stock"} if self.warehouses else set())

    def label(self, index: int) -> str:
        return f"“{self.headings[index]}”" if self.headings[index] else _("column %d") % (index + 1)

    def sample(self, role: str) -> Sequence[str]:
        return self._values[self.taken[role]].sample if role in self.taken else ()

    def __str__(self) -> str:
        labels = {role: self.label(index) for role, index in self.taken.items()}
        if self.warehouses:
            labels["summed_stock"] = " + ".join(map(self.label, self.warehouses))
        return ", ".join(f"{role} = {labels[role]}" for role in OFFERED_ROLES if role in labels)

    @cached_property
    def may_list_numbers(self) -> bool:
        """Whether the number's cell may hold several, as Autoload's does."""
        return "number" in self.taken and autoload_roles(self.headings)[self.taken["number"]] == "number"

    def _further_roles(self) -> list[tuple[str, int]]:
        if self.is_autoload:
            return [(each.role, index) for index, each in enumerate(self._meanings) if each.role in FURTHER_ROLES]
        seconds = {"number": "cross_numbers", "brand": "cross_brand"}
        paired = [(seconds[role], places[1]) for role, places in pairs_in(self.headings).items()]
        return paired + further_roles(self.headings, [values.sample for values in self._values])

    def _scores(self, role: str) -> dict[int, float]:
        """Of the free columns that may have the role."""
        score = getattr(self, f"_as_{role}")
        free = (index for index in range(len(self.headings)) if index not in self.taken.values())
        return {index: each for index in free if (each := score(self._meanings[index], self._values[index])) > 0}

    def _take(self, role: str) -> None:
        scores = self._scores(role)
        ranked = sorted(scores, key=lambda index: -scores[index])
        if role == "cost" and ranked and self._meanings[ranked[0]].role != "cost":
            ranked = self._unnamed_cost(ranked, scores)
        if role in _PRICES:
            ranked = self._sure_prices(ranked, scores)
        if not ranked:
            return
        if role == "number" and not self._meanings[ranked[0]].role:
            # Cross-numbers follow the number, and may look better than it.
            ranked.sort(key=lambda index: (scores[index] < max(scores.values()) / 2, index))
        self.taken[role] = ranked[0]
        if role == "number":
            self._doubt_number(ranked, scores)

    def _unnamed_cost(self, ranked: list[int], scores: Mapping[int, float]) -> list[int]:
        """The one column that is the cost by its values, if there is just one."""
        prices = {index: self._values[index] for index in ranked[:_MOST_UNNAMED_PRICES]}
        totals = [index for index, each in prices.items() if is_line_total(each, [*prices.values()], self._values)]
        prices = {index: each for index, each in prices.items() if index not in totals}
        cheapest = [
            at for at, each in prices.items() if not any(is_marked_up(each, other) for other in prices.values())
        ]
        if not cheapest:
            return []
        best, *others = cheapest
        for index in others:
            is_rival = scores[index] == scores[best] or are_rivals(prices[best], prices[index])
            if is_rival and prices[index].sample != prices[best].sample:
                both = {"one": self.label(best), "other": self.label(index)}
                self.doubts.append(_("%(one)s or %(other)s may be the cost, so neither is read") % both)
                return []
        if dearer := [index for index in prices if index not in cheapest]:
            both = {"one": self.label(best), "other": self.label(dearer[0])}
            self.doubts.append(_("the cost is read from %(one)s, since %(other)s is dearer by a steady markup") % both)
        elif self.headings[best] and not self._meanings[best].role:
            self.doubts.append(_("%s is read as the cost, because its values look like prices") % self.label(best))
        return [best]

    def _take_stock(self, may_sum: bool) -> None:
        scores = self._scores("stock")
        unclear = [index for index in scores if may_count_something_else(self.headings[index])]
        ranked = sorted(scores.keys() - unclear, key=lambda index: (-scores[index], index))
        if not ranked:
            if unclear:
                self.doubts.append(
                    _("%s is not read as the stock: it may count something else") % self.label(unclear[0])
                )
            return
        warehouses = self._warehouses()
        counted = [index for index in ranked if self._values[index].amounts]
        totals = [index for index in counted if is_total(self.headings[index])]
        # Beside the warehouses' own columns, a plain "Остаток" is their total.
        plain = [index for index in counted if index not in warehouses and self._meanings[index].weight >= 2]
        if len(warehouses) > 1 and may_sum and not totals and not plain:
            self.taken["summed_stock"] = warehouses[0]
            return
        best = (totals or plain or ranked)[0]
        self.taken["stock"] = best
        rivals = [index for index in counted if index != best and scores[index] >= _CLOSE * scores[best]]
        if rivals and not totals and len(warehouses) < 2:
            both = {"one": self.label(best), "other": self.label(rivals[0])}
            self.doubts.append(_("the stock is read from %(one)s, but may be in %(other)s") % both)

    def _warehouses(self) -> list[int]:
        """The free columns that each hold one warehouse's stock."""
        stocks = [index for index, meaning in enumerate(self._meanings) if meaning.role == "stock"]
        headings = {index: self.headings[index] for index in stocks if index not in self.taken.values()}
        return [
            index
            for index, heading in headings.items()
            if (qualifiers(heading) or self.headings.count(heading) > 1)
            and not (is_total(heading) or may_count_something_else(heading))
        ]

    def _summed_columns(self) -> list[int]:
        if "summed_stock" not in self.taken or "stock" in self.taken:
            return []
        return sorted([self.taken["summed_stock"], *self._warehouses()])

    def _as_brand(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "brand":
            return (meaning.weight + values.filled) * (values.codes < 0.5) * (1 - values.amounts / 4)
        if meaning.role or values.filled < 0.5:
            return 0
        if values.known_brands >= 0.4:
            return values.known_brands
        return 0.3 * (not any(self.headings) and values.trade_names > 0.8 and values.length <= 12)

    def _as_number(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "number":
            weight = meaning.weight * values.numbers + 0.01 * (meaning.weight > 1)
        elif meaning.role in ("", "name") and values.numbers >= 0.5:
            weight = _BY_VALUES * values.sure_numbers * (0.5 if values.as_prices else 1)
        else:
            return 0
        return weight * (1 + values.filled) / 2 * min(1, 0.2 + 2 * values.distinct) * self._outwardness(values)

    def _outwardness(self, values: Values) -> float:
        """Under 1 for what looks like the code of a stock system."""
        brands = len(set(map(plain_spelling, self.sample("brand"))))
        if values.is_accounting_code or (values.counts_rows and (brands != 1 or values.length < 4)):
            return 0.25
        if not values.has_one_shape or 0 < brands < _MANY_BRANDS:
            return 1
        return 0.4 if brands else 0.75

    def _as_name(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "name":
            return meaning.weight * (0.05 + values.texts) * (1 + values.filled) / 2
        is_plain = not meaning.role and values.texts >= 0.6 and values.length >= 5 and values.distinct > 0.2
        return _BY_VALUES * values.distinct * values.filled * min(1, values.length / 20) * is_plain

    def _as_cost(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "cost":
            return _price_score(meaning.weight, values)
        if meaning.role not in ("", "tariff") or values.filled < 0.5 or self._named("cost"):
            return 0
        if meaning.role == "tariff":
            # A long figure such as 5,460 is a price too, though its mark is unclear. A term in days is neither.
            return 0.5 * bool(values.as_prices or (values.amounts >= 0.8 and values.length >= 5))
        # Beside a selling price, only what it is marked up from can be the cost.
        if (selling := self._named("own_price")) and not any(is_marked_up(each, values) for each in selling):
            return 0
        return 0.1 * values.as_prices

    def _named(self, role: str) -> list[Values]:
        return [values for values, meaning in zip(self._values, self._meanings, strict=True) if meaning.role == role]

    def _as_own_price(self, meaning: Meaning, values: Values) -> float:
        # Beside a purchase price, a plain one is what the dealer asks.
        is_beside = "cost" in self.taken and self._meanings[self.taken["cost"]].weight > _PLAIN_PRICE
        if meaning.role == "own_price" or (is_beside and meaning == ("cost", _PLAIN_PRICE)):
            return _price_score(meaning.weight, values)
        return 0

    def _as_stock(self, meaning: Meaning, values: Values) -> float:
        return meaning.weight * (0.1 + values.amounts) * (meaning.role == "stock" and values.texts < 0.9)

    def _sure_prices(self, ranked: list[int], scores: Mapping[int, float]) -> list[int]:
        sure = [index for index in ranked if not self._is_foreign(self.headings[index])]
        if ranked and ranked[0] not in sure and not sure:
            self._leave_out(ranked[0])
        if sure[1:] and scores[sure[0]] == scores[sure[1]]:
            both = {"one": self.label(sure[0]), "other": self.label(sure[1])}
            self.doubts.append(_("the price is read from %(one)s, but may be in %(other)s") % both)
        return sure

    def _is_foreign(self, heading: str) -> bool:
        return bool(FOREIGN_MONEY.search(heading) or (self._title_currency and not ROUBLES.search(heading)))

    def _leave_out(self, index: int) -> None:
        self.doubts.append(_("%s is left out, because its prices are not in roubles") % self.label(index))

    def _doubt_number(self, ranked: list[int], scores: Mapping[int, float]) -> None:
        best = ranked[0]
        is_internal = self._outwardness(self._values[best]) < 0.5 or 0 < self._meanings[best].weight < 1
        rivals = (each for each in ranked[1:] if is_internal or scores[each] >= _CLOSE * scores[best])
        if (rival := next((each for each in rivals if self._differ(best, each)), None)) is not None:
            both = {"one": self.label(best), "other": self.label(rival)}
            self.doubts.append(_("the part number is read from %(one)s, but may be in %(other)s") % both)
        elif is_internal and len(self.headings) > 1 and self._meanings[best].weight < _PLAIN_PRICE:
            self.doubts.append(_("%s is read as the part number, but looks like an internal code") % self.label(best))

    def _differ(self, one: int, other: int) -> bool:
        pairs = [(row.cell(one), row.cell(other)) for row in self._rows if row.cell(other)]
        return sum(normalize_number(left) != normalize_number(right) for left, right in pairs) > 0.2 * len(pairs)


def _price_score(weight: float, values: Values) -> float:
    """A column that is empty, or all zeros, gives way to a weaker heading."""
    has_prices = values.amounts >= 0.2 and any(cell.strip("0., ") for cell in values.sample)
    return weight * (1 if has_prices and values.filled >= 0.2 else 0.1 if has_prices else 0.01)


def _autoload_meanings(headings: Sequence[str]) -> list[Meaning]:
    return [Meaning(role, 4) for role in autoload_roles(headings)]


def _meanings(headings: Sequence[str], columns: Sequence[Values]) -> list[Meaning]:
    meanings = list(map(meaning_of, headings))
    for role, (first, *later) in pairs_in(headings).items():
        meanings[first] = Meaning(role, max(3, meanings[first].weight))
        for index in later:
            meanings[index] = Meaning("other")
    for index, values in enumerate(columns):
        # "Производитель" may be short for "Код производителя".
        if meanings[index].role == "brand" and values.codes >= 0.5 and values.length > 4 and values.distinct > 0.7:
            meanings[index] = _MAKERS_NUMBER
    return meanings
