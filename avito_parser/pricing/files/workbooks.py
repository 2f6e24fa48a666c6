"""Prices in an xlsx workbook, changed in its sheets' own XML so that all else stays."""

import copy
import io
import re
import zipfile
from collections.abc import Sequence
from typing import IO, Any
from xml.parsers import expat
from xml.sax.saxutils import escape

from defusedxml.ElementTree import ParseError, fromstring
from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.cell_formats import attributes_of, column_index
from avito_parser.common.tables.rows import Row
from avito_parser.common.tables.workbook import damaged
from avito_parser.common.text import one_line
from avito_parser.pricing.files.amounts import respell
from avito_parser.pricing.files.cells import Change, Span, formula, not_found, spliced

_BOOK = "xl/workbook.xml"
_CELL_TAG = re.compile(rb"<(\w+:|)c\b[^>]*>")
_TYPE = re.compile(rb"""\st\s*=\s*["']\w*["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_RANGE = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")
_CALCULATION = re.compile(rb"<(?:\w+:)?calcPr\b")
_FULL_CALCULATION = re.compile(rb"""\sfullCalcOnLoad\s*=\s*["']\w*["']""")
# The schema puts <calcPr> right after the last of these.
_BEFORE_CALCULATION = re.compile(
    rb"<(?=/|[\w:]+\s*/>)/?(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)\s*/?>"
)


def unwritable_kind() -> OperatorError:
    return OperatorError(
        _("Prices can be written only to an xlsx, a CSV or an XML feed. Unpack this file, or save it as xlsx.")
    )


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        # 1C spells the names in its own case, and some programs with backslashes.
        self._names = {name.lower().replace("\\", "/"): name for name in self._archive.namelist()}
        if _BOOK not in self._names:
            raise unwritable_kind()
        if any(name.startswith("_xmlsignatures/") for name in self._names):
            raise OperatorError(_("This workbook is signed, and a new price would break the signature."))
        self._columns: dict[tuple[str, int], _Column] = {}

    def find(self, row: Row, column: int, heading: str) -> Span:
        if (row.sheet, column) not in self._columns:
            try:
                member = self._member_of(row.sheet)
                with self._archive.open(member) as file:
                    self._columns[row.sheet, column] = _Column(file, member, column)
            except (KeyError, ValueError, ParseError, expat.ExpatError, zipfile.BadZipFile) as error:
                raise damaged() from error
        return self._columns[row.sheet, column].find(row.line)

    def _member_of(self, sheet_name: str) -> str:
        """The importer leaves the only visible sheet unnamed."""
        targets = {each.get("Id"): each.get("Target", "") for each in self._parsed("xl/_rels/workbook.xml.rels")}
        sheets = map(attributes_of, self._parsed(_BOOK).iterfind("{*}sheets/{*}sheet"))
        visible = [sheet for sheet in sheets if sheet.get("state", "visible") == "visible"]
        # More or fewer than one is a ValueError.
        [sheet] = [sheet for sheet in visible if sheet_name in ("", one_line(sheet["name"]))]
        return self._names["xl/" + targets[sheet["id"]].lower().removeprefix("/").removeprefix("xl/")]

    def _parsed(self, name: str) -> Any:
        return fromstring(self._archive.read(self._names[name]))

    def write(self, file: IO[bytes], changes: Sequence[Change]) -> None:
        must_recalculate = bool(changes) and self._has_formulas()
        with zipfile.ZipFile(file, "w") as output:
            output.comment = self._archive.comment
            for member in self._archive.infolist():
                data = self._archive.read(member)
                if must_recalculate and member.filename == self._names[_BOOK]:
                    data = _recalculating(data)
                cells = [(each.span, _new_cell(data, each)) for each in changes if each.span.member == member.filename]
                with output.open(copy.copy(member), "w") as written:
                    written.writelines(spliced(data, cells))

    def _has_formulas(self) -> bool:
        sheets = (name for plain, name in self._names.items() if plain.startswith("xl/") and plain.endswith(".xml"))
        return any(_FORMULA.search(self._archive.read(name)) for name in sheets)


class _Column:
    """One column of a sheet: each cell from its start tag up to its end tag, and which cells formulas fill."""

    def __init__(self, file: IO[bytes], member: str, wanted: int) -> None:
        self._member = member
        self._wanted = wanted
        self._spans: dict[int, Span] = {}
        self._formulas: set[int] = set()
        self._formula_ranges: list[range] = []
        self._line = self._column = self._start = 0
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartDoctypeDeclHandler = self._refuse_entities
        self._parser.StartElementHandler = self._open
        self._parser.ParseFile(file)

    def find(self, line: int) -> Span:
        if line in self._formulas or any(line in lines for lines in self._formula_ranges):
            raise formula()
        if line not in self._spans:
            raise not_found()
        return self._spans[line]

    def _refuse_entities(self, *_about: object) -> None:
        raise damaged()

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            place = attributes.get("r")
            self._column = column_index(place.rstrip("0123456789")) if place else self._column + 1
            if self._column == self._wanted:
                self._start = self._parser.CurrentByteIndex
                self._parser.EndElementHandler = self._close
        elif tag == "row":
            self._line = int(attributes.get("r", self._line + 1))
            self._column = -1
        elif tag == "f":
            self._note_formula(attributes)

    def _close(self, name: str) -> None:
        if name.rpartition(":")[2] == "c":
            self._spans[self._line] = Span(self._start, self._parser.CurrentByteIndex, self._member)
            self._parser.EndElementHandler = None

    def _note_formula(self, attributes: dict[str, str]) -> None:
        if self._column == self._wanted:
            self._formulas.add(self._line)
        # An array formula stands only in the first of the cells that it fills.
        filled = _RANGE.fullmatch(attributes.get("ref", "")) if attributes.get("t") != "shared" else None
        if filled and column_index(filled[1]) <= self._wanted <= column_index(filled[3]):
            self._formula_ranges.append(range(int(filled[2]), int(filled[4]) + 1))


def _new_cell(sheet: bytes, change: Change) -> bytes:
    """A text becomes the cell's own, since other cells may share the old one."""
    opening = _CELL_TAG.match(sheet, change.span.start)
    if not opening:
        raise damaged()
    prefix = opening[1].decode()
    if not isinstance(change.value, str):
        return opening[0] + f"<{prefix}v>{change.new.normalize():f}</{prefix}v>".encode()
    text = escape(respell(change.value, change.old, change.new))
    inline = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return _TYPE.sub(b"", opening[0]).removesuffix(b">") + b' t="inlineStr">' + inline.encode()


def _recalculating(book: bytes) -> bytes:
    """The workbook's XML, asking Excel to work out every formula when it opens the file."""
    if _CALCULATION.search(book):
        return _CALCULATION.sub(rb'\g<0> fullCalcOnLoad="1"', _FULL_CALCULATION.sub(b"", book), count=1)
    *_earlier, last = _BEFORE_CALCULATION.finditer(book)
    return book[: last.end()] + b'<%bcalcPr fullCalcOnLoad="1"/>' % last[1] + book[last.end() :]
