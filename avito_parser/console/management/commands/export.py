from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils import translation

from avito_parser.articles.models import PartList
from avito_parser.batches.status import left_to_judge
from avito_parser.common.commands import ProductCommand
from avito_parser.common.files import writing_whole
from avito_parser.console.management.subjects import add_subject_arguments, find_subject
from avito_parser.reports.exports import WRITERS
from avito_parser.reports.filters import ReportFilter, chosen_ids


class Command(ProductCommand):
    help = "Write a list's current answers, or a batch's results, to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=list(WRITERS), required=True)
        parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="- for standard output")
        add_subject_arguments(parser)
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
        subject = find_subject(options)
        # Counted first: a part that is judged while the file is written may be in it as it was.
        waiting = left_to_judge(subject) if isinstance(subject, PartList) else 0
        chosen = chosen_ids(subject, ReportFilter.of_query(options["filter"]))
        with writing_whole(options["output"]) as file, translation.override(options["language"]):
            WRITERS[options["format"]](file, subject, chosen)
        title = f"the list “{subject}”" if isinstance(subject, PartList) else f"batch {subject.pk}, “{subject}”,"
        self.tell(f"Wrote {title} to {options['output']}.")
        if waiting:
            self.tell(f"Parts left to judge: {waiting}. Their answers may change; `start --until-done` waits for them.")
