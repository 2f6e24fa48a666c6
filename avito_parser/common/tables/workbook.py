"""Rows of an xlsx workbook, with each cell as the text that its author meant."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line

MAX_UNPACKED_BYTES = 200 * 2**20
_MAX_COLUMNS = 100
_EXACT_DIGITS = 15
_ZERO_PADDED = re.compile(r"0+")


def workbook_rows(data: bytes) -> Iterator[Row]:
    try:
        yield from _visible_rows(data)
    except OperatorError:
        raise
    except Exception as error:  # openpyxl raises almost anything at a damaged file
        raise OperatorError(_("This file is damaged or is not an xlsx workbook. Save it again as xlsx.")) from error


def _visible_rows(data: bytes) -> Iterator[Row]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise OperatorError(_("The workbook unpacks to over %d MB. Split it.") % (MAX_UNPACKED_BYTES >> 20))
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        # Some programs write a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        for line, cells in enumerate(sheet.iter_rows(), start=1):
            yield Row(line, [_cell_text(cell) for cell in cells[:_MAX_COLUMNS]], sheet.title if sheets[1:] else "")


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return one_line(str(value))
    if abs(value) >= 10**_EXACT_DIGITS:
        # Excel has already replaced the last digits with zeros, so show it as Excel does.
        return f"{value:.5E}"
    if value != int(value):
        return f"{value:.15g}"
    width = len(cell.number_format) if _ZERO_PADDED.fullmatch(cell.number_format or "") else 0
    return str(int(value)).zfill(width)
