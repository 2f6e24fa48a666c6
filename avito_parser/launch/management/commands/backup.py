import signal
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.launch.backups import backup


class Command(ProductCommand):
    help = "Write the database to a file. Workers may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="- for standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        # As for Ctrl-C, so that the unfinished file is removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        backup(options["file"])
        self.tell(f"Wrote the backup to {options['file']}. It holds proxy passwords, so keep it private.")
