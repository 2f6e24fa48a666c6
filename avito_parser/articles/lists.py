"""Putting an upload into a list."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.entries import Entry
from avito_parser.articles.importing import Line, PriceList, Source
from avito_parser.articles.models import (
    LONGEST_NAME,
    ImportNote,
    ListRow,
    OtherNumber,
    Part,
    PartList,
    Upload,
    UploadRow,
)
from avito_parser.articles.other_numbers import SAME, Other
from avito_parser.articles.parts import PARTS_LOCK, Catalogue
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number, number_key
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line
from avito_parser.fleet import database

_ROW_FIELDS = ("number", "normalized", "brand", "name", "cost", "own_price", "stock", "condition")
_MOST_LISTS_NAMED = 20
_ROOM_FOR_A_NUMBER = 10


class _PartEntry(NamedTuple):
    """A part, and what a line says of it."""

    part: Part
    entry: Entry


class _PlacedLine(NamedTuple):
    """A line with the parts that it stands for: none, one, or for a shortlist one in each market."""

    line: Line
    parts: list[_PartEntry]


def find_list(name: str) -> PartList:
    """The list of this name, or an error that names the latest lists."""
    if part_list := list_named(name):
        return part_list
    latest = PartList.objects.order_by("-id")[:_MOST_LISTS_NAMED]
    names = ", ".join(f"“{part_list}”" for part_list in latest) or "none"
    raise OperatorError(f"There is no list “{one_line(name)}”. The lists: {names}.")


def list_named(name: str) -> PartList | None:
    return PartList.objects.filter(name__iexact=_tidy(name)).first()


def named_or_new(name: str) -> PartList:
    """The list of this name, or an unsaved one. Call first in the transaction that saves it, so it is made once."""
    if not _tidy(name):
        raise OperatorError(_("A list needs a name."))
    database.lock("list names")
    return list_named(name) or PartList(name=name)


def free_name(name: str) -> str:
    """The name, with a number after it if a list has it already."""
    candidate = _tidy(name) or _("List")
    stem = candidate[: LONGEST_NAME - _ROOM_FOR_A_NUMBER]
    number = 1
    while list_named(candidate):
        number += 1
        candidate = f"{stem} ({number})"
    return candidate


def _tidy(name: str) -> str:
    return one_line(name)[:LONGEST_NAME]


class ListUpdate:
    """Replaces a list's rows by a file's. Use it inside a transaction, and roll back if no row is usable."""

    def __init__(self, part_list: PartList, prices: PriceList) -> None:
        database.lock(PARTS_LOCK)
        prices.usual_condition = part_list.condition
        self._earlier = EarlierRows(part_list, prices.brands, part_list.condition)
        if not part_list.pk:
            part_list.name = free_name(part_list.name)
        self.upload = Upload.objects.create()
        part_list.upload = self.upload
        part_list.save()
        self._list = part_list
        self._prices = prices
        # The line on which each part stands, by its id.
        self.lines: dict[int, Row] = {}
        self.changed_parts: set[int] = set()
        # The dealer's own listings, by the part's id.
        self._ad_ids: dict[int, set[int]] = {}

    @property
    def changed_ad_ids(self) -> set[int]:
        """The dealer's own listings that the upload has added or dropped."""
        before: set[int] = set()
        for row in self._earlier.rows.values():
            before.update(row.ad_ids)
        after: set[int] = set()
        for ad_ids in self._ad_ids.values():
            after.update(ad_ids)
        return before ^ after

    def read(self, data: Source) -> None:
        """Drop the list's rows and store the file's, a chunk at a time."""
        database.delete_rows(self._list.rows.all())
        for lines in chunked(self._prices.lines(data)):
            placed = self._place(lines)
            self._save_list_rows(placed)
            self._save_other_numbers(placed)
            self._save_cells(placed)
        database.analyse_after_load(len(self.lines), [Part, ListRow, OtherNumber, UploadRow])
        self._save_ad_ids()

    def _place(self, lines: Sequence[Line]) -> list[_PlacedLine]:
        """Find the parts that each line stands for, and store those that are new."""
        numbers = [line.entry.number for line in lines if line.entry]
        catalogue = Catalogue(numbers, self._prices.brands, preferred=self._earlier.rows)
        placed = []
        for line in lines:
            parts = []
            if line.entry:
                for entry in self._earlier.in_markets(line.entry, line.roles):
                    parts.append(_PartEntry(catalogue.part_of(entry), entry))
            placed.append(_PlacedLine(line, parts))
        catalogue.save()
        self.changed_parts.update(catalogue.changed)
        return placed

    def _save_list_rows(self, placed: Sequence[_PlacedLine]) -> None:
        report = self._prices.report
        rows = []
        for line, parts in placed:
            for part, stated in parts:
                entry = self._earlier.with_kept_columns(stated, line.roles, part.pk)
                if entry.ad_ids:
                    self._ad_ids.setdefault(part.pk, set()).update(entry.ad_ids)
                if not line.is_new:
                    continue
                if first := self.lines.get(part.pk):
                    # Only the catalogue can tell that a row with a brand repeats one without.
                    report.note("skipped", line.row, _("it repeats line %d") % first.line, entry.number)
                    continue
                self.lines[part.pk] = Row(line.row.line, [], line.row.sheet)
                values = [getattr(entry, name) for name in _ROW_FIELDS]
                rows.append((part.pk, *values))
        # The report has counted one for each new line, which may have made no row or several.
        counted = sum(line.is_new for line, _parts in placed)
        report.added += len(rows) - counted
        database.copy_rows(ListRow, ("part", *_ROW_FIELDS), rows, part_list=self._list.pk)

    def _save_other_numbers(self, placed: Sequence[_PlacedLine]) -> None:
        """Add the other numbers that the parts lack. None is dropped, since a part is other lists' too."""
        stated = {}
        for _line, parts in placed:
            for part, entry in parts:
                for other in _other_numbers_of(part, entry):
                    stated[part.pk, other.normalized] = other
        part_ids = {part_id for part_id, _normalized in stated}
        stored = set(OtherNumber.objects.filter(part__in=part_ids).values_list("part", "normalized"))
        rows = []
        for (part_id, normalized), other in stated.items():
            if (part_id, normalized) not in stored:
                rows.append((part_id, other.number, normalized, other.kind, other.brand))
                self.changed_parts.add(part_id)
        database.copy_rows(OtherNumber, ("part", "number", "normalized", "kind", "brand"), rows)

    def _save_cells(self, placed: Sequence[_PlacedLine]) -> None:
        """Store every line as the file has it, with the first part that it stands for."""
        rows = []
        for line, parts in placed:
            part_id = None
            normalized = ""
            if parts:
                part_id = parts[0].part.pk
                normalized = parts[0].entry.normalized
            row = line.row
            rows.append((row.sheet, row.line, _cells_json(row), line.is_header, part_id, normalized))
        names = ("sheet", "line", "cells", "is_header", "part", "normalized")
        database.copy_rows(UploadRow, names, rows, upload=self.upload.pk)

    def _save_ad_ids(self) -> None:
        """Give the rows their own listings. It comes last, since any later row of a part may add one."""
        if not self._ad_ids:
            return
        rows = []
        for row_id, part_id in self._list.rows.values_list("id", "part"):
            if ad_ids := self._ad_ids.get(part_id):
                rows.append(ListRow(id=row_id, ad_ids=sorted(ad_ids)))
        database.update_rows(rows, ["ad_ids"])


def _other_numbers_of(part: Part, entry: Entry) -> Iterator[Other]:
    """The entry's other numbers, but for the part's own. Another spelling of that is never a cross number."""
    for other in entry.others:
        if other.normalized == normalize_number(part.number):
            continue
        if number_key(other.number) == part.number_key:
            other = other._replace(kind=SAME)
        yield other


def add_row(part_list: PartList, entry: Entry) -> ListRow:
    """Give the list a last row that comes from no file. Call under PARTS_LOCK."""
    catalogue = Catalogue([entry.number], load_brands())
    part = catalogue.part_of(entry)
    catalogue.save()
    values = {name: getattr(entry, name) for name in _ROW_FIELDS}
    return part_list.rows.create(part_id=part.pk, **values)


def _cells_json(row: Row) -> str:
    cells = json.dumps(row.values or row.cells, ensure_ascii=False)
    if "\\u0000" in cells:
        # PostgreSQL keeps no NUL, and the tidy cells have none.
        return json.dumps(row.cells)
    return cells


def save_notes(upload: Upload, report: ImportReport) -> None:
    for notes in chunked(report.notes):
        ImportNote.objects.bulk_create(ImportNote(upload=upload, **asdict(note)) for note in notes)


def drop_unused_uploads() -> None:
    """Delete the uploads that no list and no batch refers to."""
    unused = Upload.objects.filter(lists=None, batches=None)
    for model in (UploadRow, ImportNote):
        database.delete_rows(model.objects.filter(upload__in=unused))
    unused.delete()
