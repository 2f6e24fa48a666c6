"""Rows of a text file, whatever separates its columns."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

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


def delimited_rows(lines: list[str]) -> Iterator[Row]:
    declared = _DECLARED.fullmatch(lines[0].strip(" \r"))
    separator = declared[1] if declared else _find_separator(lines)
    index = 1 if declared else 0
    while index < len(lines):
        cells, taken = _split_record(lines, index, separator)
        yield Row(index + 1, [_unwrap(one_line(cell)) for cell in cells], source=lines[index].strip())
        index += taken


def _find_separator(lines: list[str]) -> str:
    """The separator that most lines have, else the commonest. A space stands for columns aligned with spaces."""
    typed = islice(filter(str.strip, lines), _SAMPLE_LINES)
    sample = [_QUOTED.sub("x", _COMMA_EXPONENT.sub("x", line)) for line in typed]
    having = {mark: sum(mark in line.rstrip("\t") for line in sample) for mark in _SEPARATORS}
    having[" "] = sum(bool(_ALIGNED.search(line)) for line in sample)
    usual = (mark for mark, lines_with_it in having.items() if lines_with_it > len(sample) / 2)
    return next(usual, max(_SEPARATORS, key=having.__getitem__))


def _split_record(lines: list[str], index: int, separator: str) -> tuple[list[str], int]:
    line = lines[index]
    if separator == " ":
        return _ALIGNED.split(line), 1
    if separator == ",":
        line = _COMMA_EXPONENT.sub(r'"\1"', line)
    if '"' not in line:
        return line.split(separator), 1
    following = (f"{each}\n" for each in [line, *lines[index + 1 : index + _LINES_IN_A_CELL]])
    reader = csv.reader(following, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        # A stray quote must not swallow the lines after it.
        return [cell.strip(' "') for cell in line.split(separator)], 1


def _unwrap(cell: str) -> str:
    """Undo `="007"` and `'007`, the two ways of making Excel keep a zero."""
    forced = _FORCED_TEXT.fullmatch(cell)
    return (forced[1] or forced[2] or "").rstrip("'") if forced else cell
