"""Finding which column is which, by the header or, without one, by the values."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby, islice

from django.utils.translation import gettext as _

from avito_parser.common.tables.reading import read_rows
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row

_HEAD_ROWS = 40
_DATA = re.compile(r"\d\D?\d\D?\d")
_ROW_COUNTER = re.compile(r"\bп п\b|\bпп\b|строки|\brow\b|\bline\b")


@dataclass(frozen=True)
class Layout:
    """The columns that an import looks for. The first one is the key, which must be there."""

    # For each column, the headings that it goes by: lower case, the surest first, with commas between.
    headings: Mapping[str, str]
    # How much a value looks like a key, 0 if it is none. Used when there is no header.
    likeness: Callable[[str], float] | None = None

    @property
    def key(self) -> str:
        return next(iter(self.headings))


Record = tuple[Row, dict[str, str]]


def read_records(data: bytes, layout: Layout, report: ImportReport) -> Iterator[Record]:
    """Each data row with its values by column name, on every sheet."""
    for _sheet, rows in groupby(read_rows(data), key=lambda row: row.sheet):
        head = list(islice(rows, _HEAD_ROWS))
        if header := _find_header(head, layout):
            yield from _under_header(header, chain(head, rows), layout, report)  # noqa: B031
        else:
            yield from _without_header(head, chain(head, rows), layout, report)  # noqa: B031


def _find_header(head: list[Row], layout: Layout) -> Row | None:
    # A title may name the key too, so the row that names the most columns wins, and then the lower one.
    named = [(len(columns), row.line, row) for row in head if (columns := _named_columns(row, layout))]
    return max(named)[2] if named else None


def _named_columns(row: Row, layout: Layout) -> dict[str, int]:
    words = {index: " ".join(re.findall(r"[^\W_]+", cell.casefold())) for index, cell in enumerate(row.cells)}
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
        else:
            yield row, {name: _cell(row, index) for name, index in columns.items()}


def _without_header(head: list[Row], rows: Iterator[Row], layout: Layout, report: ImportReport) -> Iterator[Record]:
    likeness = layout.likeness
    if likeness is None:
        yield from ((row, {}) for row in rows)
        return
    width = max(len(row.cells) for row in head)
    column = max(range(width), key=lambda index: sum(likeness(_cell(row, index)) for row in head))
    is_list = all(likeness(cell) == 1 for row in head for cell in row.filled)
    if not is_list and any(len(row.filled) > 1 for row in head):
        report.note("warning", head[0], _("there is no header, so only column %d is read") % (column + 1))
    for row in rows:
        values = row.filled if is_list or len(row.filled) == 1 else [_cell(row, column)]
        yield from ((row, {layout.key: value}) for value in values)


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""
