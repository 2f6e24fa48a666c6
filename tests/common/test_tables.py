import io
from decimal import Decimal
from unittest import mock

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables import decoding
from avito_parser.common.tables.delimited import delimited_rows, split_lines
from avito_parser.common.tables.reading import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, MAX_ROWS, read_rows
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.values import parse_money

TABLE = [["Артикул", "Название"], ["0012345", "Фильтр салона"]]


def cells(data):
    return [row.cells for row in read_rows(data)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251", "cp866"])
@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n"), ("   ", "\n")])
def test_a_table_reads_the_same_however_it_was_saved(encoding, separator, end):
    assert cells(end.join(map(separator.join, TABLE)).encode(encoding)) == TABLE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1251"])
@pytest.mark.parametrize("text", ["", "Артикул", "OC90;НАСОС\r\n", "OC90;1\u00a0450", "u:p$#%^&*!"])
def test_a_few_letters_are_enough_in_the_usual_encodings(text, encoding):
    assert decoding.decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["cp1251", "cp866", "koi8-r"])
def test_a_heading_is_enough_above_many_numbers(encoding):
    text = "Каталожный номер;Бренд\r\n" + "5Q0615301;VAG\r\n" * 500
    assert decoding.decode(text.encode(encoding)) == text


def test_one_cyrillic_letter_in_a_number_stays_utf8():
    assert decoding.detect_encoding("2108-1003020Б\n".encode() * 40) == "utf-8"


def test_lines_keep_their_numbers_past_blank_rows_and_cells_of_several_lines():
    assert [row.line for row in read_rows(b'a;b\n\n;\n1;"x\ny"\n2;z')] == [1, 4, 6]


def test_a_stray_quote_does_not_swallow_the_next_lines():
    assert cells(b'1;"a\n2;b') == [["1", "a"], ["2", "b"]]


def test_a_workbook_gives_numbers_as_they_are_shown():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append([12345, 100097000123, 1.5, 10**17])
    book.active["A1"].number_format = "0000000"
    book.save(file)
    assert cells(file.getvalue()) == [["0012345", "100097000123", "1.5", "1.00000E+17"]]


@pytest.mark.parametrize(
    ("piece", "times", "message"),
    [
        (b"1", MAX_FILE_BYTES + 1, "larger than"),
        (b"123\n", MAX_ROWS + 1, "rows"),
        (b"\n", MAX_FILE_BYTES, "rows"),
        (b",", 2_000_000, "Line 1 is too long"),
        (b"\xd0\xcf\x11\xe0", 1, "damaged"),
        (b"PK\x03\x04", 1, "damaged"),
        (b"%PDF-1.7", 1, "not a txt"),
        (b"\x89PNG\r\n\x00\x00\x00\rIHDR", 1, "not a txt"),
    ],
)
def test_a_file_too_large_or_of_another_kind_is_refused(piece, times, message):
    with pytest.raises(OperatorError, match=message):
        cells(piece * times)


@pytest.mark.parametrize("text", ["1450.5", "1 450,50 ₽", "1,450.50", "1.450,50", "1450,5 руб.", "１４５０．５"])
def test_money_is_read_in_any_spelling(text):
    assert parse_money(text) == Decimal("1450.50")


@pytest.mark.parametrize("text", ["1,450", "1.450", "$15", "-5", "по запросу"])
def test_doubtful_money_is_not_guessed(text):
    with pytest.raises(BadValue):
        parse_money(text)


@given(st.lists(st.sampled_from(["я", "1", ";", '"', "\r", "\n", "\r\n"]), max_size=30).map("".join), st.integers(4, 9))
def test_where_a_piece_of_the_file_ends_changes_nothing(text, piece):
    data = text.encode("utf-8-sig")
    with mock.patch.object(decoding, "_SAMPLE", piece):
        assert list(read_rows(data)) == [row for row in delimited_rows(split_lines(text)) if any(row.cells)]


def test_a_long_line_is_named_wherever_it_stands():
    with pytest.raises(OperatorError, match="Line 100001 is too long"):
        cells(b"123\n" * 100_000 + b"1" * (MAX_LINE_CHARACTERS + 1) + b"\n123")


def test_numbers_with_a_cyrillic_letter_each_stay_windows_1251():
    text = "2108-1003020Б\n21213-1601085А\n2170-3724010\n"
    assert decoding.decode(text.encode("cp1251")) == text
