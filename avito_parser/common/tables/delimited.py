"""Rows of a text file, whatever separates its columns."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line

_SEPARATORS = ("\t", ";", "|", ",")
# The gap between columns that are aligned with spaces.
_ALIGNED = re.compile(r"(?<=\S) {2,}(?=\S)")
# A first line that tells Excel the separator: "sep=;".
_DECLARED = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
# A number that Excel rounded, whose comma is no separator: "1,23E+11".
_COMMA_EXPONENT = re.compile(r"(?<![^,\s])(\d,\d+[EeЕе]\+\d+)(?![^,\s])")
_FORCED_TEXT = re.compile(r"""="(.*)"|'(.*)""")
_LINES_IN_A_CELL = 30
_SAMPLE_LINES = 200


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\r\n|\r\n|\r|\n", text)


def delimited_rows(lines: Iterable[str], unsplit: re.Pattern[str] | None = None) -> Iterator[Row]:
    """The rows that these lines make. `unsplit` matches values whose marks say nothing about the separator."""
    # `tee` gives a look ahead, and keeps only the lines between its two ends.
    unread, ahead = tee(lines)
    first = next(ahead, "")
    number = 1
    if declared := _DECLARED.fullmatch(first.strip(" \r")):
        separator = declared[1]
        next(unread)
        number += 1
    else:
        separator = _find_separator(chain([first], ahead), unsplit)
    while (line := next(unread, None)) is not None:
        unread, ahead = tee(unread)
        values, lines_taken = _split_record(line, ahead, separator)
        cells = [_unwrap(one_line(value)) for value in values]
        yield Row(number, cells, source=line.strip(), values=values)
        for _further_line in range(lines_taken - 1):
            next(unread)
        number += lines_taken


def _find_separator(lines: Iterable[str], unsplit: re.Pattern[str] | None) -> str:
    """The separator that most lines have, else the commonest. A space stands for columns aligned with spaces."""
    sample = _masked_sample(lines, unsplit)
    lines_with = {}
    for mark in _SEPARATORS:
        lines_with[mark] = sum(mark in line.rstrip("\t") for line in sample)
    lines_with[" "] = sum(1 for line in sample if _ALIGNED.search(line))
    for mark, count in lines_with.items():
        if count > len(sample) / 2:
            return mark
    return max(_SEPARATORS, key=lambda mark: lines_with[mark])


def _masked_sample(lines: Iterable[str], unsplit: re.Pattern[str] | None) -> list[str]:
    """The first lines that are not blank, with an "x" for each value that may hold a separator."""
    sample = []
    for line in lines:
        if not line.strip():
            continue
        if unsplit:
            line = unsplit.sub("x", line)
        line = _COMMA_EXPONENT.sub("x", line)
        sample.append(_QUOTED.sub("x", line))
        if len(sample) == _SAMPLE_LINES:
            break
    return sample


def _split_record(line: str, ahead: Iterator[str], separator: str) -> tuple[list[str], int]:
    """The cells of the row that begins on this line, and how many lines they took."""
    if separator == " ":
        return _ALIGNED.split(line), 1
    if separator == ",":
        line = _COMMA_EXPONENT.sub(r'"\1"', line)
    if '"' not in line:
        return line.split(separator), 1
    following = islice(chain([line], ahead), _LINES_IN_A_CELL)
    with_endings = (f"{text}\n" for text in following)
    reader = csv.reader(with_endings, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        return _split_loosely(line, separator), 1
    # A stray quote must not swallow the lines after it, even if an inch mark seems to close it.
    if reader.line_num > 1 and any(_holds_a_row(cell, separator, len(cells)) for cell in cells):
        return _split_loosely(line, separator), 1
    return cells, reader.line_num


def _split_loosely(line: str, separator: str) -> list[str]:
    """The cells of a line whose quotes break the rules of CSV. Only quotes around a whole cell protect it."""
    mark = re.escape(separator)
    quoted_cell = rf' *"(?P<quoted>(?:[^"]|"")*+)" *(?={mark}|$)'
    plain_cell = rf"(?P<plain>[^{mark}]*)"
    cells = []
    for cell in re.finditer(rf"{mark}(?:{quoted_cell}|{plain_cell})", separator + line):
        if cell["quoted"] is None:
            cells.append(_without_stray_quote(cell["plain"]))
        else:
            cells.append(cell["quoted"].replace('""', '"'))
    return cells


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """Whether a cell of several lines has a whole row's separators. Commas tell nothing, since any text has them."""
    if "\n" not in cell or separator == ",":
        return False
    return cell.count(separator) >= max(width - 1, 2)


def _without_stray_quote(cell: str) -> str:
    """The cell without a lone opening quote. Quotes that pair up belong to the text, as in `"Люкс" стойка`."""
    if cell.count('"') != 1:
        return cell
    return cell.strip().removeprefix('"')


def _unwrap(cell: str) -> str:
    """Undo `="007"` and `'007`, the two ways of making Excel keep a zero."""
    if not cell.startswith(("=", "'")):
        return cell
    forced = _FORCED_TEXT.fullmatch(cell)
    if not forced:
        return cell
    text = forced[1] or forced[2] or ""
    return text.rstrip("'")
