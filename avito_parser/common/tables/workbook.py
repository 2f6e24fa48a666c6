"""Rows of an xlsx, xls or ods workbook, with each cell as the text that its author meant."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables import sheets
from avito_parser.common.tables.rows import MAX_ROWS, Row

_LEAST_SECONDS = 15
_SECONDS_A_MEGABYTE = 20


def workbook_rows(data: bytes) -> Iterator[Row]:
    """The rows of every sheet, which the program in `sheets` reads in a process of its own."""
    with tempfile.TemporaryFile() as lines:
        try:
            code = subprocess.run(
                [sys.executable, "-m", sheets.__name__],
                input=data,
                stdout=lines,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                timeout=_LEAST_SECONDS + _SECONDS_A_MEGABYTE * len(data) / 2**20,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            code = -1
        if code:
            raise _refusal(code)
        lines.seek(0)
        for sheet, hidden, line, cells, values in map(json.loads, lines):
            yield Row(line, cells, sheet, values=values, hidden=hidden)


def _refusal(code: int) -> OperatorError:
    if code == sheets.LOCKED:
        return OperatorError(_("This workbook has a password. Save it without one."))
    if code == sheets.DAMAGED:
        return damaged()
    if code == sheets.TOO_LONG:
        return too_many_rows()
    return too_many_cells()


def too_many_cells() -> OperatorError:
    return OperatorError(
        _("A sheet is too large, or claims rows or columns far beyond its list. Copy the list to a new workbook.")
    )


def damaged() -> OperatorError:
    return OperatorError(
        _("This file is damaged, claims too many cells, or is not a workbook or a zip archive. Save it again.")
    )


def too_many_rows() -> OperatorError:
    return OperatorError(_("The file has more than %d rows. Split it.") % MAX_ROWS)
