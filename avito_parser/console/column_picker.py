"""The preview's selectors: one over each column of each sheet."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from avito_parser.articles.choices import remembered
from avito_parser.articles.columns import OFFERED_ROLES, Choice
from avito_parser.articles.tables import Table


class ColumnPicker:
    """Sheets with the same headings share their selectors."""

    def __init__(self, posted: Mapping[str, Any]) -> None:
        self._posted = posted

    def __call__(self, table: Table) -> Choice:
        if not self.was_changed(table):
            return remembered(table)
        roles = self._roles(table)
        # A role that was given to a second column leaves the one that had it.
        before = self._posted[_name(table, "was")].split(",")
        newest_last = sorted(range(len(roles)), key=lambda index: before[index : index + 1] != [roles[index]])
        return dict.fromkeys(OFFERED_ROLES) | {
            roles[index]: index for index in newest_last if roles[index] in OFFERED_ROLES
        }

    def was_changed(self, table: Table) -> bool:
        """Left alone, the selectors choose nothing, so the doubts about our own guess stay in the batch's notes."""
        shown = self._posted.get(_name(table, "was"))
        return shown is not None and (_name(table, "own") in self._posted or shown != ",".join(self._roles(table)))

    def _roles(self, table: Table) -> list[str]:
        return [self._posted.get(_name(table, index), "") for index in range(len(table.headings))]

    def grids(self, tables: list[Table]) -> list[dict[str, Any]]:
        firsts = {table.signature: table for table in reversed(tables)}
        return [self._grid(table) for table in tables if firsts[table.signature] is table]

    def _grid(self, table: Table) -> dict[str, Any]:
        taken = {index: role for role, index in table.columns.taken.items()}
        roles = [taken.get(index, "") for index in range(len(table.headings))]
        marks = {_name(table, "was"): ",".join(roles)} | ({_name(table, "own"): 1} if self.was_changed(table) else {})
        return {
            "sheet": table.sheet,
            "doubts": table.columns.doubts,
            "is_remembered": bool(table.choice) and not self.was_changed(table),
            "marks": marks,
            "options": {"": _("not used"), **OFFERED_ROLES},
            "columns": [
                {"name": _name(table, index), "role": role, "heading": heading, "label": table.columns.label(index)}
                for index, (role, heading) in enumerate(zip(roles, table.headings, strict=True))
            ],
            "rows": [[(row.cell(index), role) for index, role in enumerate(roles)] for row in table.shown],
        }


def _name(table: Table, part: str | int) -> str:
    return f"column-{table.signature}-{part}"
