from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    sheet: str = ""
    # The line as typed, for values that may hold the separator. Empty in a workbook.
    source: str = ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def text(self) -> str:
        return self.source or " ".join(self.filled)
