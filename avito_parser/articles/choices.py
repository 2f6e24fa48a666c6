"""The dealer's own choice of which column is which: typed, or remembered."""

import re
from collections.abc import Iterable

from avito_parser.articles.columns import OFFERED_ROLES, Choice
from avito_parser.articles.headings import words_of
from avito_parser.articles.models import ColumnChoice
from avito_parser.articles.tables import Table
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.cell_formats import column_index

_LONGEST_HEADINGS = 1000
# A comma before the next "role=". Any other comma belongs to a heading, as in "cost=Цена, руб".
_BETWEEN_ROLES = re.compile(r",(?=\s*[\w -]+=)")


def remembered(table: Table) -> Choice:
    """What the dealer last chose for a table with these headings."""
    stored = ColumnChoice.objects.filter(pk=table.signature)
    choice = stored.values_list("columns", flat=True).first() or {}
    for role, index in choice.items():
        if index is not None and index >= len(table.headings):
            choice[role] = None
    return choice


def remember(tables: Iterable[Table]) -> None:
    """Store each table's choice. A table with no header cannot be told from the next one, so its choice is not kept."""
    for table in tables:
        if not table.header or table.choice.get("number") is None:
            continue
        headings = ", ".join(heading for heading in table.headings if heading)
        fields = {"headings": headings[:_LONGEST_HEADINGS], "columns": table.choice}
        ColumnChoice.objects.update_or_create(pk=table.signature, defaults=fields)


class TypedChoice:
    """The choice that `--columns ROLE=HEADING,…` makes for each table, over the remembered one.

    A column may also go by its place or its letter, and an empty name means that no column has the role.
    """

    def __init__(self, text: str) -> None:
        self._wanted = _names_by_role(text)
        # The roles whose columns no table has had yet.
        self._unmet = {role for role, name in self._wanted.items() if name}
        self._headings: list[str] = []

    def __call__(self, table: Table) -> Choice:
        self._headings += [heading for heading in table.headings if heading]
        typed: dict[str, int | None] = {}
        for role, name in self._wanted.items():
            index = _find_column(name, table)
            if index is not None or not name:
                typed[role] = index
        places = [index for index in typed.values() if index is not None]
        if len(set(places)) < len(places):
            raise OperatorError("--columns gives one column two roles.")
        self._unmet -= typed.keys()
        kept = {role: index for role, index in remembered(table).items() if index not in places}
        return kept | typed

    def check_all_met(self) -> None:
        """Raise if a column that was named is in none of the file's tables."""
        if not self._unmet:
            return
        name = self._wanted[min(self._unmet)]
        distinct_headings = dict.fromkeys(self._headings)
        headings = ", ".join(f"“{heading}”" for heading in distinct_headings) or "none"
        raise OperatorError(f"The file has no column “{name}”. Its headings: {headings}.")


def _names_by_role(text: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for pair in _BETWEEN_ROLES.split(text):
        if not pair.strip():
            continue
        typed_role, sign, name = pair.partition("=")
        role = re.sub("[ -]", "_", typed_role.strip().lower())
        if not sign or role not in OFFERED_ROLES or role in names:
            roles = ", ".join(OFFERED_ROLES)
            raise OperatorError(f"--columns takes ROLE=HEADING, each role once. The roles are {roles}.")
        names[role] = name.strip()
    return names


def _find_column(name: str, table: Table) -> int | None:
    """The place of the column that has this heading, number or letter."""
    for simplify in (str.casefold, words_of):
        wanted = simplify(name)
        headings = [simplify(heading) for heading in table.headings]
        if wanted and wanted in headings:
            return headings.index(wanted)
    if re.fullmatch(r"[1-9]\d{0,2}", name):
        index = int(name) - 1
    elif re.fullmatch(r"[A-Za-z]{1,2}", name):
        index = column_index(name)
    else:
        return None
    return index if index < len(table.headings) else None
