"""A batch in each format. Each works on a half-finished batch, and streams."""

from collections.abc import Callable, Iterator

from avito_parser.reports.exports.document import json_pieces, write_json
from avito_parser.reports.exports.listings_csv import listings_csv_pieces, write_listings_csv
from avito_parser.reports.exports.price_list import number_pieces, write_numbers, write_price_list
from avito_parser.reports.exports.workbook import write_report_workbook

# Each takes a file, a batch, and optionally the chosen articles.
WRITERS: dict[str, Callable[..., None]] = {
    "json": write_json,
    "csv": write_listings_csv,
    "xlsx": write_report_workbook,
    "pricelist": write_price_list,
    "numbers": write_numbers,
}
FILE_ENDINGS = {"pricelist": "pricelist.xlsx", "numbers": "numbers.txt"}
# The formats that can be sent while they are made, with their content types.
STREAMS: dict[str, tuple[Callable[..., Iterator[str]], str]] = {
    "json": (json_pieces, "application/json"),
    "csv": (listings_csv_pieces, "text/csv; charset=utf-8"),
    "numbers": (number_pieces, "text/plain; charset=utf-8"),
}
