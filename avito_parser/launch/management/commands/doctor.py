import sys
from typing import Any

from avito_parser.common.commands import ProductCommand
from avito_parser.launch.doctor import run_checks


class Command(ProductCommand):
    help = "Check the set-up, and say how to mend it. Exits 1 if there is a problem."
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        checks = list(run_checks())
        for check in checks:
            self.stdout.write(f"{check.level:8}{check.text}")
        sys.exit(int(any(check.level == "PROBLEM" for check in checks)))
