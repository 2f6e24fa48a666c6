from argparse import SUPPRESS
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.models import MOST_PRIORITY
from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.reading import ENCODINGS, read_file, recode
from avito_parser.common.tables.report import ImportReport


class ImportCommand(ProductCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="txt, csv, xlsx, xls, ods, or a zip of them")
        parser.add_argument("--encoding", type=str.lower, choices=ENCODINGS, help="by default it is guessed")

    def handle(self, *args: Any, **options: Any) -> None:
        data, encoding = recode(read_file(options["file"]), options.get("encoding"))
        if encoding:
            self.tell(f"Reading the file as {encoding}.")
        report = self.take(data, options)
        for note in report.notes:
            self.stdout.write(str(note))
        self.stdout.write(report.summary)
        if not self.has_succeeded(report):
            raise OperatorError(f"Nothing was imported from {options['file']}.")

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        raise NotImplementedError

    def has_succeeded(self, report: ImportReport) -> bool:
        """Whether something was added, or all was there already."""
        return bool(report.added or (report.count("skipped") and not report.count("refused")))


class BatchCommand(ImportCommand):
    """An import that queues a batch. `priority` is among the options only if it was given."""

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--name", metavar="TEXT", help="the batch's name; by default the file's")
        allowed = range(-MOST_PRIORITY, MOST_PRIORITY + 1)
        parser.add_argument(
            "--priority", type=int, choices=allowed, default=SUPPRESS, metavar="N", help="higher goes first"
        )

    def batch_name(self, options: dict[str, Any]) -> str:
        return options["name"] or options["file"].name
