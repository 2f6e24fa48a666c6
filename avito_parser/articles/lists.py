"""Putting an upload into a list."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count

from django.utils.translation import gettext as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.importing import Entry, Line, PriceList, Source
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
from avito_parser.articles.other_numbers import SAME
from avito_parser.articles.parts import PARTS_LOCK, Catalogue
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number, number_key
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line
from avito_parser.fleet import database

_ROW_FIELDS = ("number", "normalized", "brand", "name", "cost", "own_price", "stock", "condition")
_Placed = tuple[Part, Entry]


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
        prices.usual_condition = part_list.condition
        self._earlier = EarlierRows(part_list, prices.brands, part_list.condition)
        if not part_list.pk:
            part_list.name = free_name(part_list.name)
        part_list.upload = self.upload = Upload.objects.create()
        part_list.save()
        self._list = part_list
        self._prices = prices
        # The line on which each part stands, by its id.
        self.lines: dict[int, Row] = {}
        self.changed_parts: set[int] = set()
        self._ad_ids: dict[int, set[int]] = {}

    @property
    def changed_ad_ids(self) -> set[int]:
        """The dealer's own listings that the upload has added or dropped."""
        before = {ad_id for row in self._earlier.rows.values() for ad_id in row.ad_ids}
        return before ^ set().union(*self._ad_ids.values())

    def read(self, data: Source) -> None:
        database.delete_rows(self._list.rows.all())
        for lines in chunked(self._prices.lines(data)):
            placed = self._place(lines)
            self._save_list_rows(lines, placed)
            self._save_other_numbers([each for of_line in placed for each in of_line])
            self._save_cells(lines, placed)
        self._save_ad_ids()

    def _place(self, lines: Sequence[Line]) -> list[list[_Placed]]:
        """The parts that each line stands for."""
        numbers = [line.entry.number for line in lines if line.entry]
        catalogue = Catalogue(numbers, self._prices.brands, preferred=self._earlier.rows)
        placed = []
        for line in lines:
            entries = self._earlier.in_markets(line.entry, line.roles) if line.entry else []
            placed.append([(catalogue.part_of(entry), entry) for entry in entries])
        catalogue.save()
        self.changed_parts.update(catalogue.changed)
        return placed

    def _save_list_rows(self, lines: Sequence[Line], placed: Sequence[Sequence[_Placed]]) -> None:
        report = self._prices.report
        rows = []
        for line, of_line in zip(lines, placed, strict=True):
            for part, given in of_line:
                entry = self._earlier.with_kept_columns(given, line.roles, part.pk)
                if entry.ad_ids:
                    self._ad_ids.setdefault(part.pk, set()).update(entry.ad_ids)
                if not line.is_new:
                    continue
                if first := self.lines.get(part.pk):
                    # Only the catalogue can tell that a row with a brand repeats one without.
                    report.note("skipped", line.row, _("it repeats line %d") % first.line, entry.number)
                    continue
                self.lines[part.pk] = Row(line.row.line, [], line.row.sheet)
                rows.append((part.pk, *(getattr(entry, name) for name in _ROW_FIELDS)))
        report.added += len(rows) - sum(line.is_new for line in lines)
        database.copy_rows(ListRow, ("part", *_ROW_FIELDS), rows, part_list=self._list.pk)

    def _save_other_numbers(self, placed: Sequence[_Placed]) -> None:
        """An upload only adds them, since the part is other lists' too."""
        given = {}
        for part, entry in placed:
            for other in entry.others:
                is_a_spelling = number_key(other.number) == part.number_key
                if other.normalized != normalize_number(part.number):
                    given[part.pk, other.normalized] = other._replace(kind=SAME) if is_a_spelling else other
        stored = OtherNumber.objects.filter(part__in={part_id for part_id, _number in given})
        known = set(stored.values_list("part", "normalized"))
        rows = [(key[0], *other) for key, other in given.items() if key not in known]
        database.copy_rows(OtherNumber, ("part", "number", "normalized", "kind", "brand"), rows)
        self.changed_parts.update(row[0] for row in rows)

    def _save_cells(self, lines: Sequence[Line], placed: Sequence[Sequence[_Placed]]) -> None:
        rows = []
        for line, of_line in zip(lines, placed, strict=True):
            stands_for = next(((part.pk, entry.normalized) for part, entry in of_line), (None, ""))
            rows.append((line.row.sheet, line.row.line, _cells_json(line.row), line.is_header, *stands_for))
        names = ("sheet", "line", "cells", "is_header", "part", "normalized")
        database.copy_rows(UploadRow, names, rows, upload=self.upload.pk)

    def _save_ad_ids(self) -> None:
        """Last, since any later row of a part may add one."""
        if self._ad_ids:
            stored = self._list.rows.values_list("id", "part")
            rows = [ListRow(id=id, ad_ids=sorted(ids)) for id, part in stored if (ids := self._ad_ids.get(part))]
            database.update_rows(rows, ["ad_ids"])


def add_row(part_list: PartList, entry: Entry) -> ListRow:
    """Give the list a last row that comes from no file. Call under PARTS_LOCK."""
    catalogue = Catalogue([entry.number], load_brands())
    part = catalogue.part_of(entry)
    catalogue.save()
    return part_list.rows.create(part_id=part.pk, **{name: getattr(entry, name) for name in _ROW_FIELDS})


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
