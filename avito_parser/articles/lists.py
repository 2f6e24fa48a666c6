"""Putting an upload into a list."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from django.utils.translation import gettext as _

from avito_parser.articles.importing import Entry, Line, PriceList
from avito_parser.articles.models import LONGEST_NAME, ImportNote, ListRow, Part, PartList, Upload, UploadRow
from avito_parser.articles.parts import PARTS_LOCK, Catalogue
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line
from avito_parser.fleet import database

# A column that a file lacks keeps the values that the list had.
_OPTIONAL_COLUMNS = ("brand", "name", "cost", "own_price", "stock")


def find_list(name: str) -> PartList:
    part_list = list_named(name)
    if not part_list:
        names = ", ".join(f"“{each}”" for each in PartList.objects.order_by("-id")[:20]) or "none"
        raise OperatorError(f"There is no list “{one_line(name)}”. The lists: {names}.")
    return part_list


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
    wanted = _tidy(name) or _("List")
    numbered = (f"{wanted[: LONGEST_NAME - 10]} ({number})" for number in count(2))
    return next(filter(lambda each: not list_named(each), numbered)) if list_named(wanted) else wanted


def _tidy(name: str) -> str:
    return one_line(name)[:LONGEST_NAME]


class ListUpdate:
    """The replacing of a list's rows by a file's. Use it inside a transaction, and roll back if no row is usable."""

    def __init__(self, part_list: PartList, prices: PriceList) -> None:
        database.lock(PARTS_LOCK)
        if not part_list.pk:
            part_list.name = free_name(part_list.name)
        part_list.upload = self.upload = Upload.objects.create()
        part_list.save()
        self._list = part_list
        self._prices = prices
        self._before = {
            row.part_id: row for row in part_list.rows.values_list(*_OPTIONAL_COLUMNS, "part_id", named=True)
        }
        # The line on which each part stands, by its id.
        self.lines: dict[int, Row] = {}
        self.changed_parts: set[int] = set()

    def read(self, data: bytes) -> None:
        database.delete_rows(self._list.rows.all())
        for lines in chunked(self._prices.lines(data)):
            parts = self._parts_of(lines)
            self._save_list_rows(lines, parts)
            self._save_cells(lines, parts)

    def _parts_of(self, lines: Sequence[Line]) -> list[Part | None]:
        numbers = [line.entry.number for line in lines if line.entry]
        catalogue = Catalogue(numbers, self._prices.brands, preferred=self._before)
        parts = [line.entry and catalogue.part_of(line.entry) for line in lines]
        catalogue.save()
        self.changed_parts.update(catalogue.changed)
        return parts

    def _save_list_rows(self, lines: Sequence[Line], parts: Sequence[Part | None]) -> None:
        rows = []
        for line, part in zip(lines, parts, strict=True):
            if not (part and line.entry and line.is_new):
                continue
            if first := self.lines.get(part.pk):
                # Only the catalogue can tell that a row with a brand repeats one without.
                self._prices.report.added -= 1
                self._prices.report.note("skipped", line.row, _("it repeats line %d") % first.line, line.entry.number)
                continue
            self.lines[part.pk] = Row(line.row.line, [], line.row.sheet)
            rows.append((part.pk, *with_kept_columns(line.entry, line.roles, self._before.get(part.pk))))
        database.copy_rows(ListRow, ("part", *Entry._fields), rows, part_list=self._list.pk)

    def _save_cells(self, lines: Sequence[Line], parts: Sequence[Part | None]) -> None:
        rows = []
        for line, part in zip(lines, parts, strict=True):
            stands_for = (part.pk, line.entry.normalized) if part and line.entry else (None, "")
            rows.append((line.row.sheet, line.row.line, _cells_json(line.row), line.is_header, *stands_for))
        names = ("sheet", "line", "cells", "is_header", "part", "normalized")
        database.copy_rows(UploadRow, names, rows, upload=self.upload.pk)


def with_kept_columns(entry: Entry, roles: frozenset[str], before: Any) -> Entry:
    """The entry, with the values of the list's earlier row in the columns that its file lacks."""
    if not before:
        return entry
    return entry._replace(**{name: getattr(before, name) for name in _OPTIONAL_COLUMNS if name not in roles})


def _cells_json(row: Row) -> str:
    cells = json.dumps(row.values or row.cells, ensure_ascii=False)
    # PostgreSQL keeps no NUL.
    return json.dumps(row.cells) if "\\u0000" in cells else cells


def save_notes(upload: Upload, report: ImportReport) -> None:
    for notes in chunked(report.notes):
        ImportNote.objects.bulk_create(ImportNote(upload=upload, **asdict(note)) for note in notes)


def drop_unused_uploads() -> None:
    unused = Upload.objects.filter(lists=None, batches=None)
    for model in (UploadRow, ImportNote):
        database.delete_rows(model.objects.filter(upload__in=unused))
    unused.delete()
