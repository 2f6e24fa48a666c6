from typing import Any

from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.launch.children import local_workers


class Command(ProductCommand):
    help = "Exit 0 if this machine has workers and none has a stale heartbeat."
    # It must report a database that is down, not start it.
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        alive, stale = local_workers().alive().count(), local_workers().expired().count()
        if stale or not alive:
            raise OperatorError(f"Workers on this machine: {alive} alive, {stale} with a stale heartbeat.")
        self.stdout.write(f"Workers alive on this machine: {alive}.")
