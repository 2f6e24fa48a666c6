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
from avito_parser.pricing.files.cells import Change, Span, price_is_formula, price_not_found, spliced

_BOOK = "xl/workbook.xml"
_RELATIONS = "xl/_rels/workbook.xml.rels"
# Any tag may have a namespace's prefix, as in <x:c>. A pattern's group 1 is that prefix.
# A cell's start tag, such as <c r="B2" t="s">.
_CELL_TAG = re.compile(rb"<(\w+:|)c\b[^>]*>")
# A cell's type, such as t="s".
_TYPE = re.compile(rb"""\st\s*=\s*["']\w*["']""")
# The start of a formula's tag, <f>.
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
# A range of cells, such as B2:C9.
_RANGE = re.compile(r"(?P<left>[A-Z]+)(?P<top>\d+):(?P<right>[A-Z]+)(?P<bottom>\d+)")
# The start of <calcPr>, the workbook's settings for formulas, and the one of them that we set.
_CALCULATION = re.compile(rb"<(?:\w+:)?calcPr\b")
_FULL_CALCULATION = re.compile(rb"""\sfullCalcOnLoad\s*=\s*["']\w*["']""")
# The end of an element that precedes <calcPr>, such as </sheets> or <definedNames/>.
_BEFORE_CALCULATION = re.compile(
    rb"<(?=/|[\w:]+\s*/>)/?(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)\s*/?>"
)


def unwritable_kind() -> OperatorError:
    return OperatorError(
        _("Prices can be written only to an xlsx, a CSV or an XML feed. Unpack this file, or save it as xlsx.")
    )


class Workbook:
    """An xlsx file: a zip archive, with a member of XML for each sheet."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        # 1C spells the names in its own case, and some programs with backslashes.
        self._names: dict[str, str] = {}
        for name in self._archive.namelist():
            usual_name = name.lower().replace("\\", "/")
            self._names[usual_name] = name
        if _BOOK not in self._names:
            raise unwritable_kind()
        if any(name.startswith("_xmlsignatures/") for name in self._names):
            raise OperatorError(_("This workbook is signed, and a new price would break the signature."))
        self._columns: dict[tuple[str, int], _Column] = {}

    def find(self, row: Row, column: int, heading: str) -> Span:
        """Where the row's price stands."""
        key = (row.sheet, column)
        if key not in self._columns:
            self._columns[key] = self._read_column(row.sheet, column)
        return self._columns[key].find(row.line)

    def _read_column(self, sheet_name: str, column: int) -> "_Column":
        try:
            member = self._member_of(sheet_name)
            with self._archive.open(member) as file:
                return _Column(file, member, column)
        except (KeyError, ValueError, ParseError, expat.ExpatError, zipfile.BadZipFile) as error:
            raise damaged() from error

    def _member_of(self, sheet_name: str) -> str:
        """The member of the archive that holds this sheet. The importer leaves the only visible sheet unnamed."""
        targets = {}
        for relation in self._parsed(_RELATIONS):
            targets[relation.get("Id")] = relation.get("Target", "")

        matching = []
        for element in self._parsed(_BOOK).iterfind("{*}sheets/{*}sheet"):
            sheet = attributes_of(element)
            is_visible = sheet.get("state", "visible") == "visible"
            if is_visible and sheet_name in ("", one_line(sheet["name"])):
                matching.append(sheet)
        if len(matching) != 1:
            raise damaged()

        target = targets[matching[0]["id"]].lower()
        within_xl = target.removeprefix("/").removeprefix("xl/")
        return self._names["xl/" + within_xl]

    def _parsed(self, name: str) -> Any:
        xml = self._archive.read(self._names[name])
        return fromstring(xml)

    def write(self, file: IO[bytes], changes: Sequence[Change]) -> None:
        """Write the whole workbook with these changes."""
        must_recalculate = bool(changes) and self._has_formulas()
        with zipfile.ZipFile(file, "w") as output:
            output.comment = self._archive.comment
            for member in self._archive.infolist():
                data = self._archive.read(member)
                if must_recalculate and member.filename == self._names[_BOOK]:
                    data = _recalculating(data)
                replacements = []
                for change in changes:
                    if change.span.member == member.filename:
                        replacements.append((change.span, _new_cell(data, change)))
                with output.open(copy.copy(member), "w") as written:
                    written.writelines(spliced(data, replacements))

    def _has_formulas(self) -> bool:
        for usual_name, name in self._names.items():
            may_be_sheet = usual_name.startswith("xl/") and usual_name.endswith(".xml")
            if may_be_sheet and _FORMULA.search(self._archive.read(name)):
                return True
        return False


class _Column:
    """One column of a sheet: each cell from its start tag up to its end tag, and which cells formulas fill."""

    def __init__(self, file: IO[bytes], member: str, wanted: int) -> None:
        self._member = member
        self._wanted = wanted
        self._spans: dict[int, Span] = {}
        self._formulas: set[int] = set()
        self._formula_ranges: list[range] = []
        # Where the parser is.
        self._line = 0
        self._column = 0
        self._cell_start = 0
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartDoctypeDeclHandler = self._refuse_entities
        self._parser.StartElementHandler = self._open
        self._parser.ParseFile(file)

    def find(self, line: int) -> Span:
        if line in self._formulas or any(line in lines for lines in self._formula_ranges):
            raise price_is_formula()
        if line not in self._spans:
            raise price_not_found()
        return self._spans[line]

    def _refuse_entities(self, *_about: object) -> None:
        raise damaged()

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            self._open_cell(attributes)
        elif tag == "row":
            self._line = int(attributes.get("r", self._line + 1))
            self._column = -1
        elif tag == "f":
            self._note_formula(attributes)

    def _open_cell(self, attributes: dict[str, str]) -> None:
        # A cell with no address, such as "B2", follows the one before.
        if address := attributes.get("r"):
            letters = address.rstrip("0123456789")
            self._column = column_index(letters)
        else:
            self._column += 1
        if self._column == self._wanted:
            self._cell_start = self._parser.CurrentByteIndex
            self._parser.EndElementHandler = self._close

    def _close(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            self._spans[self._line] = Span(self._cell_start, self._parser.CurrentByteIndex, self._member)
            self._parser.EndElementHandler = None

    def _note_formula(self, attributes: dict[str, str]) -> None:
        if self._column == self._wanted:
            self._formulas.add(self._line)
        # A shared formula stands in each of its cells, but an array formula only in the first of those that it fills.
        if attributes.get("t") == "shared":
            return
        filled = _RANGE.fullmatch(attributes.get("ref", ""))
        if filled and column_index(filled["left"]) <= self._wanted <= column_index(filled["right"]):
            lines = range(int(filled["top"]), int(filled["bottom"]) + 1)
            self._formula_ranges.append(lines)


def _new_cell(sheet: bytes, change: Change) -> bytes:
    """The cell's XML with the new price, up to its end tag. A number stays a number, and a text a text."""
    found = _CELL_TAG.match(sheet, change.span.start)
    if not found:
        raise damaged()
    start_tag = found[0]
    prefix = found[1].decode()
    if not isinstance(change.value, str):
        number = f"<{prefix}v>{change.new.normalize():f}</{prefix}v>"
        return start_tag + number.encode()

    # The text goes into the cell itself, since other cells may share the old one.
    text = escape(respell(change.value, change.old, change.new))
    inline = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    untyped_tag = _TYPE.sub(b"", start_tag).removesuffix(b">")
    return untyped_tag + b' t="inlineStr">' + inline.encode()


def _recalculating(book: bytes) -> bytes:
    """The workbook's XML, asking Excel to work out every formula when it opens the file."""
    if _CALCULATION.search(book):
        without_setting = _FULL_CALCULATION.sub(b"", book)
        return _CALCULATION.sub(rb'\g<0> fullCalcOnLoad="1"', without_setting, count=1)
    # The schema puts <calcPr> right after the last of them.
    preceding = list(_BEFORE_CALCULATION.finditer(book))[-1]
    prefix = preceding[1]
    position = preceding.end()
    return book[:position] + b'<%bcalcPr fullCalcOnLoad="1"/>' % prefix + book[position:]
