"""A dealer's file: its rows as the importer reads them, and the same file with other prices."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.entries import Entry, read_money
from avito_parser.articles.importing import Line, PriceList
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
from avito_parser.pricing.files.cells import Change, Place, Span, price_is_formula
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
    """A dealer's file, read so that its prices can be replaced.

    Raises OperatorError for a file that cannot be written back safely, or that has no own-price column.
    """

    def __init__(self, data: bytes, prices: PriceList) -> None:
        self._document = _open(data)
        self._importer = prices
        self._cells: dict[Place, _Cell] = {}
        self._decimal_marks: dict[Table, str] = {}
        # A hash of each row, against which the output is checked.
        self._fingerprints: list[int] = []
        self._rows: list[PriceRow] = []
        for line in prices.lines(self._read_with_fingerprints(data)):
            if row := self._price_row(line):
                self._rows.append(row)
        if not any("own_price" in table.columns.taken for table in prices.tables):
            raise OperatorError(_("The file has no column of your own prices, and a cost is never overwritten."))
        # The importer remembers every number that it has met, which is of no more use.
        del self._importer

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

    def _read_with_fingerprints(self, data: bytes) -> Iterator[Row]:
        for row in read_rows(data, SIZE_AT_LINE_END):
            self._fingerprints.append(_fingerprint(row, row.cells))
            yield row

    def _price_row(self, line: Line) -> PriceRow | None:
        """The line as a data row, even if its number was refused. None for a heading, a title or a total."""
        row = line.row
        refusal = ""
        if not line.entry:
            refusal = self._refusal_of(row)
            if not refusal:
                return None

        table = self._importer.tables[-1]
        entry = _entry_as_written(line, table)
        place = Place(row.sheet, row.line)
        price = None
        obstacle = refusal
        if not refusal:
            price, obstacle = self._read_price(place, row, table)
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
        notes = self._importer.report.notes
        tables = self._importer.tables
        if not (notes and tables and "number" in tables[-1].columns.taken):
            return ""
        note = notes[-1]
        if note.kind == "refused" and note.sheet == row.sheet and note.line == row.line:
            return note.reason
        return ""

    def _read_price(self, place: Place, row: Row, table: Table) -> tuple[Decimal | None, str]:
        """The price and the obstacle. A cell with no obstacle is kept for `with_prices`."""
        column = table.columns.taken.get("own_price")
        if column is None:
            return None, _("its sheet has no column of your own prices")
        mark = self._decimal_mark_in(table)
        price = None
        try:
            if row.cell(column).startswith("="):
                raise price_is_formula()
            if _is_wider_than_header(row, table):
                raise BadValue(_("it has more cells than the header: quote a value that holds the separator"))
            currency = row.cell(table.columns.currency)
            price = read_money(row, column, currency, mark)
            if price is None:
                raise BadValue(_("it has no price to replace"))
            span = self._document.find(row, column, table.headings[column])
        except BadValue as error:
            return price, str(error)
        self._cells[place] = _Cell(span, column, row.cell(column), row.values[column], price, mark)
        return price, ""

    def _decimal_mark_in(self, table: Table) -> str:
        if table not in self._decimal_marks:
            sample = table.columns.sample("own_price")
            self._decimal_marks[table] = decimal_mark_of(sample)
        return self._decimal_marks[table]

    def _check(self, output: bytes, changes: Mapping[Place, Change]) -> None:
        """Read the output again: each changed cell must have its new price, and every other be as it was."""
        rows = read_rows(output, SIZE_AT_LINE_END)
        for row, fingerprint in zip_longest(rows, self._fingerprints):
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
    """The file as one of the three kinds that can be written back."""
    check_size(len(data))
    if data.startswith(ZIP) and packed_lists(data) is None:
        return Workbook(data)
    if data.startswith(BINARY):
        raise unwritable_kind()
    encoding = detect_encoding(data)
    start = next(decode_in_pieces(data, encoding), "")
    if XML_SPREADSHEET.match(start):
        raise unwritable_kind()
    if AUTOLOAD.match(start):
        return Feed(data, encoding)
    return Delimited(data, encoding)


def _entry_as_written(line: Line, table: Table) -> Entry:
    """The line's entry, with the brand and the name of its own cells.

    A repeat's entry has the first row's brand, which for a row without one is only a guess.
    """
    columns = table.columns.taken
    entry = line.entry
    if not entry:
        number = line.row.cell(columns.get("number"))
        entry = Entry(number, "")
    brand = line.row.cell(columns.get("brand"))
    name = line.row.cell(columns.get("name"))
    return entry._replace(brand=brand, name=name)


def _is_wider_than_header(row: Row, table: Table) -> bool:
    """Whether a line of text has a value past the last heading, so that its cells may have slipped."""
    if not (row.source and table.header):
        return False
    width = len(table.header[-1].cells)
    return any(row.cells[width:])


def _market_of(entry: Entry) -> Market | None:
    if entry.condition == "used":
        return Market.USED
    if entry.is_called_analog:
        return Market.ANALOG
    return None


def _fingerprint(row: Row, cells: Sequence[str]) -> int:
    return hash((row.sheet, row.line, *cells))


def _reads_as(row: Row, cell: _Cell, price: Decimal) -> bool:
    try:
        return read_money(row, cell.column, "", cell.decimal_mark) == price
    except BadValue:
        return False


def _unsafe(line: int) -> OperatorError:
    return OperatorError(_("Nothing was written, because line %d would not come out as intended.") % line)
