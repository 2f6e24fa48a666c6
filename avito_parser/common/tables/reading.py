"""A file of any accepted kind, to its rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.archives import ZIP, pack, packed_lists
from avito_parser.common.tables.autoload import autoload_rows
from avito_parser.common.tables.decoding import decode_in_pieces, detect_encoding
from avito_parser.common.tables.delimited import delimited_rows, split_lines
from avito_parser.common.tables.rows import MAX_LINES, MAX_ROWS, Row
from avito_parser.common.tables.workbook import too_many_rows, workbook_rows
from avito_parser.common.tables.xml_spreadsheet import xml_spreadsheet_rows

ENCODINGS = ("utf-8", "cp1251", "cp866", "koi8-r", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
MAX_FILE_BYTES = 30 * 2**20
MAX_LINE_CHARACTERS = 1_000_000
# What old programs leave at the end of a text file.
_PADDING = "\x00\x1a"
# The first bytes of a zip archive, which an xlsx and an ods are too, and of an xls.
BINARY = (ZIP, b"\xd0\xcf\x11\xe0")
# What may stand before an XML file's root: declarations and comments, but no DOCTYPE, and so no entities.
_PROLOGUE = r"\s*+(?:<\?[^>]*+>\s*+|<!--(?>.*?-->)\s*+)*+"
AUTOLOAD = re.compile(rf"{_PROLOGUE}<Ads\b", re.DOTALL)
XML_SPREADSHEET = re.compile(rf"{_PROLOGUE}<(?:\w+:)?Workbook\b", re.DOTALL)
_OTHER_DOCUMENTS = ("%pdf", "{\\rtf", "<!doctype", "<html", "<?xml", "<table", "rar!")


def read_file(path: Path) -> bytes:
    """The file's bytes, unless there are too many."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise OperatorError(f"Cannot read {path}: {error.strerror}.") from error
    check_size(len(data))
    return data


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OperatorError(_("The file is larger than %d MB. Split it.") % (MAX_FILE_BYTES >> 20))


def recode(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The bytes to import, in UTF-8 if an encoding is chosen, and the name of the file's. A workbook has none."""
    lists = _lists_in(data)
    if not lists:
        return _recode_text(data, chosen)
    recoded = {}
    encodings = set()
    for name, content in lists.items():
        recoded[name], encoding = _recode_text(content, chosen)
        if encoding:
            encodings.add(encoding)
    if chosen:
        data = pack(recoded)
    return data, ", ".join(sorted(encodings))


def _lists_in(data: bytes, sharers: int = 1) -> dict[str, bytes] | None:
    """An archive's lists by name, or None if the file is no archive."""
    if not data.startswith(ZIP):
        return None
    return packed_lists(data, sharers)


def _recode_text(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    if data.startswith(BINARY):
        return data, ""
    if chosen:
        text = data.decode(chosen, errors="replace").removeprefix("\ufeff")
        return text.encode("utf-8-sig"), chosen
    return data, detect_encoding(data).removesuffix("-sig")


def read_rows(data: bytes, unsplit: re.Pattern[str] | None = None) -> Iterator[Row]:
    """The rows that are not blank. The kind of file is told by its content, not by its name.

    `unsplit` matches values of a text file that may hold a separator without being quoted.
    """
    check_size(len(data))
    lists = _lists_in(data)
    rows = _packed_rows(lists, unsplit) if lists else _rows(data, unsplit)
    filled_rows = (row for row in rows if any(row.cells))
    for count, row in enumerate(filled_rows, start=1):
        _check_length(count)
        yield row


def _packed_rows(lists: dict[str, bytes], unsplit: re.Pattern[str] | None) -> Iterator[Row]:
    """The rows of an archive's lists. Where it has several, each sheet's name begins with its file's."""
    for data in lists.values():
        if _lists_in(data, sharers=len(lists)):
            raise OperatorError(_("This archive holds another. Unpack it first."))
    for name, data in lists.items():
        for row in _rows(data, unsplit):
            if len(lists) > 1:
                row = replace(row, sheet=f"{name} {row.sheet}".strip())
            yield row


def _rows(data: bytes, unsplit: re.Pattern[str] | None) -> Iterator[Row]:
    if data.startswith(BINARY):
        return workbook_rows(data)
    encoding = detect_encoding(data)
    pieces = partial(decode_in_pieces, data, encoding)
    start = next(pieces(), "").rstrip(_PADDING)
    if AUTOLOAD.match(start):
        return autoload_rows(pieces)
    if XML_SPREADSHEET.match(start):
        return xml_spreadsheet_rows(pieces)
    if _is_another_kind(start):
        raise OperatorError(_("This is not a txt, csv, xlsx, xls, ods or zip file, nor an Avito Autoload feed."))
    # A quick pass first, so that a file past a limit is refused before any of it is used.
    filled_lines = sum(1 for line in _lines(pieces()) if line.strip(" \t;,"))
    _check_length(filled_lines)
    return delimited_rows(_lines(pieces()), unsplit)


def _is_another_kind(start: str) -> bool:
    """Whether a file that begins so is binary, or a document such as a PDF or a web page."""
    if "\x00" in start[:4096]:
        return True
    opening = start[:100].lstrip().lower()
    return opening.startswith(_OTHER_DOCUMENTS)


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    """The lines of a text that comes in pieces. The whole text and its lines would take five times the file's size."""
    count = 0
    unfinished = ""
    for piece in pieces:
        text = unfinished + piece
        # A line's ending may go on in the next piece.
        settled = text.removesuffix("\r").removesuffix("\r")
        lines = split_lines(settled)
        # Only the first line can be longer than a piece.
        if len(lines[0]) > MAX_LINE_CHARACTERS:
            raise OperatorError(_("Line %d is too long. Put each value on a line of its own.") % (count + 1))
        unfinished = lines.pop() + text[len(settled) :]
        count += len(lines)
        if count > MAX_LINES + 1:
            raise too_many_rows()
        yield from lines
    yield from split_lines(unfinished.rstrip(_PADDING))


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise too_many_rows()
