"""A list or a batch in each format. Each works on half-finished work, streams, and shows it at one moment.

`records` reads the rows and the listings for all of them. `document` is the JSON, `listings_csv` the CSV, `workbook`
(with `layouts` and `list_sheets`) our own workbook, and `price_list` the dealer's file with our columns added.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from avito_parser.articles.models import Article
from avito_parser.batches.remeasuring import Subject
from avito_parser.common.errors import OperatorError
from avito_parser.fleet import database
from avito_parser.reports.exports.document import json_pieces, write_json
from avito_parser.reports.exports.listings_csv import listings_csv_pieces, write_listings_csv
from avito_parser.reports.exports.price_list import number_pieces, write_numbers, write_price_list
from avito_parser.reports.exports.records import Chosen
from avito_parser.reports.exports.workbook import write_report_workbook


@contextmanager
def at_one_moment(subject: Subject) -> Iterator[Subject]:
    """The list or the batch as it is now. Inside, no pruning, deleting or further work on it is seen."""
    with database.snapshot(Article):
        current = type(subject).objects.filter(pk=subject.pk).first()
        if not current:
            raise OperatorError(f"“{subject}” has been deleted.")
        yield current


def _writer(write: Callable[..., None]) -> Callable[..., None]:
    """The same writer, working at one moment."""

    def write_one_moment(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
        with at_one_moment(subject) as current:
            write(file, current, chosen)

    return write_one_moment


def _stream(pieces: Callable[..., Iterator[str]]) -> Callable[..., Iterator[str]]:
    """The same stream, working at one moment."""

    def pieces_of_one_moment(subject: Subject, chosen: Chosen = None) -> Iterator[str]:
        with at_one_moment(subject) as current:
            yield from pieces(current, chosen)

    return pieces_of_one_moment


# Each takes a file, a list or a batch, and optionally the chosen rows.
WRITERS = {
    "json": _writer(write_json),
    "csv": _writer(write_listings_csv),
    "xlsx": _writer(write_report_workbook),
    "pricelist": _writer(write_price_list),
    "numbers": _writer(write_numbers),
}
FILE_ENDINGS = {"pricelist": "pricelist.xlsx", "numbers": "numbers.txt"}
# The formats that can be sent while they are made, with their content types.
STREAMS = {
    "json": (_stream(json_pieces), "application/json"),
    "csv": (_stream(listings_csv_pieces), "text/csv; charset=utf-8"),
    "numbers": (_stream(number_pieces), "text/plain; charset=utf-8"),
}
