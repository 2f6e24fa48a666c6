"""A dealer's file: its rows as the importer reads them, and the same file with other prices."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.importing import Entry, Line, PriceList, read_money
from avito_parser.articles.numbers import SIZE_AT_LINE_END
from avito_parser.articles.tables import Table
from avito_parser.common.errors import OperatorError
from avito_parser.common.markets import Market
from avito_parser.common.tables.archives import ZIP, packed_lists
from avito_parser.common.tables.decoding import decode_in_pieces, detect_encoding
from avito_parser.common.tables.reading import AUTOLOAD, BINARY, XML_SPREADSHEET, check_size, read_rows
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.rows import Row
from avito_parser.common.tables.values import decimal_mark_of
from avito_parser.pricing.files.cells import Change, Place, Span, formula
from avito_parser.pricing.files.texts import Delimited, Feed
from avito_parser.pricing.files.workbooks import Workbook, unwritable_kind


@dataclass(frozen=True, slots=True)
class PriceRow:
    """A data row or an ad. In a feed, `line` is the ad's place plus one, as in an import's report."""

    place: Place
    sheet: str
    line: int
    number: str
    brand: str
    name: str
    condition: str
    # None where only the list can tell: give `entry` and `roles` to `EarlierRows.in_markets`.
    market: Market | None
    ad_ids: Sequence[int]
    price: Decimal | None
    # Why its price must be left alone, if it must.
    obstacle: str
    entry: Entry
    roles: frozenset[str]


class _Cell(NamedTuple):
    """A price that can be changed."""

    span: Span
    column: int
    text: str
    value: str | float
    price: Decimal
    decimal_mark: str


class PriceFile:
    """Raises OperatorError for a file that cannot be written back safely, or that has no own-price column."""

    def __init__(self, data: bytes, prices: PriceList) -> None:
        self._document = _open(data)
        self._prices = prices
        self._cells: dict[Place, _Cell] = {}
        self._decimal_marks: dict[Table, str] = {}
        # A hash of each row, against which the output is checked.
        self._fingerprints: list[int] = []
        self._rows = [row for line in prices.lines(self._remembered(data)) if (row := self._price_row(line))]
        if not any("own_price" in table.columns.taken for table in prices.tables):
            raise OperatorError(_("The file has no column of your own prices, and a cost is never overwritten."))
        # The importer remembers every number that it has met, which is of no more use.
        del self._prices

    def rows(self) -> Iterator[PriceRow]:
        """Every data row in order, repeats included."""
        return iter(self._rows)

    def with_prices(self, new_prices: Mapping[Place, int | Decimal]) -> bytes:
        """The new file, refused unless, read again, it differs in just those prices. No row may have an obstacle."""
        changes = {}
        for place, price in new_prices.items():
            if place not in self._cells or price <= 0:
                raise _unsafe(place.line)
            cell = self._cells[place]
            if price != cell.price:
                changes[place] = Change(cell.span, cell.value, cell.price, Decimal(price))
        output = io.BytesIO()
        self._document.write(output, list(changes.values()))
        data = output.getvalue()
        self._check(data, changes)
        return data

    def _remembered(self, data: bytes) -> Iterator[Row]:
        for row in read_rows(data, SIZE_AT_LINE_END):
            self._fingerprints.append(_fingerprint(row, row.cells))
            yield row

    def _price_row(self, line: Line) -> PriceRow | None:
        row = line.row
        refusal = "" if line.entry else self._refusal_of(row)
        if not (line.entry or refusal):
            return None
        table = self._prices.tables[-1]
        columns = table.columns.taken
        # A repeat's entry has the first row's brand, which for a row without one is only a guess.
        entry = line.entry or Entry(row.cell(columns.get("number")), "")
        entry = entry._replace(brand=row.cell(columns.get("brand")), name=row.cell(columns.get("name")))
        place = Place(row.sheet, row.line)
        price, obstacle = (None, refusal) if refusal else self._read_price(place, row, table)
        return PriceRow(
            place=place,
            sheet=row.sheet,
            line=row.line,
            number=entry.number,
            brand=entry.brand,
            name=entry.name,
            condition=entry.condition,
            market=_market_of(entry),
            ad_ids=entry.ad_ids,
            price=price,
            obstacle=obstacle,
            entry=entry,
            roles=line.roles,
        )

    def _refusal_of(self, row: Row) -> str:
        """Why the importer has just refused the row's number. Nothing for a heading, a title or a total."""
        notes, tables = self._prices.report.notes, self._prices.tables
        if not (notes and tables and "number" in tables[-1].columns.taken):
            return ""
        note = notes[-1]
        return note.reason if (note.kind, note.sheet, note.line) == ("refused", row.sheet, row.line) else ""

    def _read_price(self, place: Place, row: Row, table: Table) -> tuple[Decimal | None, str]:
        """The price and the obstacle. A cell with no obstacle is kept for `with_prices`."""
        column = table.columns.taken.get("own_price")
        if column is None:
            return None, _("its sheet has no column of your own prices")
        if table not in self._decimal_marks:
            self._decimal_marks[table] = decimal_mark_of(table.columns.sample("own_price"))
        mark = self._decimal_marks[table]
        price = None
        try:
            if row.cell(column).startswith("="):
                raise formula()
            if row.source and table.header and any(row.cells[len(table.header[-1].cells) :]):
                raise BadValue(_("it has more cells than the header: quote a value that holds the separator"))
            price = read_money(row, column, row.cell(table.columns.currency), mark)
            if price is None:
                raise BadValue(_("it has no price to replace"))
            span = self._document.find(row, column, table.headings[column])
        except BadValue as error:
            return price, str(error)
        self._cells[place] = _Cell(span, column, row.cell(column), row.values[column], price, mark)
        return price, ""

    def _check(self, output: bytes, changes: Mapping[Place, Change]) -> None:
        for row, fingerprint in zip_longest(read_rows(output, SIZE_AT_LINE_END), self._fingerprints):
            if row is None:
                raise _unsafe(len(self._fingerprints))
            place = Place(row.sheet, row.line)
            cells = list(row.cells)
            if place in changes:
                cell = self._cells[place]
                if not _reads_as(row, cell, changes[place].new):
                    raise _unsafe(row.line)
                cells[cell.column] = cell.text
            if _fingerprint(row, cells) != fingerprint:
                raise _unsafe(row.line)


def _open(data: bytes) -> Workbook | Feed | Delimited:
    check_size(len(data))
    if data.startswith(ZIP) and packed_lists(data) is None:
        return Workbook(data)
    if data.startswith(BINARY):
        raise unwritable_kind()
    encoding = detect_encoding(data)
    start = next(decode_in_pieces(data, encoding), "")
    if XML_SPREADSHEET.match(start):
        raise unwritable_kind()
    return Feed(data, encoding) if AUTOLOAD.match(start) else Delimited(data, encoding)


def _market_of(entry: Entry) -> Market | None:
    if entry.condition == "used":
        return Market.USED
    return Market.ANALOG if entry.is_called_analog else None


def _fingerprint(row: Row, cells: Sequence[str]) -> int:
    return hash((row.sheet, row.line, *cells))


def _reads_as(row: Row, cell: _Cell, price: Decimal) -> bool:
    try:
        return read_money(row, cell.column, "", cell.decimal_mark) == price
    except BadValue:
        return False


def _unsafe(line: int) -> OperatorError:
    return OperatorError(_("Nothing was written, because line %d would not come out as intended.") % line)
