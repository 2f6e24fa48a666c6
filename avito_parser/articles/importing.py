"""Reading an uploaded price list: which of its sheets and rows are parts, and which are left out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.autoload import is_help_sheet
from avito_parser.articles.entries import Entry, EntryReader
from avito_parser.articles.numbers import SIZE_AT_LINE_END, check_number, likeness
from avito_parser.articles.other_numbers import SAME, Other
from avito_parser.articles.tables import HEAD_ROWS, Chooser, Table
from avito_parser.common.brands import BrandList
from avito_parser.common.part_numbers import normalize_number, number_key
from avito_parser.common.tables.columns import is_totals
from avito_parser.common.tables.reading import read_rows
from avito_parser.common.tables.report import BadValue, ImportReport, Kind
from avito_parser.common.tables.rows import Row, by_sheet

# A file's bytes, or rows that are not blank.
Source = bytes | Iterable[Row]


class Line(NamedTuple):
    """A file's row, and what was made of it."""

    row: Row
    # None if the row is no part. For a repeat, it has no prices, and has the brand of the row that it repeats.
    entry: Entry | None = None
    # Whether the part stands here for the first time in the file.
    is_new: bool = False
    # The roles for which its sheet has a column.
    roles: frozenset[str] = frozenset()
    is_header: bool = False


class _FirstRow(NamedTuple):
    """The row on which a part first stood."""

    line: int
    number: str
    brand: str


class PriceList:
    """A file being read. What is left out, and why, goes into the report."""

    def __init__(self, report: ImportReport, brands: BrandList, choose: Chooser | None = None) -> None:
        self.report = report
        self.brands = brands
        self.tables: list[Table] = []
        # The condition of the rows that do not state one.
        self.usual_condition = ""
        self._choose = choose or (lambda _table: {})
        # By the number and the market that the row states, then by the brand.
        self._first_rows: dict[tuple[str, str], dict[str, _FirstRow]] = {}

    def entries(self, data: Source) -> Iterator[Entry]:
        """The usable rows, each part once."""
        for line in self.lines(data):
            if line.entry and line.is_new:
                yield line.entry

    def lines(self, data: Source) -> Iterator[Line]:
        """Every row that is not blank, in order. One that holds several bare numbers becomes a row for each."""
        if isinstance(data, bytes):
            data = read_rows(data, SIZE_AT_LINE_END)
        for head, rows in by_sheet(data, HEAD_ROWS):
            table = self._table_of(head)
            if not table:
                yield from (Line(row) for row in rows)
                continue
            reader = EntryReader(table.columns, self.brands, self.report)
            for row in rows:
                yield from self._lines_of(row, table, reader)

    def _table_of(self, head: list[Row]) -> Table | None:
        """The layout of the sheet that begins with these rows, or None if the sheet is left out."""
        if head[0].hidden:
            self.report.note("skipped", head[0], _("the whole sheet, which is hidden"))
            return None
        if is_help_sheet(head[0].sheet):
            reason = _("the whole sheet, which is an instruction or a list of allowed values")
            self.report.note("skipped", head[0], reason)
            return None
        table = Table(head, self._choose)
        self.tables.append(table)
        top = (table.header or head)[0]
        # A sheet has a name only if it is one of several.
        if top.sheet and not table.reads_as_a_list and table.choice.get("number") is None:
            table.columns.taken.clear()
            self.report.note("skipped", top, _("the whole sheet, which has no header and does not read as a list"))
            return None
        is_bare_column = table.is_one_column and not table.choice
        if "number" not in table.columns.taken and not is_bare_column:
            kind: Kind = "skipped" if top.sheet else "refused"
            self.report.note(kind, top, _("the whole sheet, since no column holds part numbers"))
            return None
        self._warn_of_doubts(table, top)
        return table

    def _warn_of_doubts(self, table: Table, top: Row) -> None:
        if table.is_one_line:
            return
        doubts = table.columns.doubts
        if not (table.header or table.choice or table.is_one_column):
            doubts.insert(0, _("there is no header, so the columns are told by their values"))
        if doubts:
            self.report.note("warning", top, "; ".join(doubts))

    def _lines_of(self, row: Row, table: Table, reader: EntryReader) -> list[Line]:
        for header_row in table.header:
            if row.cells == header_row.cells:
                return [Line(row, is_header=row.line == table.header[0].line)]
        number_place = table.columns.taken.get("number", 0)
        if table.header and row.line < table.header[0].line:
            return self._skip(row, _("it stands above the header"))
        if row.line in table.hints:
            return self._skip(row, _("it is a hint of the Autoload template"))
        if is_totals(row, number_place):
            return self._skip(row, _("it is a row of totals"))
        if _holds_bare_numbers(row, table):
            return self._bare_numbers(row)
        if len(table.headings) > 2 and _is_title(row, number_place):
            return self._skip(row, _("it is a title, with no part number"), row.text)
        if _overflows(row, table):
            reason = _("it has more cells than the header: quote a value that holds the separator")
            self.report.note("warning", row, reason)
        return [self._part(row, reader, table.columns.roles)]

    def _skip(self, row: Row, reason: str, value: str = "") -> list[Line]:
        self.report.note("skipped", row, reason, value)
        return [Line(row)]

    def _refuse(self, row: Row, number: str, error: BadValue) -> Line:
        self.report.note("refused", row, str(error), number or row.text)
        return Line(row)

    def _part(self, row: Row, reader: EntryReader, roles: frozenset[str]) -> Line:
        number, *listed_with = reader.numbers_in(row)
        try:
            entry = reader.read(row, number, listed_with)
        except BadValue as error:
            return self._refuse(row, number, error)
        if first := self._register(row, entry):
            return Line(row, self._repeat(row, entry, first), roles=roles)
        return Line(row, reader.with_prices_and_stock(entry, row), is_new=True, roles=roles)

    def _bare_numbers(self, row: Row) -> list[Line]:
        numbers = row.filled
        if len(numbers) == 1:
            return [self._bare_number(row, numbers[0])]
        return [self._bare_number(replace(row, values=[number]), number) for number in numbers]

    def _bare_number(self, row: Row, number: str) -> Line:
        try:
            entry = Entry(number, check_number(number), ad_ids=[], others=[])
        except BadValue as error:
            return self._refuse(row, number, error)
        if first := self._register(row, entry):
            return Line(row, self._repeat(row, entry, first))
        return Line(row, entry, is_new=True)

    def _register(self, row: Row, entry: Entry) -> _FirstRow | None:
        """Count the entry's part as added, or return the row on which it already stood."""
        key = (number_key(entry.number), self._stated_market(entry))
        by_brand = self._first_rows.setdefault(key, {})
        brand_key = self.brands.key(entry.brand)
        if brand_key in by_brand:
            return by_brand[brand_key]
        if by_brand and not brand_key:
            # With no brand, a row can only be taken for the part that was met first.
            return next(iter(by_brand.values()))
        by_brand[brand_key] = _FirstRow(row.line, entry.number, entry.brand)
        self.report.added += 1
        return None

    def _stated_market(self, entry: Entry) -> str:
        condition = entry.condition or self.usual_condition
        if condition == "used":
            return "used"
        return "analog" if entry.is_called_analog else "new"

    def _repeat(self, row: Row, entry: Entry, first: _FirstRow) -> Entry:
        """What a repeat adds to its part: its listings, its other numbers, and its own spelling if that differs."""
        others = list(entry.others)
        first_normalized = normalize_number(first.number)
        if first_normalized != entry.normalized:
            others.append(Other(first.number, first_normalized, SAME))
            others.append(Other(entry.number, entry.normalized, SAME))
        self.report.note("skipped", row, _("it repeats line %d") % first.line, entry.number)
        return entry._replace(brand=first.brand, name="", others=others, is_repeat=True)


def _holds_bare_numbers(row: Row, table: Table) -> bool:
    """Whether each of the row's cells is to be read as a number, with nothing said of it."""
    if table.is_one_column and len(row.filled) == 1:
        return True
    return table.is_one_line and all(likeness(cell) for cell in row.filled)


def _is_title(row: Row, number_place: int) -> bool:
    """Whether the row is one cell of words, such as the name of a group of parts."""
    filled = row.filled
    if len(filled) != 1 or filled[0].isdecimal():
        return False
    return not re.search(r"\d", row.cell(number_place))


def _overflows(row: Row, table: Table) -> bool:
    """Whether a text file's row has values beyond the header's last column, so that its columns may have shifted."""
    if not row.source or not table.header or len(table.columns.taken) < 2:
        return False
    width = len(table.header[-1].cells)
    return any(row.cells[width:])
