from typing import Any

from django.conf import settings

from avito_parser.common.commands import ProductCommand
from avito_parser.launch.postgres import EmbeddedPostgres
from avito_parser.launch.running import stop_processes


class Command(ProductCommand):
    help = "Stop all that runs on this data folder, the demo and the embedded database included."
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        stopped = 0
        for folder in (settings.DATA_DIR, settings.DEMO_DIR):
            stopped += stop_processes(folder) + EmbeddedPostgres(folder, settings.POSTGRES_BIN).stop()
        self.tell("Stopped." if stopped else "Nothing was running.")
