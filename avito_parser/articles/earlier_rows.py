"""What a list's present rows add to a file's: the markets, and the columns that the file lacks."""

from collections import defaultdict
from typing import Any

from django.db.models import F

from avito_parser.articles.brands import load_makers
from avito_parser.articles.importing import Entry
from avito_parser.articles.markets import name_says_used
from avito_parser.articles.models import Condition, PartList
from avito_parser.common.brands import BrandList
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key

KEPT_COLUMNS = ("brand", "name", "cost", "own_price", "stock", "ad_ids")
# A file with no other column only names rows, as a shortlist does.
_NAMING = {"number", "brand"}


class EarlierRows:
    """A stored list's rows before an upload. `condition` is the upload's option for rows that do not say."""

    def __init__(self, part_list: PartList, brands: BrandList, condition: str) -> None:
        self._makers = load_makers(brands)
        self._condition = condition
        self._old_condition = PartList.objects.values_list("condition", flat=True).filter(pk=part_list.pk).first()
        of_part = {name: F(f"part__{name}") for name in ("number_key", "brand_key", "market")}
        rows = part_list.rows.annotate(**of_part).order_by("id") if part_list.pk else None
        names = (*KEPT_COLUMNS, "condition", "part_id", *of_part)
        # By the part's id.
        self.rows: dict[int, Any] = {}
        self._by_number: dict[str, list[Any]] = defaultdict(list)
        for row in rows.values_list(*names, named=True) if rows is not None else ():
            self.rows[row.part_id] = row
            self._by_number[row.number_key].append(row)

    def in_markets(self, entry: Entry, roles: frozenset[str]) -> list[Entry]:
        """The entry with its condition and market. A shortlist's number stands for its row in each market."""
        brand_key = self._makers.brands.key(entry.brand)
        same_number = self._by_number.get(number_key(entry.number), [])
        earlier = [row for row in same_number if not brand_key or row.brand_key in (brand_key, "")]
        by_itself = self._placed(entry, entry.condition, roles, earlier)
        if entry.condition or "condition" in roles or not earlier:
            return [by_itself]
        placed = [self._placed(entry, self._kept_condition(row, roles), roles, [row]) for row in earlier]
        kept = {each.market: each for each in placed}
        if len(kept) == 1 or roles <= _NAMING:
            return list(kept.values())
        return [kept.get(by_itself.market, by_itself)]

    def _kept_condition(self, row: Any, roles: frozenset[str]) -> str:
        """It lapses with what gave it: a name that the file now replaces, or an option that has been changed."""
        was_in_the_name = "name" in roles and name_says_used(row.name)
        was_the_option = row.condition == self._old_condition != self._condition
        if was_in_the_name or was_the_option:
            return ""
        return Condition.USED.value if row.market == Market.USED else row.condition

    def _placed(self, entry: Entry, condition: str, roles: frozenset[str], earlier: list[Any]) -> Entry:
        condition = condition or self._condition
        if condition == Condition.USED:
            return entry._replace(condition=condition, market=Market.USED)
        was_analog = {row.market for row in earlier} - {Market.USED} == {Market.ANALOG}
        stays_analog = was_analog and "originality" not in roles
        is_analog = stays_analog or self._makers.is_analog(entry.number, entry.brand, entry.is_called_analog)
        return entry._replace(condition=condition, market=Market.ANALOG if is_analog else Market.NEW)

    def with_kept_columns(self, entry: Entry, roles: frozenset[str], part_id: int) -> Entry:
        """The entry, with the values of the part's earlier row in the columns that its file lacks."""
        if not (row := self.rows.get(part_id)):
            return entry
        return entry._replace(**{name: getattr(row, name) for name in KEPT_COLUMNS if name not in roles})
