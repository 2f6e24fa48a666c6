from typing import Any

from django.core.management import CommandParser

from avito_parser.batches.deleting import clear_data, clear_kept_pages
from avito_parser.common.commands import ProductCommand, confirm
from avito_parser.common.errors import OperatorError

_CHOICES = {
    "batches": "all lists and batches, with their listings and results",
    "proxies": "all proxies but the blocked ones",
    "kept_pages": "this machine's kept pages",
}


class Command(ProductCommand):
    help = "Delete chosen data, after confirmation. Users, rules and decisions stay."

    def add_arguments(self, parser: CommandParser) -> None:
        for name, meaning in _CHOICES.items():
            parser.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=meaning)
        parser.add_argument("--all", action="store_true", help="all three")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = {name: meaning for name, meaning in _CHOICES.items() if options[name] or options["all"]}
        if not chosen:
            raise OperatorError("Say what to clear: --batches, --proxies, --kept-pages or --all.")
        described = "; ".join(chosen.values())
        if not options["yes"]:
            confirm(f"This deletes {described}.")
        clear_data(batches="batches" in chosen, proxies="proxies" in chosen)
        if "kept_pages" in chosen:
            clear_kept_pages()
        self.tell(f"Deleted {described}.")
