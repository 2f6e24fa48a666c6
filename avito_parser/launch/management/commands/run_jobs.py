from typing import Any

from avito_parser.common.commands import ProductCommand
from avito_parser.launch.jobs import run_cluster
from avito_parser.launch.running import running_as


class Command(ProductCommand):
    help = "Run the background jobs and their schedules alone."

    def handle(self, *args: Any, **options: Any) -> None:
        with running_as():
            run_cluster()
