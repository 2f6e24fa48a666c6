from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand, confirm
from avito_parser.launch.backups import check_restorable, restore


class Command(ProductCommand):
    help = "Replace the database with a backup, after confirmation. No worker may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if not options["yes"]:
            check_restorable(path)
            confirm(f"This replaces all batches, results, proxies, rules and users with those in {path}.")
        restore(path)
        self.tell(f"Restored {path}.")
