from typing import Any

from avito_parser.batches.progress import resume_and_wake
from avito_parser.common.commands import ProductCommand


class Command(ProductCommand):
    help = "Go on after a pause, the operator's or the breaker's, and wake whatever rests."

    def handle(self, *args: Any, **options: Any) -> None:
        was_paused, woken = resume_and_wake()
        self.tell("Resumed." if was_paused else "The fleet was not paused.")
        if woken:
            self.tell(f"Resting proxies and tasks woken: {woken}.")
