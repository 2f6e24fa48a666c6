from typing import Any

from django.core.management import CommandParser

from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.submitting import find_batch
from avito_parser.common.commands import ProductCommand, confirm, whole_number


class Command(ProductCommand):
    help = "Delete one batch, after confirmation, with all that no other batch uses."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("batch", type=whole_number, metavar="ID")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, **options: Any) -> None:
        batch = find_batch(options["batch"])
        if not options["yes"]:
            confirm(
                f"This deletes batch {batch.pk}, “{batch}”, with its open work, its results "
                "and its points on the history charts."
            )
        delete_batch(batch)
        self.tell(f"Deleted batch {batch.pk}, “{batch}”.")
