from typing import Any

from avito_parser.articles.models import Batch
from avito_parser.batches.submitting import import_items
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.management.importing import BatchCommand


class Command(BatchCommand):
    help = "Make a new batch of the listing ids or addresses in a file. Their cards are read, with no search or check."

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        batch = Batch(name=self.batch_name(options), priority=options.get("priority", 0))
        report = import_items(data, batch)
        if batch.pk:
            self.tell(f"This is batch {batch.pk}, “{batch}”.")
        return report
