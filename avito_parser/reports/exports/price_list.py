"""The dealer's list handed back: whole with our columns on the right, or as bare numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import IO, Any, NamedTuple

from django.conf import settings
from django.db.models import Func, IntegerField, Max, Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.columns import ROLES
from avito_parser.articles.models import UploadRow
from avito_parser.batches.remeasuring import Subject, is_of_ids, rows_of
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.rows import MAX_COLUMNS
from avito_parser.common.tables.writing import Cell, Grid, write_grids
from avito_parser.reports.columns import DATE, IN_PRICE_LIST, PLAIN
from avito_parser.reports.exports.layouts import Layout
from avito_parser.reports.exports.records import Chosen, in_pages, rows_with_figures
from avito_parser.reports.exports.workbook import summary_layout
from avito_parser.reports.rows import report_rows

_ROWS_AT_ONCE = 1000
_COLUMN_WIDTH = 16
# How many columns are given that width on a sheet that came from no file.
_WIDENED_COLUMNS = 30
# A sheet wider than this is likely to owe it to a stray cell.
_USUAL_COLUMNS = 100
_EMPTY_CELL = ("", PLAIN)

# A row's cells, each with its number format.
_Cells = list[tuple[Cell, str]]


class _UploadedSheet(NamedTuple):
    """One sheet of the dealer's file, as it was stored."""

    name: str
    rows: QuerySet[UploadRow]
    # How many of the dealer's columns stand before ours.
    width: int
    header_line: int | None
    first_part_line: int | None


def number_pieces(subject: Subject, chosen: Chosen = None) -> Iterator[str]:
    """The part numbers, one a line. A number that stands under two brands is given once."""
    given = set()
    for row in rows_with_figures(subject, chosen):
        if row.normalized not in given:
            given.add(row.normalized)
            yield f"{row.number}\n"


def write_numbers(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    file.writelines(piece.encode() for piece in number_pieces(subject, chosen))


def write_price_list(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    """Write the dealer's sheets with our columns. With a filter or a sort, each has its header and the chosen rows."""
    if is_of_ids(subject):
        raise OperatorError(_("A batch of listing ids has no price list."))
    upload = UploadRow.objects.filter(upload=subject.upload_id)
    grids = [_grid_of_sheet(sheet, subject, chosen) for sheet in _uploaded_sheets(upload)]
    if not grids:
        grids.append(_grid_of_report(_("Price list"), subject, chosen))
    elif added := _added_rows(subject, upload, chosen):
        grids.append(_grid_of_report(_("Added numbers"), subject, added))
    write_grids(file, grids)


def _uploaded_sheets(upload: QuerySet[UploadRow]) -> Iterator[_UploadedSheet]:
    """The upload's sheets, in the file's order."""
    cell_count = Func("cells", function="jsonb_array_length", output_field=IntegerField())
    outlines = upload.values("sheet").annotate(
        first_id=Min("id"),
        width=Max(cell_count),
        header_line=Min("line", filter=Q(is_header=True)),
        first_part_line=Min("line", filter=Q(part__isnull=False)),
    )
    for outline in outlines.order_by("first_id"):
        rows = upload.filter(sheet=outline["sheet"])
        width = outline["width"]
        if width > _USUAL_COLUMNS:
            width = _table_width(rows)
        yield _UploadedSheet(outline["sheet"], rows, width, outline["header_line"], outline["first_part_line"])


def _table_width(rows: QuerySet[UploadRow]) -> int:
    """The number of columns up to the first gap that has room for ours."""
    filled: set[int] = set()
    for cells in rows.values_list("cells", flat=True).iterator():
        filled.update(index for index, cell in enumerate(cells) if cell != "")
    for column, following in pairwise([*sorted(filled), MAX_COLUMNS]):
        empty_columns = min(following, MAX_COLUMNS) - column - 1
        if empty_columns >= len(IN_PRICE_LIST):
            return column + 1
    raise OperatorError(_("The list's sheet has no room for our columns. Choose another export."))


def _grid_of_sheet(sheet: _UploadedSheet, subject: Subject, chosen: Chosen) -> Grid:
    name = sheet.name or _("Price list")
    widths = [_COLUMN_WIDTH] * (sheet.width + len(IN_PRICE_LIST))
    return Grid(name, _placed_rows(sheet, subject, chosen), widths)


def _placed_rows(sheet: _UploadedSheet, subject: Subject, chosen: Chosen) -> Iterator[tuple[int, _Cells]]:
    """The sheet's rows, each with its place from 0. Unless rows were chosen, the file's blank lines stay."""
    added_lines = 0
    # A list that has no header gets a row for our headings.
    if sheet.first_part_line and not sheet.header_line:
        yield 0, [_EMPTY_CELL] * sheet.width + _our_headings()
        added_lines = 1

    layout = _our_layout()
    place = added_lines
    for row, report_row in _with_report_rows(sheet, subject, chosen):
        if chosen is None:
            place = max(place, row.line - 1 + added_lines)
        yield place, _cells_of(row, report_row, sheet, layout)
        place += 1


def _with_report_rows(sheet: _UploadedSheet, subject: Subject, chosen: Chosen) -> Iterator[tuple[UploadRow, Any]]:
    """The sheet's rows to write, each with the report's row of its part, or with None."""
    for row_ids in _pages_of_ids(sheet, subject, chosen):
        rows = sheet.rows.in_bulk(row_ids)
        part_ids = {row.part_id for row in rows.values()}
        by_part = {}
        # Rows that were uploaded as two parts and have since become one keep their own figures.
        by_part_and_number = {}
        for report_row in report_rows(subject).filter(part__in=part_ids):
            by_part[report_row.part_id] = report_row
            by_part_and_number[report_row.part_id, report_row.normalized] = report_row
        for row_id in row_ids:
            row = rows[row_id]
            of_same_number = by_part_and_number.get((row.part_id, row.normalized))
            yield row, of_same_number or by_part.get(row.part_id)


def _pages_of_ids(sheet: _UploadedSheet, subject: Subject, chosen: Chosen) -> Iterator[list[int]]:
    if chosen is None:
        return in_pages(sheet.rows, _ROWS_AT_ONCE)
    return chunked(_chosen_in_sheet(sheet, subject, chosen))


def _chosen_in_sheet(sheet: _UploadedSheet, subject: Subject, chosen: Sequence[int]) -> list[int]:
    """The ids of the sheet's rows above its first part, and then of those of the chosen parts, in their order."""
    in_order = sheet.rows.order_by("id")
    ids_of_part = defaultdict(list)
    for row_id, part_id in in_order.exclude(part=None).values_list("id", "part"):
        ids_of_part[part_id].append(row_id)

    above_parts = in_order.filter(line__lt=sheet.first_part_line or 0)
    row_ids = list(above_parts.values_list("id", flat=True))
    part_of = dict(rows_of(subject).values_list("id", "part"))
    for chosen_id in chosen:
        if chosen_id in part_of:
            row_ids += ids_of_part.pop(part_of[chosen_id], [])
    return row_ids


def _cells_of(row: UploadRow, report_row: Any, sheet: _UploadedSheet, layout: Layout) -> _Cells:
    """The dealer's cells, then ours, and then any of the dealer's that stood far to the right."""
    cells = [_as_it_was(value) for value in row.cells[: sheet.width]]
    cells += [_EMPTY_CELL] * (sheet.width - len(cells))

    is_below_first_part = sheet.first_part_line and row.line > sheet.first_part_line
    if row.is_header:
        cells += _our_headings()
    elif report_row:
        cells += _our_cells(report_row, layout)
    elif row.part_id or is_below_first_part:
        cells.append((_("not measured"), PLAIN))

    has_stray_cells = any(value != "" for value in row.cells[sheet.width :])
    if has_stray_cells:
        cells += [_as_it_was(value) for value in row.cells[len(cells) :]]
    return cells


def _as_it_was(value: Any) -> tuple[Cell, str]:
    """A stored cell of the dealer's, with the format to show it in."""
    if isinstance(value, dict):
        moment = datetime.fromisoformat(value["date"])
        return timezone.make_aware(moment), DATE
    if type(value) is int:
        # Excel would show a long number with an exponent.
        return value, "0"
    return value, PLAIN


def _added_rows(subject: Subject, upload: QuerySet[UploadRow], chosen: Chosen) -> list[int]:
    """The ids of the chosen rows that came from no file."""
    in_the_file = set(upload.values_list("part", flat=True))
    rows = rows_of(subject).order_by("id").values_list("id", "part")
    added = [row_id for row_id, part_id in rows if part_id not in in_the_file]
    if chosen is None:
        return added
    added_ids = set(added)
    return [row_id for row_id in chosen if row_id in added_ids]


def _grid_of_report(name: str, subject: Subject, chosen: Chosen) -> Grid:
    """A sheet for rows that have no cells: those of a batch whose upload was not kept, and those added later."""
    rows = _rows_from_report(subject, chosen)
    return Grid(name, enumerate(rows), [_COLUMN_WIDTH] * _WIDENED_COLUMNS)


def _rows_from_report(subject: Subject, chosen: Chosen) -> Iterator[_Cells]:
    dealers_headings: _Cells = [(str(label), PLAIN) for label in ROLES.values()]
    yield dealers_headings + _our_headings()
    layout = _our_layout()
    for report_row in rows_with_figures(subject, chosen):
        dealers_cells = [(getattr(report_row, role), PLAIN) for role in ROLES]
        yield dealers_cells + _our_cells(report_row, layout)


def _our_layout() -> Layout:
    summary = summary_layout()
    return [summary[name] for name in IN_PRICE_LIST]


def _our_headings() -> _Cells:
    mark = ""
    if settings.DEMO:
        mark = " (" + _("made up") + ")"
    return [(column.title + mark, PLAIN) for column, _cell_of in _our_layout()]


def _our_cells(report_row: Any, layout: Layout) -> _Cells:
    return [(cell_of(report_row), column.number_format) for column, cell_of in layout]
