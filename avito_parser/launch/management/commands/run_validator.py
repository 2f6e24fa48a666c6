from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.common.llm import LLM
from avito_parser.fleet import ai
from avito_parser.launch.running import running_as
from avito_parser.validation.validator import run_validator


class Command(ProductCommand):
    help = "Run one validator."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-ai", action="store_true", help="judge by the rules alone")
        parser.add_argument("--awaits-key", action="store_true", help="the same, until a key is set in the console")

    def handle(self, *args: Any, **options: Any) -> None:
        awaits_key = settings.AI_VALIDATION and bool(options.get("awaits_key"))
        llm = LLM(ai.terms().provider) if settings.AI_VALIDATION and not (options["no_ai"] or awaits_key) else None
        with running_as():
            run_validator(llm, awaits_key)
