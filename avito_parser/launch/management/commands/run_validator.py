from argparse import SUPPRESS
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.common.llm import require_key
from avito_parser.fleet import ai
from avito_parser.fleet.models import Worker
from avito_parser.launch.running import running_as
from avito_parser.validation import ai_state
from avito_parser.validation.loop import run_validator


class Command(ProductCommand):
    help = "Run one validator."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-ai", action="store_true", help="judge by the rules alone")
        # `start` has set the switch already, and a validator that it replaces must not set it again.
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        may_use_ai = settings.AI_VALIDATION and not options["no_ai"]
        if may_use_ai and not options["supervised"]:
            require_key(ai.terms().provider)
            ai_state.switch_on_unless_joining(Worker.objects.alive())
        with running_as():
            run_validator(may_use_ai)
