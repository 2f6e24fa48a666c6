from typing import Any

from avito_parser.common.commands import ProductCommand
from avito_parser.fleet.pauses import pause_by_operator


class Command(ProductCommand):
    help = "Hold the browser workers on every machine, after the pages that they are on."

    def handle(self, *args: Any, **options: Any) -> None:
        pause_by_operator()
