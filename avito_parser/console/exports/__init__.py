"""A batch as JSON, CSV or a workbook. Each works on a half-finished batch, and streams."""

from collections.abc import Callable
from typing import IO

from avito_parser.articles.models import Batch
from avito_parser.console.exports.document import write_json
from avito_parser.console.exports.sheets import write_listings_csv, write_report_workbook

WRITERS: dict[str, Callable[[IO[bytes], Batch], None]] = {
    "json": write_json,
    "csv": write_listings_csv,
    "xlsx": write_report_workbook,
}
