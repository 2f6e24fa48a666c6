"""A file of any accepted kind, to its rows."""

import re
from collections.abc import Iterator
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
_PADDING = "\x00\x1a"
BINARY = (ZIP, b"\xd0\xcf\x11\xe0")
# With no room for a DOCTYPE, and so for entities.
_PROLOGUE = r"\s*+(?:<\?[^>]*+>\s*+|<!--(?>.*?-->)\s*+)*+"
AUTOLOAD = re.compile(rf"{_PROLOGUE}<Ads\b", re.DOTALL)
XML_SPREADSHEET = re.compile(rf"{_PROLOGUE}<(?:\w+:)?Workbook\b", re.DOTALL)
_OTHER_DOCUMENTS = ("%pdf", "{\\rtf", "<!doctype", "<html", "<?xml", "<table", "rar!")


def read_file(path: Path) -> bytes:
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
    """The bytes to import, and the name of the file's encoding. A workbook has none."""
    if data.startswith(ZIP) and (lists := packed_lists(data)):
        recoded = {name: _recode_text(each, chosen) for name, each in lists.items()}
        names = ", ".join(sorted({encoding for _data, encoding in recoded.values() if encoding}))
        return pack({name: each for name, (each, _encoding) in recoded.items()}) if chosen else data, names
    return _recode_text(data, chosen)


def _recode_text(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    if data.startswith(BINARY):
        return data, ""
    if chosen:
        return data.decode(chosen, errors="replace").removeprefix("\ufeff").encode("utf-8-sig"), chosen
    return data, detect_encoding(data).removesuffix("-sig")


def read_rows(data: bytes, unsplit: re.Pattern[str] | None = None) -> Iterator[Row]:
    """The rows that are not blank. The kind of file is told by its content, not by its name."""
    check_size(len(data))
    lists = packed_lists(data) if data.startswith(ZIP) else None
    rows = _packed_rows(lists, unsplit) if lists else _rows(data, unsplit)
    for count, row in enumerate((row for row in rows if any(row.cells)), start=1):
        _check_length(count)
        yield row


def _packed_rows(lists: dict[str, bytes], unsplit: re.Pattern[str] | None) -> Iterator[Row]:
    if any(data.startswith(ZIP) and packed_lists(data, len(lists)) for data in lists.values()):
        raise OperatorError(_("This archive holds another. Unpack it first."))
    for name, data in lists.items():
        rows = _rows(data, unsplit)
        yield from (replace(row, sheet=f"{name} {row.sheet}".strip()) for row in rows) if len(lists) > 1 else rows


def _rows(data: bytes, unsplit: re.Pattern[str] | None) -> Iterator[Row]:
    if data.startswith(BINARY):
        return workbook_rows(data)
    encoding = detect_encoding(data)
    start = next(decode_in_pieces(data, encoding), "").rstrip(_PADDING)
    if AUTOLOAD.match(start):
        return autoload_rows(partial(decode_in_pieces, data, encoding))
    if XML_SPREADSHEET.match(start):
        return xml_spreadsheet_rows(partial(decode_in_pieces, data, encoding))
    if "\x00" in start[:4096] or start[:100].lstrip().lower().startswith(_OTHER_DOCUMENTS):
        raise OperatorError(_("This is not a txt, csv, xlsx, xls, ods or zip file, nor an Avito Autoload feed."))
    # A quick pass first, so that a file past a limit is refused before any of it is used.
    _check_length(sum(1 for line in _lines(data, encoding) if line.strip(" \t;,")))
    return delimited_rows(_lines(data, encoding), unsplit)


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    """A piece at a time, since the whole text and its lines would take five times the file's size."""
    done, rest = 0, ""
    for piece in decode_in_pieces(data, encoding):
        text = rest + piece
        # A line's ending may go on in the next piece.
        settled = text.removesuffix("\r").removesuffix("\r")
        *lines, last = split_lines(settled)
        if len(next(iter(lines), last)) > MAX_LINE_CHARACTERS:
            raise OperatorError(_("Line %d is too long. Put each value on a line of its own.") % (done + 1))
        done, rest = done + len(lines), last + text[len(settled) :]
        if done > MAX_LINES + 1:
            raise too_many_rows()
        yield from lines
    yield from split_lines(rest.rstrip(_PADDING))


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise too_many_rows()
