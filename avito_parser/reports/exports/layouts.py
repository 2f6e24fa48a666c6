"""A sheet's layout: its columns, each with the way to get its cell from a row."""

from collections.abc import Callable, Iterable
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.tables.writing import Cell, Column, Sheet

Layout = list[tuple[Column, Callable[[Any], Cell]]]


def sheet_of(name: str, layout: Layout, rows: Iterable[Any], notice: str = "") -> Sheet:
    if settings.DEMO:
        notice = " ".join([_("Demo: these listings and prices are made up."), notice]).strip()
    columns = [column for column, _cell_of in layout]
    cells = ([cell_of(row) for _column, cell_of in layout] for row in rows)
    return Sheet(name, columns, cells, notice)
