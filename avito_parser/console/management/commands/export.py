from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils import translation

from avito_parser.batches.submitting import find_batch
from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.files import writing_whole
from avito_parser.reports.exports import WRITERS
from avito_parser.reports.filters import ReportFilter, chosen_ids


class Command(ProductCommand):
    help = "Write a batch's results to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=list(WRITERS), required=True)
        parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="- for standard output")
        parser.add_argument("--batch", type=whole_number, metavar="ID", help="by default the newest")
        parser.add_argument(
            "--filter",
            default="",
            metavar="QUERY",
            help="the report's query string, such as sellers_from=5&sort=-margin",
        )
        parser.add_argument(
            "--language", choices=list(dict(settings.LANGUAGES)), default=settings.LANGUAGE_CODE, help="of the workbook"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        batch = find_batch(options["batch"])
        chosen = chosen_ids(batch, ReportFilter.of_query(options.get("filter") or ""))
        with writing_whole(options["output"]) as file, translation.override(options["language"]):
            WRITERS[options["format"]](file, batch, chosen)
        self.tell(f"Wrote batch {batch.pk}, “{batch}”, to {options['output']}.")
