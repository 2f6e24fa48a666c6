"""The selectors of an upload's preview: one over each column of each sheet, for choosing the column's role."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from avito_parser.articles.choices import remembered
from avito_parser.articles.columns import OFFERED_ROLES, Choice
from avito_parser.articles.tables import Table


class ColumnPicker:
    """Reads the posted selectors, and describes the next ones. Sheets with the same headings share their selectors.

    Two hidden fields go with them: "was" lists the roles as they were shown, and "own" says that the dealer has
    changed them in an earlier preview.
    """

    def __init__(self, posted: Mapping[str, Any]) -> None:
        self._posted = posted

    def __call__(self, table: Table) -> Choice:
        """The column for each role: as picked now, or else as remembered for these headings."""
        if not self.was_changed(table):
            return remembered(table)
        shown_roles = self._posted[_field_name(table, "was")].split(",")
        shown = dict(enumerate(shown_roles))
        kept = {}
        changed = {}
        for index, role in enumerate(self._posted_roles(table)):
            if role not in OFFERED_ROLES:
                continue
            if role == shown.get(index):
                kept[role] = index
            else:
                changed[role] = index
        # A role that was given to a second column leaves the one that had it.
        return dict.fromkeys(OFFERED_ROLES) | kept | changed

    def was_changed(self, table: Table) -> bool:
        """Whether the dealer has changed any selector of the table.

        Left alone, the selectors choose nothing, so the doubts about our own guess stay in the batch's notes.
        """
        shown = self._posted.get(_field_name(table, "was"))
        if shown is None:
            return False
        if _field_name(table, "own") in self._posted:
            return True
        return shown != ",".join(self._posted_roles(table))

    def _posted_roles(self, table: Table) -> list[str]:
        roles = []
        for index in range(len(table.headings)):
            name = _field_name(table, index)
            roles.append(self._posted.get(name, ""))
        return roles

    def grids(self, tables: list[Table]) -> list[dict[str, Any]]:
        """What the template shows: a grid for the first sheet with each set of headings."""
        grids = {}
        for table in tables:
            if table.signature not in grids:
                grids[table.signature] = self._grid(table)
        return list(grids.values())

    def _grid(self, table: Table) -> dict[str, Any]:
        role_of_column = {index: role for role, index in table.columns.taken.items()}
        roles = [role_of_column.get(index, "") for index in range(len(table.headings))]
        was_changed = self.was_changed(table)
        hidden_fields: dict[str, str | int] = {_field_name(table, "was"): ",".join(roles)}
        if was_changed:
            hidden_fields[_field_name(table, "own")] = 1
        rows = []
        for row in table.shown:
            rows.append([(row.cell(index), role) for index, role in enumerate(roles)])
        return {
            "sheet": table.sheet,
            "doubts": table.columns.doubts,
            "is_remembered": bool(table.choice) and not was_changed,
            "marks": hidden_fields,
            "options": {"": _("not used"), **OFFERED_ROLES},
            "columns": [_selector(table, index, role) for index, role in enumerate(roles)],
            "rows": rows,
        }


def _selector(table: Table, index: int, role: str) -> dict[str, Any]:
    return {
        "name": _field_name(table, index),
        "role": role,
        "heading": table.headings[index],
        "label": table.columns.label(index),
    }


def _field_name(table: Table, suffix: str | int) -> str:
    return f"column-{table.signature}-{suffix}"
