from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.lists import find_list
from avito_parser.batches.deleting import delete_list
from avito_parser.common.commands import ProductCommand, confirm


class Command(ProductCommand):
    help = "Delete one list, after confirmation, with its watch and its batches. Decisions stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, **options: Any) -> None:
        part_list = find_list(options["name"])
        if not options["yes"]:
            confirm(
                f"This deletes the list “{part_list}”, its watch, and its batches ({part_list.batches.count()}) "
                "with their open work, their results and their points on the history charts."
            )
        delete_list(part_list)
        self.tell(f"Deleted the list “{part_list}”.")
