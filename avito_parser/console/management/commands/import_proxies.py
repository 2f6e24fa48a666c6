from typing import Any

from django.core.management import CommandParser

from avito_parser.common.tables.report import ImportReport
from avito_parser.console.management.importing import ImportCommand
from avito_parser.proxies.importing import import_proxies


class Command(ImportCommand):
    help = (
        "Add proxies: host:port, host:port:user:pass, user:pass@host:port, URLs, or the word direct. "
        "A change-IP link may follow each."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--replace", action="store_true", help="drop the proxies that the file does not list")

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        return import_proxies(data, replace=options["replace"])
