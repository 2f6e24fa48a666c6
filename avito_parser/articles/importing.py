"""Parts out of an uploaded price list."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, groupby, islice
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.autoload import is_help_sheet
from avito_parser.articles.columns import Columns
from avito_parser.articles.headings import FOREIGN_MONEY
from avito_parser.articles.listing_ids import parse_listing_id
from avito_parser.articles.markets import car_makers_format, condition_in, name_says_used, says_analog
from avito_parser.articles.numbers import SIZE_AT_LINE_END, check_number, likeness
from avito_parser.articles.other_numbers import CROSS, SAME, Other, pieces_of, read_other
from avito_parser.articles.stock import read_stock, sum_stock
from avito_parser.articles.tables import HEAD_ROWS, Chooser, Table
from avito_parser.common.brands import BrandList
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import normalize_number, number_key
from avito_parser.common.tables.columns import is_totals
from avito_parser.common.tables.reading import read_rows
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.tables.values import decimal_mark_of, kopecks, parse_money

# A file's bytes, or rows that are not blank.
Source = bytes | Iterable[Row]
_LONGEST_TEXT = 300
_MOST_MONEY = 10**10
_BETWEEN_ADS = re.compile(r"\s*[;|]\s*|,\s+|(?<=\d{8})(?:,|\s+)")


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
    ad_ids: Sequence[int] = ()
    is_called_analog: bool = False
    others: Sequence[Other] = ()
    is_repeat: bool = False
    # The list decides it: see `EarlierRows`.
    market: Market = Market.NEW


class _First(NamedTuple):
    """The row on which a part first stood."""

    line: int
    number: str
    brand: str


class Line(NamedTuple):
    row: Row
    # For a repeat, it has no prices, and has the brand of the row that it repeats.
    entry: Entry | None = None
    is_new: bool = False
    # The roles for which its sheet has a column.
    roles: frozenset[str] = frozenset()
    is_header: bool = False


class PriceList:
    """A file being read. What is left out, and why, goes into the report."""

    def __init__(self, report: ImportReport, brands: BrandList, choose: Chooser | None = None) -> None:
        self.report = report
        self.brands = brands
        self.tables: list[Table] = []
        self._choose = choose or (lambda _table: {})
        # Of the rows that do not say.
        self.usual_condition = ""
        # By the number and whether it is used or called an analog, then by brand.
        self._seen: dict[tuple[str, bool, bool], dict[str, _First]] = {}
        self._decimal_marks: dict[str, str] = {}

    def entries(self, data: Source) -> Iterator[Entry]:
        """The usable rows, each part once."""
        return (line.entry for line in self.lines(data) if line.entry and line.is_new)

    def lines(self, data: Source) -> Iterator[Line]:
        """Every row that is not blank, in order. One that holds several numbers becomes a row for each."""
        all_rows = read_rows(data, SIZE_AT_LINE_END) if isinstance(data, bytes) else data
        for _sheet, group in groupby(all_rows, key=lambda row: row.sheet):
            head = list(islice(group, HEAD_ROWS))
            rows = chain(head, group)  # noqa: B031
            if table := self._understand(head):
                yield from (line for row in rows for line in self._read(row, table))
            else:
                yield from map(Line, rows)

    def _understand(self, head: list[Row]) -> Table | None:
        note = self.report.note
        if head[0].hidden:
            note("skipped", head[0], _("the whole sheet, which is hidden"))
            return None
        if is_help_sheet(head[0].sheet):
            note("skipped", head[0], _("the whole sheet, which is an instruction or a list of allowed values"))
            return None
        table = Table(head, self._choose)
        self.tables.append(table)
        columns, top = table.columns, (table.header or head)[0]
        if top.sheet and not table.reads_as_a_list and table.choice.get("number") is None:
            columns.taken.clear()
            note("skipped", top, _("the whole sheet, which has no header and does not read as a list"))
            return None
        if "number" not in columns.taken and (table.header or table.choice or not table.is_one_column):
            note("skipped" if top.sheet else "refused", top, _("the whole sheet, since no column holds part numbers"))
            return None
        if not (table.header or table.choice or table.is_one_column or table.is_one_line):
            columns.doubts.insert(0, _("there is no header, so the columns are told by their values"))
        if columns.doubts and not table.is_one_line:
            note("warning", top, "; ".join(columns.doubts))
        self._decimal_marks = {role: decimal_mark_of(columns.sample(role)) for role in ("cost", "own_price")}
        return table

    def _read(self, row: Row, table: Table) -> list[Line]:
        column, header = table.columns.taken.get("number", 0), table.header
        if any(row.cells == each.cells for each in header):
            return [Line(row, is_header=row.line == header[0].line)]
        if header and row.line < header[0].line:
            return self._skip(row, _("it stands above the header"))
        if row.line in table.hints:
            return self._skip(row, _("it is a hint of the Autoload template"))
        if is_totals(row, column):
            return self._skip(row, _("it is a row of totals"))
        filled = row.filled
        if (table.is_one_column and len(filled) == 1) or (table.is_one_line and all(map(likeness, filled))):
            return [self._part(replace(row, values=[each]) if filled[1:] else row, each, None) for each in filled]
        is_words = len(filled) == 1 and not filled[0].isdecimal() and not re.search(r"\d", row.cell(column))
        if is_words and len(table.headings) > 2:
            return self._skip(row, _("it is a title, with no part number"), row.text)
        if row.source and header and len(table.columns.taken) > 1 and any(row.cells[len(header[-1].cells) :]):
            reason = _("it has more cells than the header: quote a value that holds the separator")
            self.report.note("warning", row, reason)
        number, *beside = _numbers_in(row.cell(column)) if table.columns.may_list_numbers else [row.cell(column)]
        return [self._part(row, number, table.columns, beside)]

    def _skip(self, row: Row, reason: str, value: str = "") -> list[Line]:
        self.report.note("skipped", row, reason, value)
        return [Line(row)]

    def _part(self, row: Row, number: str, layout: Columns | None, beside: Sequence[str] = ()) -> Line:
        """With no layout, the row is a bare number."""
        columns = layout.taken if layout else {}
        roles = layout.roles if layout else frozenset()
        try:
            normalized = check_number(number)
        except BadValue as error:
            self.report.note("refused", row, str(error), number or row.text)
            return Line(row)
        brand, name = (row.cell(columns.get(role))[:_LONGEST_TEXT] for role in ("brand", "name"))
        entry = Entry(
            number,
            normalized,
            brand,
            name,
            condition=self._condition(row, columns, name),
            ad_ids=self._ad_ids(row, columns),
            is_called_analog=says_analog(row.cell(columns.get("originality"))),
            others=self._others(row, columns, brand) + [_beside(number, each) for each in beside],
        )
        is_used = (entry.condition or self.usual_condition) == "used"
        key = self.brands.key(brand)
        brands = self._seen.setdefault((number_key(number), is_used, entry.is_called_analog and not is_used), {})
        # With no brand, a row can only be taken for the part that was met before.
        if first := brands.get(key) or (not key and next(iter(brands.values()), None)):
            return Line(row, self._repeat(row, entry, first), roles=roles)
        brands[key] = _First(row.line, number, brand)
        self.report.added += 1
        if layout:
            currency = row.cell(layout.currency)
            cost = self._money(row, "cost", columns, currency)
            own_price = self._money(row, "own_price", columns, currency)
            entry = entry._replace(cost=cost, own_price=own_price, stock=_stock(row, layout))
        return Line(row, entry, is_new=True, roles=roles)

    def _repeat(self, row: Row, entry: Entry, first: _First) -> Entry:
        """A repeat adds its listings and other numbers to the part, and its own spelling if that differs."""
        others = list(entry.others)
        if (first_spelling := normalize_number(first.number)) != entry.normalized:
            others += [Other(first.number, first_spelling, SAME), Other(entry.number, entry.normalized, SAME)]
        self.report.note("skipped", row, _("it repeats line %d") % first.line, entry.number)
        return entry._replace(brand=first.brand, name="", others=others, is_repeat=True)

    def _condition(self, row: Row, columns: dict[str, int], name: str) -> str:
        cell = row.cell(columns.get("condition"))
        if cell and (condition := condition_in(cell)):
            return condition
        if name_says_used(name):
            return "used"
        if cell.strip("-–— "):
            self.report.note("warning", row, _("the condition is left out, because it is neither new nor used"), cell)
        return ""

    def _ad_ids(self, row: Row, columns: dict[str, int]) -> list[int]:
        if "ad_ids" not in columns:
            return []
        ids = []
        for piece in filter(None, _BETWEEN_ADS.split(row.cell(columns.get("ad_ids")).strip("-–— "))):
            try:
                ids.append(parse_listing_id(piece))
            except BadValue as error:
                self.report.note("warning", row, _("the listing is left out, because %s") % error, piece)
        return ids

    def _others(self, row: Row, columns: dict[str, int], brand: str) -> list[Other]:
        cross_brand = row.cell(columns.get("cross_brand"))[:_LONGEST_TEXT]
        others = []
        for role, kind, maker in (("successors", SAME, ""), ("cross_numbers", CROSS, cross_brand)):
            for piece in pieces_of(row.cell(columns[role])) if role in columns else ():
                try:
                    other = read_other(piece, kind, maker)
                except BadValue as error:
                    self.report.note("warning", row, _("another number is left out, because %s") % error, piece)
                    continue
                is_same_maker = self.brands.same(brand, other.brand)
                if is_same_maker is not None:
                    other = other._replace(kind=SAME if is_same_maker else CROSS)
                others.append(other)
        return others

    def _money(self, row: Row, role: str, columns: dict[str, int], currency: str) -> Decimal | None:
        if role not in columns:
            return None
        try:
            return read_money(row, columns[role], currency, self._decimal_marks[role])
        except BadValue as error:
            reason = _("the cost is left out, because %s") if role == "cost" else _("the price is left out, because %s")
            self.report.note("warning", row, reason % error, f"{row.cell(columns[role])} {currency}".strip())
            return None


def read_money(row: Row, column: int, currency: str, decimal_mark: str) -> Decimal | None:
    """A cell's amount in roubles. 0 is what accounting programs write for a price that they do not know."""
    if not (text := row.cell(column)).strip("-–— "):
        return None
    if FOREIGN_MONEY.search(f"{text} {currency}"):
        raise BadValue(_("it is not an amount in roubles"))
    figure = row.figure(column)
    is_plain = figure is not None and 0 <= figure < _MOST_MONEY
    return (kopecks(figure or 0) if is_plain else parse_money(text, decimal_mark)) or None


def _stock(row: Row, columns: Columns) -> int | None:
    if columns.warehouses:
        return sum_stock(map(row.cell, columns.warehouses))
    return read_stock(row.cell(columns.taken.get("stock")))


def _numbers_in(cell: str) -> list[str]:
    """The cell's several numbers, or else the cell as it is."""
    pieces = pieces_of(cell)
    return pieces if pieces and all(map(likeness, pieces)) else [cell]


def _beside(number: str, other: str) -> Other:
    """Of the numbers in one cell, those in the first one's format are taken for the same car maker's."""
    is_same = car_makers_format(number) == car_makers_format(other) != ""
    return Other(other, normalize_number(other), SAME if is_same else CROSS)
