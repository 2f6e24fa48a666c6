"""What an import did with each line."""

from dataclasses import dataclass, field
from typing import Literal

from django.utils.translation import gettext as _

from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line

Kind = Literal["refused", "skipped", "warning"]
_SHOWN_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Note:
    """Why a line was refused or skipped, or what was wrong with a line that was read."""

    kind: Kind
    sheet: str
    line: int
    value: str
    reason: str

    def __str__(self) -> str:
        kinds = {"refused": _("refused"), "skipped": _("skipped"), "warning": _("warning")}
        place = _("line %d") % self.line
        if self.sheet:
            place = f"{self.sheet}, {place}"
        outcome = kinds[self.kind]
        if self.value:
            outcome = f"{outcome} {self.value}"
        return f"{place}: {outcome}: {self.reason}"


@dataclass
class ImportReport:
    """How many rows an import added, and its notes on the lines."""

    added: int = 0
    notes: list[Note] = field(default_factory=list)

    def note(self, kind: Kind, row: Row, reason: str, value: str = "") -> None:
        shown = one_line(value[:_SHOWN_CHARACTERS])
        self.notes.append(Note(kind, row.sheet, row.line, shown, reason))

    def count(self, kind: Kind) -> int:
        return sum(note.kind == kind for note in self.notes)

    @property
    def summary(self) -> str:
        counts = {"added": self.added, "skipped": self.count("skipped"), "refused": self.count("refused")}
        return _("Added %(added)d, skipped %(skipped)d, refused %(refused)d.") % counts


class BadValue(ValueError):
    """A cell that cannot be used. Its text is the reason."""
