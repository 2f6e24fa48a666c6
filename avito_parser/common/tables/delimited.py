"""Rows of a text file, whatever separates its columns."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line

_SEPARATORS = ("\t", ";", "|", ",")
_ALIGNED = re.compile(r"(?<=\S) {2,}(?=\S)")
_DECLARED = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_COMMA_EXPONENT = re.compile(r"(?<![^,\s])(\d,\d+[EeЕе]\+\d+)(?![^,\s])")
_FORCED_TEXT = re.compile(r"""="(.*)"|'(.*)""")
_LINES_IN_A_CELL = 30
_SAMPLE_LINES = 200


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\r\n|\r\n|\r|\n", text)


def delimited_rows(lines: Iterable[str], unsplit: re.Pattern[str] | None = None) -> Iterator[Row]:
    """The marks within what `unsplit` matches say nothing about the separator."""
    # `tee` gives a look ahead, and keeps only the lines between its two ends.
    unread, ahead = tee(lines)
    first = next(ahead, "")
    declared = _DECLARED.fullmatch(first.strip(" \r"))
    sample = (unsplit.sub("x", line) if unsplit else line for line in chain([first], ahead))
    separator = declared[1] if declared else _find_separator(sample)
    number = 1 + _skip(unread, 1 if declared else 0)
    while (line := next(unread, None)) is not None:
        unread, ahead = tee(unread)
        cells, taken = _split_record(line, ahead, separator)
        yield Row(number, [_unwrap(one_line(cell)) for cell in cells], source=line.strip(), values=cells)
        number += 1 + _skip(unread, taken - 1)


def _skip(lines: Iterator[str], count: int) -> int:
    return len(list(islice(lines, count)))


def _find_separator(lines: Iterable[str]) -> str:
    """The separator that most lines have, else the commonest. A space stands for columns aligned with spaces."""
    typed = islice(filter(str.strip, lines), _SAMPLE_LINES)
    sample = [_QUOTED.sub("x", _COMMA_EXPONENT.sub("x", line)) for line in typed]
    having = {mark: sum(mark in line.rstrip("\t") for line in sample) for mark in _SEPARATORS}
    having[" "] = sum(bool(_ALIGNED.search(line)) for line in sample)
    usual = (mark for mark, lines_with_it in having.items() if lines_with_it > len(sample) / 2)
    return next(usual, max(_SEPARATORS, key=having.__getitem__))


def _split_record(line: str, ahead: Iterator[str], separator: str) -> tuple[list[str], int]:
    """The cells, and how many lines they took."""
    if separator == " ":
        return _ALIGNED.split(line), 1
    if separator == ",":
        line = _COMMA_EXPONENT.sub(r'"\1"', line)
    if '"' not in line:
        return line.split(separator), 1
    following = (f"{each}\n" for each in islice(chain([line], ahead), _LINES_IN_A_CELL))
    reader = csv.reader(following, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        cells = []
    # A stray quote must not swallow the lines after it, even if an inch mark seems to close it.
    if cells and not any(_holds_a_row(cell, separator, len(cells)) for cell in cells if reader.line_num > 1):
        return cells, reader.line_num
    mark = re.escape(separator)
    loose = re.finditer(rf'{mark}(?: *"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))', separator + line)
    return [_bare(each[2]) if each[1] is None else each[1].replace('""', '"') for each in loose], 1


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    return "\n" in cell and separator != "," and cell.count(separator) >= max(width - 1, 2)


def _bare(cell: str) -> str:
    """Quotes that pair up belong to the text, as in `"Люкс" стойка`."""
    return cell.strip().removeprefix('"') if cell.count('"') == 1 else cell


def _unwrap(cell: str) -> str:
    """Undo `="007"` and `'007`, the two ways of making Excel keep a zero."""
    forced = cell.startswith(("=", "'")) and _FORCED_TEXT.fullmatch(cell)
    return (forced[1] or forced[2] or "").rstrip("'") if forced else cell
