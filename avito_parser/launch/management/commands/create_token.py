from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.common.text import one_line
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token


class Command(ProductCommand):
    help = "Make a token for the API and print it, this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", metavar="NAME", help="whose permissions it has; by default the first admin's")
        parser.add_argument("--name", default="", metavar="TEXT", help="what it is for")

    def handle(self, *args: Any, **options: Any) -> None:
        name, users = options["user"], User.objects.filter(is_active=True)
        user = (users.filter(is_superuser=True) if name is None else users.filter(username=one_line(name))).first()
        if not user:
            raise OperatorError(
                "There is no admin yet. `start` or `createsuperuser` makes one."
                if name is None
                else f"There is no active user {name!r}."
            )
        self.stdout.write(issue(Token(user=user, name=one_line(options["name"])[:200])))
        self.tell(f"This token acts as {user.username}. It is shown only this once.")
