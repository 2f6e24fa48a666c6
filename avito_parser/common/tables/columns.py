"""Finding which column is which, by the header or, without one, by the values."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from typing import TypeVar

from django.utils.translation import gettext as _

from avito_parser.common.tables.reading import read_rows
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row

Key = TypeVar("Key", str, int)
_HEAD_ROWS = 40
_KEY_COLUMNS = 100
_DATA = re.compile(r"\d\D?\d\D?\d")
_ADDRESS = re.compile(r"://|\w:\d\d|[a-z0-9]\.[a-z0-9-]{2,63}\.[a-z]{2}|\d(?:\.\d{1,3}){3}|\w\.(?:com|net|org|io|ru)\b")
_TOTALS = re.compile(r"(?:итого?|всего|общий итог|(?:grand |sub)total)\b.*|totals?(?::.*)?", re.IGNORECASE)
_ROW_COUNTER = re.compile(r"\bп п\b|\bпп\b|строки|\brow\b|\bline\b")


@dataclass(frozen=True)
class Layout:
    """The columns that an import looks for. The first one is the key, which must be there."""

    # For each column, the headings that it goes by: lower case, the surest first, with commas between.
    headings: Mapping[str, str]
    # How much a value looks like a key, 0 if it is none. Used when there is no header.
    likeness: Callable[[str], float] | None = None
    # Turns a row's cells into the words of `headings`, for headings too varied to list.
    rename: Callable[[list[str]], list[str]] | None = None
    # Values that may hold a separator without being quoted.
    unsplit: re.Pattern[str] | None = None

    @property
    def key(self) -> str:
        return next(iter(self.headings))

    def holds_a_key(self, row: Row) -> bool:
        cells = row.filled[:_KEY_COLUMNS]
        if self.likeness is None:
            return any(map(_ADDRESS.search, cells))
        return any(" " not in cell and self.likeness(cell) == 1 for cell in cells)

    def count_named(self, row: Row, after_data: bool) -> int:
        columns = _named_columns(row, self)
        if after_data and len(columns) == 1 and not _is_heading(row.cells[columns[self.key]], self):
            return 0
        return len(columns)


Record = tuple[Row, dict[str, str]]


def read_records(data: bytes, layout: Layout, report: ImportReport) -> Iterator[Record]:
    """Each data row with its values by column name, on every sheet."""
    for _sheet, rows in groupby(read_rows(data, layout.unsplit), key=lambda row: row.sheet):
        head = list(islice(rows, _HEAD_ROWS))
        if head[0].hidden:
            report.note("skipped", head[0], _("the whole sheet, which is hidden"))
        elif (place := find_header(head, layout.holds_a_key, layout.count_named)) is not None:
            yield from _under_header(head[place], chain(head, rows), layout, report)  # noqa: B031
        else:
            yield from _without_header(head, chain(head, rows), layout, report)  # noqa: B031


def find_header(
    head: Sequence[Row], is_data: Callable[[Row], bool], count_named: Callable[[Row, bool], int]
) -> int | None:
    """The header's place among a sheet's first rows.

    `count_named` gives how many columns a row names, and is told whether data stood above it. A title may name a
    column too, so the row that names the most wins, and then the last before the data.
    """
    best, most, after_data = None, 0, False
    for place, row in enumerate(head):
        if is_data(row):
            after_data = True
            continue
        named = count_named(row, after_data)
        if named > most or (0 < named == most and not after_data):
            best, most = place, named
    return best


def _is_heading(cell: str, layout: Layout) -> bool:
    return _words(cell) in layout.headings[layout.key].split(", ")


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))


def _named_columns(row: Row, layout: Layout) -> dict[str, int]:
    cells = row.cells[:_KEY_COLUMNS]
    words = dict(enumerate(layout.rename(cells) if layout.rename else map(_words, cells)))
    free = {index: text for index, text in words.items() if text and not _ROW_COUNTER.search(text)}
    columns: dict[str, int] = {}
    for exact in (True, False):
        for name, headings in layout.headings.items():
            if name not in columns and (index := _best_column(free, headings, exact)) is not None:
                columns[name] = index
                del free[index]
    holds_data = any(map(_DATA.search, row.cells)) and len(columns) < 2
    return columns if layout.key in columns and not holds_data and not _DATA.search(words[columns[layout.key]]) else {}


def _best_column(free: dict[int, str], headings: str, exact: bool) -> int | None:
    for heading in headings.split(", "):
        for index, text in free.items():
            if text == heading or (not exact and f" {heading} " in f" {text} "):
                return index
    return None


def _under_header(header: Row, rows: Iterator[Row], layout: Layout, report: ImportReport) -> Iterator[Record]:
    columns = _named_columns(header, layout)
    for row in rows:
        if row.cells == header.cells:
            continue
        if row.line < header.line:
            report.note("skipped", row, _("it stands above the header"))
        elif is_totals(row, columns[layout.key]):
            report.note("skipped", row, _("it is a row of totals"))
        else:
            whole = _rejoined(row, len(header.cells), layout.unsplit)
            if row.source and len(columns) > 1 and any(row.cells[len(header.cells) :]):
                report.note(
                    "warning", row, _("it has more cells than the header: quote a value that holds the separator")
                )
            yield whole, {name: whole.cell(index) for name, index in columns.items()}


def _rejoined(row: Row, width: int, unsplit: re.Pattern[str] | None) -> Row:
    """Cells beyond the header's width go back into the value that may hold the separator."""
    cells, surplus = row.cells, len(row.cells) - width
    if not unsplit or not row.source or surplus <= 0:
        return row
    at = next((index for index, cell in enumerate(cells) if unsplit.search(cell)), None)
    if at is None or (separator := row.source.partition(cells[at])[2][:1]) not in (";", ","):
        return row
    joined = separator.join(cells[at : at + surplus + 1]).rstrip(separator)
    return replace(row, cells=[*cells[:at], joined, *cells[at + surplus + 1 :]])


def _without_header(head: list[Row], rows: Iterator[Row], layout: Layout, report: ImportReport) -> Iterator[Record]:
    likeness = layout.likeness
    if likeness is None:
        yield from ((row, {}) for row in rows)
        return
    keyed = [row for row in head if any(map(likeness, row.filled[:_KEY_COLUMNS]))]
    if head[0].sheet and len(keyed) <= len(head) / 2:
        report.note("skipped", head[0], _("the whole sheet, which has no header and does not read as a list"))
        return
    # On several lines, what stands beside a key is its cost or its cross-number. On one line, it is the next key.
    is_one_line = len(keyed) == 1 and all(likeness(cell) == 1 for cell in keyed[0].filled[:_KEY_COLUMNS])
    is_one_column = all(len(row.filled) == 1 for row in head)
    column = _likeliest_column(head, likeness)
    warned = False
    for row in rows:
        if is_totals(row, column):
            report.note("skipped", row, _("it is a row of totals"))
        elif (is_one_line and row is keyed[0]) or (is_one_column and len(row.filled) == 1):
            yield from ((row, {layout.key: value}) for value in row.filled)
        else:
            if not warned and len(row.filled) > 1:
                report.note("warning", row, _("there is no header, so only column %d is read") % (column + 1))
                warned = True
            yield row, {layout.key: row.cell(column)}


def _likeliest_column(head: list[Row], likeness: Callable[[str], float]) -> int:
    """The first that is about as likely as any: cross-numbers follow the number, and may look better than it."""
    width = min(max(len(row.cells) for row in head), _KEY_COLUMNS)
    scores = [sum(likeness(row.cell(index)) for row in head) for index in range(width)]
    return next(index for index, score in enumerate(scores) if score >= max(scores) / 2)


def is_totals(row: Row, key_column: int) -> bool:
    label = row.filled[0]
    may_be_the_brand = label.casefold() == "total" and row.cell(key_column) not in ("", label)
    return bool(_TOTALS.fullmatch(label)) and not may_be_the_brand


def distinct_records(
    data: bytes, layout: Layout, report: ImportReport, read_key: Callable[[str], Key]
) -> Iterator[tuple[Key, Record]]:
    """A row whose key raises BadValue is refused, and one that repeats a key is skipped."""
    first_lines: dict[Key, int] = {}
    for row, values in read_records(data, layout, report):
        typed = values[layout.key]
        try:
            key = read_key(typed)
        except BadValue as error:
            report.note("refused", row, str(error), typed or row.text)
            continue
        if first_line := first_lines.get(key):
            report.note("skipped", row, _("it repeats line %d") % first_line, typed)
        else:
            first_lines[key] = row.line
            yield key, (row, values)
