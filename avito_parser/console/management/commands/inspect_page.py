from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.json import to_json
from avito_parser.common.tables.reading import read_file
from avito_parser.console.inspection import inspect_page


class Command(ProductCommand):
    help = "Show what the readers make of a saved page, as JSON."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="HTML or a YML feed, plain or gzipped")
        parser.add_argument(
            "--status", type=whole_number, default=200, metavar="N", help="the HTTP status it came with"
        )
        parser.add_argument("--url", default="", help="the address it came from, which chooses the reader")

    def handle(self, *args: Any, **options: Any) -> None:
        described = inspect_page(read_file(options["file"]), options["url"], options["status"])
        self.stdout.write(to_json(described, indent=1))
