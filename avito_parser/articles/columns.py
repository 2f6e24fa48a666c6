"""Which column of a price list is which, by its heading and its values together."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.articles.column_values import Values
from avito_parser.articles.further_columns import FEED_ROLES, FURTHER_ROLES, further_roles, pairs_in
from avito_parser.articles.headings import FOREIGN_MONEY, ROUBLES, Meaning, meaning_of
from avito_parser.common.brands import plain_spelling
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.autoload import AUTOLOAD_TAGS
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
# By role. None says that no column has the role, and a role that is absent is left to us.
Choice = Mapping[str, int | None]
_PRICES = ("cost", "own_price")
_PLAIN_PRICE = 2
_BY_VALUES = 0.6
_CLOSE = 0.7
_MANY_BRANDS = 3


class Columns:
    """`taken` gives each role's column, and `doubts` what the dealer should check."""

    def __init__(self, headings: Sequence[str], rows: Sequence[Row], choice: Choice, title_currency: str = "") -> None:
        self.headings, self._rows, self._title_currency = headings, rows, title_currency
        self._meanings = _meanings(headings)
        self._values = [Values(rows, index) for index in range(len(headings))]
        self.taken = {role: index for role, index in choice.items() if index is not None}
        self.doubts: list[str] = []
        self.currency = next((at for at, each in enumerate(self._meanings) if each.role == "currency"), None)
        # The brand goes first, since how alike the numbers may be depends on how many brands there are.
        for role in ("brand", "number", "name", "cost", "own_price", "stock"):
            if role not in choice:
                self._take(role)
        for role, index in self._further_roles():
            if role not in choice and role not in self.taken and index not in self.taken.values():
                self.taken[role] = index
        for role in _PRICES:
            if role in self.taken and FOREIGN_MONEY.search(headings[self.taken[role]]):
                self._leave_out(self.taken.pop(role))

    def label(self, index: int) -> str:
        return f"“{self.headings[index]}”" if self.headings[index] else _("column %d") % (index + 1)

    def sample(self, role: str) -> Sequence[str]:
        return self._values[self.taken[role]].sample if role in self.taken else ()

    def __str__(self) -> str:
        return ", ".join(f"{role} = {self.label(self.taken[role])}" for role in ALL_ROLES if role in self.taken)

    @property
    def may_list_numbers(self) -> bool:
        """Whether the number's cell may hold several, as Autoload's does."""
        return "number" in self.taken and self.headings[self.taken["number"]] in ("OEM", "Номер детали OEM")

    def _further_roles(self) -> list[tuple[str, int]]:
        if _is_a_feed(self.headings):
            return [(FEED_ROLES[tag], index) for index, tag in enumerate(self.headings) if tag in FEED_ROLES]
        seconds = {"number": "cross_numbers", "brand": "cross_brand"}
        paired = [(seconds[role], second) for role, (_first, second) in pairs_in(self.headings).items()]
        return paired + further_roles(self.headings, [values.sample for values in self._values])

    def _take(self, role: str) -> None:
        score = getattr(self, f"_as_{role}")
        free = (index for index in range(len(self.headings)) if index not in self.taken.values())
        scores = {index: each for index in free if (each := score(self._meanings[index], self._values[index])) > 0}
        ranked = sorted(scores, key=lambda index: -scores[index])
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

    def _as_brand(self, meaning: Meaning, values: Values) -> float:
        if meaning.role == "brand":
            return (meaning.weight + values.filled) * (values.amounts < 0.5)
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
        has_named_price = any(each.role in _PRICES for each in self._meanings)
        return 0 if meaning.role or has_named_price or values.filled < 0.5 else 0.1 * values.as_prices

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
            if not self._meanings[sure[0]].role:
                self.doubts.append(_("%(one)s or %(other)s may be the cost, so neither is read") % both)
                return []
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


def _is_a_feed(headings: Sequence[str]) -> bool:
    return set(AUTOLOAD_TAGS) <= set(headings)


def _meanings(headings: Sequence[str]) -> list[Meaning]:
    if not _is_a_feed(headings):
        meanings = list(map(meaning_of, headings))
        for role, (first, second) in pairs_in(headings).items():
            meanings[first] = Meaning(role, 3)
            meanings[second] = Meaning("other")
        return meanings
    # Autoload's prices are the dealer's own, and its Make and Model are the car's.
    roles = {"OEM": "number", "Brand": "brand", "Title": "name", "Price": "own_price", "Quantity": "stock"}
    return [Meaning(roles.get(heading, "other"), 4) for heading in headings]
