from typing import Any

from avito_parser.batches.submitting import import_items
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.management.importing import BatchCommand


class Command(BatchCommand):
    help = "Make a new batch of the listing ids or addresses in a file. Their cards are read, with no search or check."

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        return import_items(data, self.batch)
