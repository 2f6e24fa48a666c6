from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.launch.running import running_as
from avito_parser.launch.web import serve


class Command(ProductCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=whole_number, default=settings.WEB_PORT, metavar="P")

    def handle(self, *args: Any, **options: Any) -> None:
        with running_as():
            serve(options["port"])
