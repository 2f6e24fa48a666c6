"""Posted numbers become a table, so that they meet the same reader and checks as an upload."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from avito_parser.common.tables.report import ImportReport
from avito_parser.common.text import one_line
from avito_parser.console.api.schemas import PartIn

_FIRST_LINE = 2


def as_table(numbers: Sequence[str | PartIn]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t")
    # The last column keeps an empty number from passing for a blank line.
    writer.writerow(["number", "brand", "name", "cost", "row"])
    for given in numbers:
        part = PartIn(number=given) if isinstance(given, str) else given
        cost = f"{part.cost:.2f}" if isinstance(part.cost, float) else part.cost
        writer.writerow([*(one_line(cell or "") for cell in (part.number, part.brand, part.name, cost)), "-"])
    return table.getvalue().encode("utf-8-sig", errors="replace")


def notes_json(report: ImportReport) -> list[dict[str, Any]]:
    return [
        {"index": note.line - _FIRST_LINE} | {name: getattr(note, name) for name in ("kind", "line", "value", "reason")}
        for note in report.notes
    ]
