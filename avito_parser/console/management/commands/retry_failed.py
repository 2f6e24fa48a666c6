from typing import Any

from django.core.management import CommandParser

from avito_parser.batches.remeasuring import retry_failed
from avito_parser.batches.submitting import find_batch
from avito_parser.common.commands import ProductCommand, whole_number


class Command(ProductCommand):
    help = "Queue the part numbers and listing ids whose search or cards failed again, as a new batch."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--batch", type=whole_number, metavar="ID", help="by default the newest")

    def handle(self, *args: Any, **options: Any) -> None:
        batch = retry_failed(find_batch(options["batch"]))
        if batch:
            self.tell(f"This is batch {batch.pk}, “{batch}”.")
        else:
            self.tell("Nothing failed in that batch, or it has been queued again already.")
