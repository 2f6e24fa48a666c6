"""What one row of a price list says of a part."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.columns import Columns
from avito_parser.articles.headings import FOREIGN_MONEY
from avito_parser.articles.listing_ids import parse_listing_id
from avito_parser.articles.markets import car_makers_format, condition_in, name_says_used, says_analog
from avito_parser.articles.numbers import check_number, likeness
from avito_parser.articles.other_numbers import CROSS, SAME, Other, pieces_of, read_other
from avito_parser.articles.stock import check_stock_mark, has_bare_counts, read_stock, sum_stock
from avito_parser.common.brands import BrandList
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.tables.values import decimal_mark_of, kopecks, parse_money

_LONGEST_TEXT = 300
_MOST_MONEY = 10**10
# A cell with nothing else says nothing.
_DASHES = "-–— "
# What stands between two listings in a cell. A bare comma or space counts only after an id: "1234567890,1234567891".
_BETWEEN_LISTINGS = re.compile(r"\s*[;|]\s*|,\s+|(?<=\d{8})(?:,|\s+)")


class Entry(NamedTuple):
    """What a file's row says of a part."""

    number: str
    normalized: str
    brand: str = ""
    name: str = ""
    cost: Decimal | None = None
    own_price: Decimal | None = None
    stock: int | None = None
    condition: str = ""
    # The dealer's own listings of the part.
    ad_ids: Sequence[int] = ()
    is_called_analog: bool = False
    others: Sequence[Other] = ()
    is_repeat: bool = False
    # The list decides it: see `EarlierRows`.
    market: Market = Market.NEW


class EntryReader:
    """Reads the entries of one sheet's rows. A value that cannot be used is left out, with a warning in the report."""

    def __init__(self, columns: Columns, brands: BrandList, report: ImportReport) -> None:
        self._columns = columns
        self._taken = columns.taken
        self._brands = brands
        self._report = report
        self._decimal_marks = {role: decimal_mark_of(columns.sample(role)) for role in ("cost", "own_price")}
        # By place, the decimal mark of each column of stock in which "1,500" may mean thousands.
        self._stock_marks: dict[int, str] = {}
        for index in columns.stock_places:
            sample = columns.sample_at(index)
            if has_bare_counts(sample):
                self._stock_marks[index] = decimal_mark_of(sample)

    def numbers_in(self, row: Row) -> list[str]:
        """The row's number as typed, followed by any others that its cell lists."""
        cell = row.cell(self._taken.get("number", 0))
        if self._columns.may_list_numbers:
            pieces = pieces_of(cell)
            if pieces and all(likeness(piece) for piece in pieces):
                return pieces
        return [cell]

    def read(self, row: Row, number: str, listed_with: Sequence[str]) -> Entry:
        """The row's entry, as yet without prices and stock. Raises BadValue if the number is no part number."""
        normalized = check_number(number)
        brand = self._cell(row, "brand")[:_LONGEST_TEXT]
        name = self._cell(row, "name")[:_LONGEST_TEXT]
        condition = self._condition(row, name)
        ad_ids = self._ad_ids(row)
        is_called_analog = says_analog(self._cell(row, "originality"))
        others = self._other_numbers(row, brand)
        for other in listed_with:
            others.append(_listed_with(number, other))
        return Entry(
            number,
            normalized,
            brand,
            name,
            condition=condition,
            ad_ids=ad_ids,
            is_called_analog=is_called_analog,
            others=others,
        )

    def with_prices_and_stock(self, entry: Entry, row: Row) -> Entry:
        cost = self._money(row, "cost")
        own_price = self._money(row, "own_price")
        return entry._replace(cost=cost, own_price=own_price, stock=self._stock(row))

    def _cell(self, row: Row, role: str) -> str:
        return row.cell(self._taken.get(role))

    def _condition(self, row: Row, name: str) -> str:
        cell = self._cell(row, "condition")
        condition = condition_in(cell) if cell else ""
        if condition:
            return condition
        if name_says_used(name):
            return "used"
        if cell.strip(_DASHES):
            self._report.note("warning", row, _("the condition is left out, because it is neither new nor used"), cell)
        return ""

    def _ad_ids(self, row: Row) -> list[int]:
        if "ad_ids" not in self._taken:
            return []
        cell = self._cell(row, "ad_ids").strip(_DASHES)
        ids = []
        for piece in _BETWEEN_LISTINGS.split(cell):
            if not piece:
                continue
            try:
                ids.append(parse_listing_id(piece))
            except BadValue as error:
                self._report.note("warning", row, _("the listing is left out, because %s") % error, piece)
        return ids

    def _other_numbers(self, row: Row, brand: str) -> list[Other]:
        """The row's successor and cross numbers. Where both brands are known, they decide which is which."""
        written = []
        if "successors" in self._taken:
            written += self._numbers_under(row, "successors", SAME)
        if "cross_numbers" in self._taken:
            cross_brand = self._cell(row, "cross_brand")[:_LONGEST_TEXT]
            written += self._numbers_under(row, "cross_numbers", CROSS, cross_brand)
        others = []
        for other in written:
            is_same_maker = self._brands.same(brand, other.brand)
            if is_same_maker is not None:
                other = other._replace(kind=SAME if is_same_maker else CROSS)
            others.append(other)
        return others

    def _numbers_under(self, row: Row, role: str, kind: str, brand: str = "") -> list[Other]:
        others = []
        for piece in pieces_of(self._cell(row, role)):
            try:
                others.append(read_other(piece, kind, brand))
            except BadValue as error:
                self._report.note("warning", row, _("another number is left out, because %s") % error, piece)
        return others

    def _money(self, row: Row, role: str) -> Decimal | None:
        if role not in self._taken:
            return None
        currency = row.cell(self._columns.currency)
        try:
            return read_money(row, self._taken[role], currency, self._decimal_marks[role])
        except BadValue as error:
            reason = _("the cost is left out, because %s") if role == "cost" else _("the price is left out, because %s")
            typed = f"{self._cell(row, role)} {currency}".strip()
            self._report.note("warning", row, reason % error, typed)
            return None

    def _stock(self, row: Row) -> int | None:
        for index, decimal_mark in self._stock_marks.items():
            if row.figure(index) is not None:
                continue
            try:
                check_stock_mark(row.cell(index), decimal_mark)
            except BadValue as error:
                self._report.note("warning", row, _("the stock is left out, because %s") % error, row.cell(index))
                return None
        if self._columns.warehouses:
            return sum_stock(row.cell(index) for index in self._columns.warehouses)
        return read_stock(self._cell(row, "stock"))


def _listed_with(number: str, other: str) -> Other:
    """A further number in the number's own cell. One in the same car maker's format is taken for the same part's."""
    makers = car_makers_format(number)
    if makers and car_makers_format(other) == makers:
        return Other(other, normalize_number(other), SAME)
    return Other(other, normalize_number(other), CROSS)


def read_money(row: Row, column: int, currency: str, decimal_mark: str) -> Decimal | None:
    """A cell's amount in roubles, or None for a blank. Accounting programs also write 0 for an unknown price."""
    text = row.cell(column)
    if not text.strip(_DASHES):
        return None
    if FOREIGN_MONEY.search(f"{text} {currency}"):
        raise BadValue(_("it is not an amount in roubles"))
    figure = row.figure(column)
    if figure is not None and 0 <= figure < _MOST_MONEY:
        return kopecks(figure) or None
    return parse_money(text, decimal_mark) or None
