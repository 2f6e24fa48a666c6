"""The dealer's list handed back: whole with our columns on the right, or as bare numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import IO, Any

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
from avito_parser.reports.columns import DATE, PLAIN
from avito_parser.reports.exports.records import Chosen, in_pages, rows_with_figures
from avito_parser.reports.exports.workbook import summary_layout
from avito_parser.reports.rows import report_rows

_OURS = (
    *("outcome", "lowest", "median", "confidence", "sellers", "margin", "rank", "gap", "suggested_price"),
    *("lowest_change", "views_per_day", "shop_price", "shop_lookup", "cheapest_url", "problem"),
    *("market", "new_lowest", "analog_lowest", "used_lowest"),
)
_AT_ONCE, _WIDTH = 1000, 16
# A sheet wider than this is likely to owe it to a stray cell.
_USUAL_COLUMNS = 100
_Cells = list[tuple[Cell, str]]


def number_pieces(subject: Subject, chosen: Chosen = None) -> Iterator[str]:
    """Each once, though it stand under two brands."""
    told = set()
    for row in rows_with_figures(subject, chosen):
        if row.normalized not in told:
            told.add(row.normalized)
            yield f"{row.number}\n"


def write_numbers(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    file.writelines(piece.encode() for piece in number_pieces(subject, chosen))


def write_price_list(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    """With a filter or a sort, each sheet has its header and then the chosen rows."""
    if is_of_ids(subject):
        raise OperatorError(_("A batch of listing ids has no price list."))
    upload = UploadRow.objects.filter(upload=subject.upload_id)
    sheets = upload.values("sheet").annotate(
        first=Min("id"),
        width=Max(Func("cells", function="jsonb_array_length", output_field=IntegerField())),
        header=Min("line", filter=Q(is_header=True)),
        first_part=Min("line", filter=Q(part__isnull=False)),
    )
    grids = [_grid(subject, upload.filter(sheet=each["sheet"]), each, chosen) for each in sheets.order_by("first")]
    if not grids:
        grids.append(_grid_of_rows(_("Price list"), subject, chosen))
    elif added := _added_rows(subject, upload, chosen):
        grids.append(_grid_of_rows(_("Added numbers"), subject, added))
    write_grids(file, grids)


def _added_rows(subject: Subject, upload: QuerySet[UploadRow], chosen: Chosen) -> list[int]:
    """The ids of the chosen rows that came from no file."""
    in_the_file = set(upload.values_list("part", flat=True))
    rows = rows_of(subject).order_by("id").values_list("id", "part")
    added = {id: part_id for id, part_id in rows if part_id not in in_the_file}
    return [id for id in (added if chosen is None else chosen) if id in added]


def _grid_of_rows(name: str, subject: Subject, chosen: Chosen) -> Grid:
    return Grid(name, enumerate(_from_articles(subject, chosen)), [_WIDTH] * 30)


def _grid(subject: Subject, upload: QuerySet[UploadRow], sheet: dict[str, Any], chosen: Chosen) -> Grid:
    width = sheet["width"] if sheet["width"] <= _USUAL_COLUMNS else _table_width(upload)
    rows = _sheet_rows(subject, upload, sheet, width, chosen)
    return Grid(sheet["sheet"] or _("Price list"), rows, [_WIDTH] * (width + len(_OURS)))


def _table_width(upload: QuerySet[UploadRow]) -> int:
    """The columns up to the first gap that has room for ours."""
    filled: set[int] = set()
    for cells in upload.values_list("cells", flat=True).iterator():
        filled.update(index for index, cell in enumerate(cells) if cell != "")
    for column, following in pairwise([*sorted(filled), MAX_COLUMNS]):
        if min(following, MAX_COLUMNS) - column > len(_OURS):
            return column + 1
    raise OperatorError(_("The list's sheet has no room for our columns. Choose another export."))


def _sheet_rows(
    subject: Subject, upload: QuerySet[UploadRow], sheet: dict[str, Any], width: int, chosen: Chosen
) -> Iterator[tuple[int, _Cells]]:
    place = -1
    layout = _layout()
    # A list that has no header gets a row for our headings.
    shift = int(bool(sheet["first_part"]) and not sheet["header"])
    if shift:
        yield (place := 0), [("", PLAIN)] * width + _headings()
    for ids in in_pages(upload, _AT_ONCE) if chosen is None else chunked(_chosen_rows(subject, upload, sheet, chosen)):
        rows = upload.in_bulk(ids)
        found = report_rows(subject).filter(part__in={row.part_id for row in rows.values()})
        # Rows that were uploaded as two parts and have since become one keep their own figures.
        figures = {key: each for each in found for key in (each.part_id, (each.part_id, each.normalized))}
        for row in (rows[id] for id in ids):
            cells = [*map(_as_it_was, row.cells[:width]), *[("", PLAIN)] * (width - len(row.cells))]
            if row.is_header:
                cells += _headings()
            elif article := figures.get((row.part_id, row.normalized)) or figures.get(row.part_id):
                cells += [(cell(article), column.number_format) for column, cell in layout]
            elif row.part_id or row.line > (sheet["first_part"] or row.line):
                cells.append((_("not measured"), PLAIN))
            if any(cell != "" for cell in row.cells[width:]):
                cells += map(_as_it_was, row.cells[len(cells) :])
            place = max(place + 1, row.line - 1 + shift if chosen is None else 0)
            yield place, cells


def _chosen_rows(
    subject: Subject, upload: QuerySet[UploadRow], sheet: dict[str, Any], chosen: Sequence[int]
) -> list[int]:
    parts = dict(rows_of(subject).values_list("id", "part"))
    rows = defaultdict(list)
    for id, part_id in upload.exclude(part=None).order_by("id").values_list("id", "part"):
        rows[part_id].append(id)
    top = upload.filter(line__lt=sheet["first_part"] or 0).order_by("id").values_list("id", flat=True)
    return [*top, *(id for article in chosen if article in parts for id in rows.pop(parts[article], []))]


def _from_articles(subject: Subject, chosen: Chosen) -> Iterator[_Cells]:
    """For rows that have no cells: those of a batch whose upload was not kept, and those added later."""
    yield [(str(label), PLAIN) for label in ROLES.values()] + _headings()
    layout = _layout()
    for row in rows_with_figures(subject, chosen):
        ours = [(cell(row), column.number_format) for column, cell in layout]
        yield [(getattr(row, role), PLAIN) for role in ROLES] + ours


def _layout() -> list[Any]:
    return list(map(summary_layout().__getitem__, _OURS))


def _headings() -> _Cells:
    made_up = _("made up")
    mark = f" ({made_up})" if settings.DEMO else ""
    return [(column.title + mark, PLAIN) for column, _cell in _layout()]


def _as_it_was(value: Any) -> tuple[Cell, str]:
    if isinstance(value, dict):
        return timezone.make_aware(datetime.fromisoformat(value["date"])), DATE
    # Excel would show a long number with an exponent.
    return value, "0" if type(value) is int else PLAIN
