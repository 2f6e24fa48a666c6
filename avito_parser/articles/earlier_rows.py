"""What a list's present rows add to a file's: the markets, and the columns that the file lacks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import F

from avito_parser.articles.brands import load_makers
from avito_parser.articles.entries import Entry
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
        stored_list = PartList.objects.filter(pk=part_list.pk)
        self._old_condition = stored_list.values_list("condition", flat=True).first()
        # By the part's id.
        self.rows: dict[int, Any] = {}
        self._by_number: dict[str, list[Any]] = defaultdict(list)
        for row in _stored_rows(part_list):
            self.rows[row.part_id] = row
            self._by_number[row.number_key].append(row)

    def in_markets(self, entry: Entry, roles: frozenset[str]) -> list[Entry]:
        """The entry with its condition and market. A shortlist's number stands for its row in each market."""
        earlier = self._rows_of(entry)
        as_stated = self._in_market(entry, entry.condition, roles, earlier)
        if entry.condition or "condition" in roles or not earlier:
            return [as_stated]
        # The file does not tell the condition, so the earlier rows do.
        by_market = {}
        for row in earlier:
            as_earlier = self._in_market(entry, self._kept_condition(row, roles), roles, [row])
            by_market[as_earlier.market] = as_earlier
        is_shortlist = roles <= _NAMING
        if len(by_market) == 1 or is_shortlist:
            return list(by_market.values())
        return [by_market.get(as_stated.market, as_stated)]

    def _rows_of(self, entry: Entry) -> list[Any]:
        """The earlier rows with the entry's number, but for those of another brand."""
        same_number = self._by_number.get(number_key(entry.number), [])
        brand_key = self._makers.brands.key(entry.brand)
        if not brand_key:
            return same_number
        return [row for row in same_number if row.brand_key in (brand_key, "")]

    def _kept_condition(self, row: Any, roles: frozenset[str]) -> str:
        """An earlier row's condition, unless it came from a name that the file replaces or an option since changed."""
        if "name" in roles and name_says_used(row.name):
            return ""
        option_has_changed = self._old_condition != self._condition
        if option_has_changed and row.condition == self._old_condition:
            return ""
        if row.market == Market.USED:
            return Condition.USED.value
        return row.condition

    def _in_market(self, entry: Entry, condition: str, roles: frozenset[str], earlier: list[Any]) -> Entry:
        """The entry with this condition, or else the upload's, and with the market that follows from it."""
        condition = condition or self._condition
        if condition == Condition.USED:
            market = Market.USED
        elif self._is_analog(entry, roles, earlier):
            market = Market.ANALOG
        else:
            market = Market.NEW
        return entry._replace(condition=condition, market=market)

    def _is_analog(self, entry: Entry, roles: frozenset[str], earlier: list[Any]) -> bool:
        # An analog stays one while the file has no column to say otherwise.
        earlier_markets = {row.market for row in earlier if row.market != Market.USED}
        if earlier_markets == {Market.ANALOG} and "originality" not in roles:
            return True
        return self._makers.is_analog(entry.number, entry.brand, entry.is_called_analog)

    def with_kept_columns(self, entry: Entry, roles: frozenset[str], part_id: int) -> Entry:
        """The entry, with the values of the part's earlier row in the columns that its file lacks."""
        row = self.rows.get(part_id)
        if not row:
            return entry
        kept = {name: getattr(row, name) for name in KEPT_COLUMNS if name not in roles}
        return entry._replace(**kept)


def _stored_rows(part_list: PartList) -> Iterable[Any]:
    """The list's rows as named tuples, each with its part's keys and market."""
    if not part_list.pk:
        return []
    of_part = {name: F(f"part__{name}") for name in ("number_key", "brand_key", "market")}
    rows = part_list.rows.annotate(**of_part).order_by("id")
    return rows.values_list(*KEPT_COLUMNS, "condition", "part_id", *of_part, named=True)
