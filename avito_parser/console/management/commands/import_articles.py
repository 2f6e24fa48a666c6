from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.models import MOST_SHOP_DAYS
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.batches import import_articles
from avito_parser.console.management.importing import BatchCommand


class Command(BatchCommand):
    help = "Make a new batch of the part numbers in a file."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--replace", action="store_true", help="cancel work that is still open; results stay")
        parser.add_argument("--skip-processed", action="store_true", help="leave out numbers measured before")
        days = range(MOST_SHOP_DAYS + 1)
        parser.add_argument(
            "--shop-days", type=int, choices=days, metavar="N", help="ask shops too, for offers within N days"
        )

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        self.batch.shop_days = options["shop_days"]
        return import_articles(data, self.batch, replace=options["replace"], skip_processed=options["skip_processed"])
