from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.models import Batch
from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.errors import OperatorError
from avito_parser.common.files import writing_whole
from avito_parser.console.exports import WRITERS


class Command(ProductCommand):
    help = "Write a batch's results to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=list(WRITERS), required=True)
        parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="- for standard output")
        parser.add_argument("--batch", type=whole_number, metavar="ID", help="by default the newest")

    def handle(self, *args: Any, **options: Any) -> None:
        wanted = options["batch"]
        batch = (Batch.objects.all() if wanted is None else Batch.objects.filter(pk=wanted)).last()
        if not batch:
            raise OperatorError("There is no batch yet." if wanted is None else f"There is no batch {wanted}.")
        with writing_whole(options["output"]) as file:
            WRITERS[options["format"]](file, batch)
        self.tell(f"Wrote batch {batch.pk}, “{batch}”, to {options['output']}.")
