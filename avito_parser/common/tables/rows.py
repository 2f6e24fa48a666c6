"""A row of a table, whatever kind of file it came from, and the limits on a table's size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Any

MAX_ROWS = 500_000
# As in Excel, which may pad a CSV with blank rows to the end of its sheet.
MAX_LINES = 2**20
MAX_COLUMNS = 2**14
MAX_UNPACKED_BYTES = 200 * 2**20


@dataclass(frozen=True, slots=True)
class Row:
    """One row: its line from 1, and its cells as tidy text. `sheet` is empty where a file has only one."""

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
        """The cell at this place, or an empty text if there is none."""
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def figure(self, index: int) -> float | None:
        """The cell's value if a workbook holds it as a number, and so it cannot be misread."""
        value = self.values[index] if index < len(self.values) else None
        return value if type(value) in (int, float) else None


def by_sheet(rows: Iterable[Row], head_size: int) -> Iterator[tuple[list[Row], Iterator[Row]]]:
    """For each sheet, its first rows to look ahead at, and all its rows. Read those before asking for the next."""
    for _sheet, sheet_rows in groupby(rows, key=lambda row: row.sheet):
        head = list(islice(sheet_rows, head_size))
        yield head, chain(head, sheet_rows)  # noqa: B031
