from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.common.llm import LLM
from avito_parser.launch.running import running_as
from avito_parser.validation.validator import run_validator


class Command(ProductCommand):
    help = "Run one validator."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-ai", action="store_true", help="judge by the rules alone")

    def handle(self, *args: Any, **options: Any) -> None:
        llm = LLM() if settings.AI_VALIDATION and not options["no_ai"] else None
        with running_as():
            run_validator(llm)
