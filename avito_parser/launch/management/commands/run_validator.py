from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.common.llm import LLM
from avito_parser.launch.prepare import prepare_database
from avito_parser.launch.running import running_as
from avito_parser.validation.validator import run_validator


class Command(ProductCommand):
    help = "Run one validator."
    # It prepares the database itself, once it knows that it has a key.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-ai", action="store_true", help="judge by the rules alone")

    def handle(self, *args: Any, **options: Any) -> None:
        llm = LLM() if settings.AI_VALIDATION and not options["no_ai"] else None
        prepare_database()
        with running_as():
            run_validator(llm)
