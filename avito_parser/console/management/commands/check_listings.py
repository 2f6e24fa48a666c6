from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.common.json import to_json
from avito_parser.common.tables.reading import read_file
from avito_parser.validation.listings_file import judge_listings, read_listings
from avito_parser.validation.stored_rules import load_rulebook


class Command(ProductCommand):
    help = "Run the text rules on JSON lines of id, article, title, snippet and seller."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        lines = read_listings(read_file(options["file"]))
        for line, judged in zip(lines, judge_listings(load_rulebook(), lines), strict=True):
            verdict = {"passed": judged.passed, "confirmed": judged.confirmed, "reason": judged.reason or None}
            self.stdout.write(to_json({"id": line["id"], **verdict, **judged.details}))
