"""A file of any accepted kind, to its rows."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.decoding import decode_in_pieces, detect_encoding
from avito_parser.common.tables.delimited import delimited_rows, split_lines
from avito_parser.common.tables.rows import Row
from avito_parser.common.tables.workbook import workbook_rows

ENCODINGS = ("utf-8", "cp1251", "cp866", "koi8-r", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
MAX_FILE_BYTES = 30 * 2**20
MAX_ROWS = 500_000
MAX_LINE_CHARACTERS = 1_000_000
# Excel may pad a CSV with blank rows to the end of its sheet.
_MAX_LINES = 2**20 + 1
_PADDING = "\x00\x1a"
_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_EXCEL = b"\xd0\xcf\x11\xe0"
_OTHER_DOCUMENTS = ("%pdf", "{\\rtf", "<!doctype", "<html", "<?xml", "<table")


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
    if data.startswith((_ZIP, _OLD_OR_LOCKED_EXCEL)):
        return data, ""
    if chosen:
        return data.decode(chosen, errors="replace").removeprefix("\ufeff").encode("utf-8-sig"), chosen
    return data, detect_encoding(data).removesuffix("-sig")


def read_rows(data: bytes, unsplit: re.Pattern[str] | None = None) -> Iterator[Row]:
    """The rows that are not blank. The kind of file is told by its content, not by its name."""
    check_size(len(data))
    if data.startswith(_OLD_OR_LOCKED_EXCEL):
        raise OperatorError(_("This is an old xls workbook, or one with a password. Save it as plain xlsx or csv."))
    rows = workbook_rows(data) if data.startswith(_ZIP) else _text_rows(data, unsplit)
    for count, row in enumerate((row for row in rows if any(row.cells)), start=1):
        _check_length(count)
        yield row


def _text_rows(data: bytes, unsplit: re.Pattern[str] | None) -> Iterator[Row]:
    encoding = detect_encoding(data)
    start = next(decode_in_pieces(data, encoding), "").rstrip(_PADDING)
    if "\x00" in start[:4096] or start[:100].lstrip().lower().startswith(_OTHER_DOCUMENTS):
        raise OperatorError(_("This is not a txt, csv or xlsx file."))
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
        if done > _MAX_LINES:
            raise _too_many_rows()
        yield from lines
    yield from split_lines(rest.rstrip(_PADDING))


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise _too_many_rows()


def _too_many_rows() -> OperatorError:
    return OperatorError(_("The file has more than %d rows. Split it.") % MAX_ROWS)
