"""Finding which column is which, by the header or, without one, by the values."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from django.utils.translation import gettext as _

from avito_parser.common.tables.reading import read_rows
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row, by_sheet

Key = TypeVar("Key", str, int)
_HEAD_ROWS = 40
_KEY_COLUMNS = 100
_THREE_DIGITS = re.compile(r"\d\D?\d\D?\d")
# A sign of a network address: "://", "host:8080", "gate.example.com", "10.0.0.1".
_ADDRESS = re.compile(r"://|\w:\d\d|[a-z0-9]\.[a-z0-9-]{2,63}\.[a-z]{2}|\d(?:\.\d{1,3}){3}|\w\.(?:com|net|org|io|ru)\b")
# The label of a row of totals: "Итого по складу", "Total: 12".
_TOTALS = re.compile(r"(?:итого?|всего|общий итог|(?:grand |sub)total)\b.*|totals?(?::.*)?", re.IGNORECASE)
# The words of a heading such as "№ п/п" or "Номер строки".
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

    def headings_in(self, row: Row) -> list[str]:
        """The row's cells, in the form in which they are compared with `headings`."""
        cells = row.cells[:_KEY_COLUMNS]
        if self.rename:
            return self.rename(cells)
        return [_words(cell) for cell in cells]

    def holds_a_key(self, row: Row) -> bool:
        """Whether the row is surely data. With no `likeness`, a key is a network address."""
        cells = row.filled[:_KEY_COLUMNS]
        if self.likeness is None:
            return any(_ADDRESS.search(cell) for cell in cells)
        return any(" " not in cell and self.likeness(cell) == 1 for cell in cells)

    def count_named(self, row: Row, after_data: bool) -> int:
        """How many columns the row names. Below data, a lone heading counts only if it is exact."""
        columns = _named_columns(row, self)
        if after_data and len(columns) == 1:
            heading = row.cells[columns[self.key]]
            if _words(heading) not in self.headings[self.key].split(", "):
                return 0
        return len(columns)


class Record(NamedTuple):
    """A data row, with its values by column name."""

    row: Row
    values: dict[str, str]


def read_records(data: bytes, layout: Layout, report: ImportReport) -> Iterator[Record]:
    """The data rows of every sheet."""
    all_rows = read_rows(data, layout.unsplit)
    for head, rows in by_sheet(all_rows, _HEAD_ROWS):
        if head[0].hidden:
            report.note("skipped", head[0], _("the whole sheet, which is hidden"))
            continue
        place = find_header(head, layout.holds_a_key, layout.count_named)
        if place is None:
            yield from _without_header(head, rows, layout, report)
        else:
            yield from _under_header(head[place], rows, layout, report)


def find_header(
    head: Sequence[Row], is_data: Callable[[Row], bool], count_named: Callable[[Row, bool], int]
) -> int | None:
    """The header's place among a sheet's first rows.

    `count_named` gives how many columns a row names, and is told whether data stood above it. A title may name a
    column too, so the row that names the most wins, and then the last before the data.
    """
    best = None
    most_named = 0
    after_data = False
    for place, row in enumerate(head):
        if is_data(row):
            after_data = True
            continue
        named = count_named(row, after_data)
        if not named:
            continue
        if named > most_named or (named == most_named and not after_data):
            best = place
            most_named = named
    return best


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))


def _named_columns(row: Row, layout: Layout) -> dict[str, int]:
    """The place of each column that the row names. Empty if the row cannot be the header."""
    headings = layout.headings_in(row)
    columns = _match_headings(headings, layout)
    if layout.key not in columns:
        return {}
    key_heading = headings[columns[layout.key]]
    if _THREE_DIGITS.search(key_heading):
        return {}
    if len(columns) == 1 and any(_THREE_DIGITS.search(cell) for cell in row.cells):
        return {}
    return columns


def _match_headings(headings: list[str], layout: Layout) -> dict[str, int]:
    """Give each name one place: by whole headings first, and then by words within a heading."""
    free = {}
    for index, heading in enumerate(headings):
        if heading and not _ROW_COUNTER.search(heading):
            free[index] = heading
    columns: dict[str, int] = {}
    for exact in (True, False):
        for name, known_headings in layout.headings.items():
            if name in columns:
                continue
            place = _best_column(free, known_headings, exact)
            if place is not None:
                columns[name] = place
                del free[place]
    return columns


def _best_column(free: dict[int, str], known_headings: str, exact: bool) -> int | None:
    for known in known_headings.split(", "):
        for index, heading in free.items():
            if heading == known:
                return index
            if not exact and f" {known} " in f" {heading} ":
                return index
    return None


def _under_header(header: Row, rows: Iterator[Row], layout: Layout, report: ImportReport) -> Iterator[Record]:
    columns = _named_columns(header, layout)
    width = len(header.cells)
    for row in rows:
        if row.cells == header.cells:
            continue
        if row.line < header.line:
            report.note("skipped", row, _("it stands above the header"))
            continue
        if is_totals(row, columns[layout.key]):
            report.note("skipped", row, _("it is a row of totals"))
            continue
        if row.source and len(columns) > 1 and any(row.cells[width:]):
            reason = _("it has more cells than the header: quote a value that holds the separator")
            report.note("warning", row, reason)
        whole = _rejoined(row, width, layout.unsplit)
        values = {name: whole.cell(index) for name, index in columns.items()}
        yield Record(whole, values)


def _rejoined(row: Row, width: int, unsplit: re.Pattern[str] | None) -> Row:
    """The row with its cells beyond the header's width put back into the value that may hold the separator."""
    cells = row.cells
    surplus = len(cells) - width
    if not unsplit or not row.source or surplus <= 0:
        return row
    places = [index for index, cell in enumerate(cells) if unsplit.search(cell)]
    if not places:
        return row
    start = places[0]
    _before, _value, after = row.source.partition(cells[start])
    separator = after[:1]
    if separator not in (";", ","):
        return row
    end = start + surplus + 1
    joined = separator.join(cells[start:end]).rstrip(separator)
    return replace(row, cells=[*cells[:start], joined, *cells[end:]])


def _without_header(head: list[Row], rows: Iterator[Row], layout: Layout, report: ImportReport) -> Iterator[Record]:
    """Records with only the key, whose column is told by its values. With no `likeness`, they have no values."""
    likeness = layout.likeness
    if likeness is None:
        yield from (Record(row, {}) for row in rows)
        return
    with_keys = [row for row in head if any(_likenesses(row, likeness))]
    if head[0].sheet and len(with_keys) <= len(head) / 2:
        report.note("skipped", head[0], _("the whole sheet, which has no header and does not read as a list"))
        return
    # On several lines, what stands beside a key says something of it. On one line, it is the next key.
    line_of_keys = None
    if len(with_keys) == 1 and min(_likenesses(with_keys[0], likeness)) == 1:
        line_of_keys = with_keys[0]
    is_one_column = all(len(row.filled) == 1 for row in head)
    column = _likeliest_column(head, likeness)
    warned = False
    for row in rows:
        if is_totals(row, column):
            report.note("skipped", row, _("it is a row of totals"))
        elif row is line_of_keys or (is_one_column and len(row.filled) == 1):
            for value in row.filled:
                yield Record(row, {layout.key: value})
        else:
            if not warned and len(row.filled) > 1:
                report.note("warning", row, _("there is no header, so only column %d is read") % (column + 1))
                warned = True
            yield Record(row, {layout.key: row.cell(column)})


def _likenesses(row: Row, likeness: Callable[[str], float]) -> list[float]:
    return [likeness(cell) for cell in row.filled[:_KEY_COLUMNS]]


def _likeliest_column(head: list[Row], likeness: Callable[[str], float]) -> int:
    """The place of the keys: the first column that is about as likely as any, since others may follow the key."""
    width = max(len(row.cells) for row in head)
    scores = []
    for index in range(min(width, _KEY_COLUMNS)):
        score = sum(likeness(row.cell(index)) for row in head)
        scores.append(score)
    good_score = max(scores) / 2
    likely = [index for index, score in enumerate(scores) if score >= good_score]
    return likely[0]


def is_totals(row: Row, key_column: int) -> bool:
    """Whether the row sums up others. "Total" beside a key is the brand of oils."""
    label = row.filled[0]
    if not _TOTALS.fullmatch(label):
        return False
    has_a_key = row.cell(key_column) not in ("", label)
    return not (has_a_key and label.casefold() == "total")


def distinct_records(
    data: bytes, layout: Layout, report: ImportReport, read_key: Callable[[str], Key]
) -> Iterator[tuple[Key, Record]]:
    """Each key once, with its record. A row whose key raises BadValue is refused, and a repeat is skipped."""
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
            yield key, Record(row, values)
