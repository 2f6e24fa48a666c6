"""A batch as JSON, CSV or a workbook. Each works on a half-finished batch, and streams."""

from collections.abc import Callable, Iterator
from typing import IO

from avito_parser.articles.models import Batch
from avito_parser.reports.exports.document import json_pieces, write_json
from avito_parser.reports.exports.listings_csv import listings_csv_pieces, write_listings_csv
from avito_parser.reports.exports.workbook import write_report_workbook

WRITERS: dict[str, Callable[[IO[bytes], Batch], None]] = {
    "json": write_json,
    "csv": write_listings_csv,
    "xlsx": write_report_workbook,
}
# The formats that can be sent while they are made, with their content types.
STREAMS: dict[str, tuple[Callable[[Batch], Iterator[str]], str]] = {
    "json": (json_pieces, "application/json"),
    "csv": (listings_csv_pieces, "text/csv; charset=utf-8"),
}
