"""A sheet's layout: its columns, each with the way to get its cell from a row."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.tables.writing import Cell, Column, Sheet

Layout = list[tuple[Column, Callable[[Any], Cell]]]


def sheet_of(name: str, layout: Layout, rows: Iterable[Any], notice: str = "") -> Sheet:
    """A sheet of these rows. The notice stands above its headings."""
    if settings.DEMO:
        notice = " ".join([_("Demo: these listings and prices are made up."), notice]).strip()
    columns = [column for column, _cell_of in layout]
    return Sheet(name, columns, _cells_of(rows, layout), notice)


def _cells_of(rows: Iterable[Any], layout: Layout) -> Iterator[list[Cell]]:
    for row in rows:
        yield [cell_of(row) for _column, cell_of in layout]
