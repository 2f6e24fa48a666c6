from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

MAX_ROWS = 500_000
# As in Excel, which may pad a CSV with blank rows to the end of its sheet.
MAX_LINES = 2**20
MAX_COLUMNS = 2**14
MAX_UNPACKED_BYTES = 200 * 2**20


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    sheet: str = ""
    # The line as typed, for values that may hold the separator. Empty in a workbook.
    source: str = ""
    # The cells as the file has them: text untrimmed, a number as a number, a date as {"date": ISO}.
    values: Sequence[Any] = field(default=(), compare=False)
    hidden: bool = field(default=False, compare=False)

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def text(self) -> str:
        return self.source or " ".join(self.filled)

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def figure(self, index: int) -> float | None:
        """What a workbook holds as a number, and so cannot be misread."""
        value = self.values[index] if index < len(self.values) else None
        return value if type(value) in (int, float) else None
