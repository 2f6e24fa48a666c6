"""The dealer's own word on which column is which: typed, or remembered."""

import re
from collections.abc import Iterable

from avito_parser.articles.columns import OFFERED_ROLES, Choice
from avito_parser.articles.headings import words_of
from avito_parser.articles.models import ColumnChoice
from avito_parser.articles.tables import Table
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.cell_formats import column_index


def remembered(table: Table) -> Choice:
    kept = ColumnChoice.objects.filter(pk=table.signature).values_list("columns", flat=True).first() or {}
    return {role: index if index is None or index < len(table.headings) else None for role, index in kept.items()}


def remember(tables: Iterable[Table]) -> None:
    """A file with no header cannot be told from the next one, so its choice is not kept."""
    for table in tables:
        if table.header and table.choice.get("number") is not None:
            about = {"headings": ", ".join(filter(None, table.headings))[:1000], "columns": table.choice}
            ColumnChoice.objects.update_or_create(pk=table.signature, defaults=about)


class TypedChoice:
    """`ROLE=HEADING,…`, where a column may also go by its place or its letter, and an empty one means none."""

    def __init__(self, text: str) -> None:
        pairs = [each.partition("=") for each in re.split(r",(?=\s*[\w -]+=)", text) if each.strip()]
        self._wanted = {re.sub("[ -]", "_", role.strip().lower()): name.strip() for role, _sign, name in pairs}
        if len(self._wanted.keys() & OFFERED_ROLES) < len(pairs) or not all(sign for _role, sign, _name in pairs):
            raise OperatorError(
                f"--columns takes ROLE=HEADING, each role once. The roles are {', '.join(OFFERED_ROLES)}."
            )
        self._unmet = {role for role, name in self._wanted.items() if name}
        self._headings: list[str] = []

    def __call__(self, table: Table) -> Choice:
        self._headings += filter(None, table.headings)
        found = {role: _find(name, table) for role, name in self._wanted.items()}
        typed = {role: index for role, index in found.items() if index is not None or not self._wanted[role]}
        columns = [index for index in typed.values() if index is not None]
        if len(set(columns)) < len(columns):
            raise OperatorError("--columns gives one column two roles.")
        self._unmet -= typed.keys()
        return {role: index for role, index in remembered(table).items() if index not in columns} | typed

    def check_all_met(self) -> None:
        for role in sorted(self._unmet):
            headings = ", ".join(f"“{each}”" for each in dict.fromkeys(self._headings)) or "none"
            raise OperatorError(f"The file has no column “{self._wanted[role]}”. Its headings: {headings}.")


def _find(name: str, table: Table) -> int | None:
    for spell in (str.casefold, words_of):
        if spell(name) and spell(name) in (headings := list(map(spell, table.headings))):
            return headings.index(spell(name))
    if not re.fullmatch(r"[1-9]\d{0,2}|[A-Za-z]{1,2}", name):
        return None
    index = int(name) - 1 if name.isdecimal() else column_index(name)
    return index if index < len(table.headings) else None
