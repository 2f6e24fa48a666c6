from typing import Any

from avito_parser.common.commands import ProductCommand
from avito_parser.fleet.pauses import resume


class Command(ProductCommand):
    help = "Go on after a pause, the operator's or the breaker's."

    def handle(self, *args: Any, **options: Any) -> None:
        self.tell("Resumed." if resume() else "The fleet was not paused.")
