"""The rows of a list in which each value may stand once."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from django.utils.translation import gettext as _

from avito_parser.common.tables.columns import Layout, Record, read_records
from avito_parser.common.tables.report import BadValue, ImportReport

Key = TypeVar("Key", str, int)


def distinct_records(
    data: bytes, layout: Layout, report: ImportReport, read_key: Callable[[str], Key]
) -> Iterator[tuple[Key, Record]]:
    """A row whose key raises BadValue is refused, and one that repeats a key is skipped."""
    first_lines: dict[Key, int] = {}
    for row, values in read_records(data, layout, report):
        typed = values[layout.key]
        try:
            key = read_key(typed)
        except BadValue as error:
            report.note("refused", row, str(error), typed or row.text)
            continue
        if first_line := first_lines.get(key):
            report.note("skipped", row, _("it repeats line %d") % first_line, typed)
        else:
            first_lines[key] = row.line
            yield key, (row, values)
