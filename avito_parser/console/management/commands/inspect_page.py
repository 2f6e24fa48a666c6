import gzip
import io
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.errors import OperatorError
from avito_parser.common.json import to_json
from avito_parser.common.tables.decoding import decode
from avito_parser.common.tables.reading import MAX_FILE_BYTES, check_size, read_file
from avito_parser.parsing.pages.state import read_page
from avito_parser.parsing.pages.values import Page, PageState


class Command(ProductCommand):
    help = "Show what the readers make of a saved page, as JSON."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="HTML, plain or gzipped")
        parser.add_argument(
            "--status", type=whole_number, default=200, metavar="N", help="the HTTP status it came with"
        )
        parser.add_argument("--url", default="", help="the address it came from")

    def handle(self, *args: Any, **options: Any) -> None:
        data = _unpacked(read_file(options["file"]))
        self.stdout.write(to_json(_describe(read_page(decode(data), options["status"])), indent=1))


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise OperatorError(f"The gzip file is damaged: {error}.") from error
    check_size(len(data))
    return data


def _describe(page: Page) -> dict[str, Any]:
    if page.card:
        return {"state": page.state, **asdict(page.card)}
    if page.items:
        return {"state": page.state, "has_next": page.has_next, "items": [asdict(item) for item in page.items]}
    if page.state is PageState.BROKEN:
        return {"state": PageState.UNKNOWN, "detail": page.detail}
    return {"state": page.state}
