import os
import sys

from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.environment import CHECKOUT
from avito_parser.launch.prepare import prepare_browser, prepare_postgres_programs


class Command(ProductCommand):
    help = "Run the tests, on databases of their own. Further arguments go to pytest."
    needs_database = False

    def run_from_argv(self, argv: list[str]) -> None:
        if CHECKOUT is None:
            raise OperatorError("The tests are not part of the package. Run `./run test` in a checkout.")
        prepare_postgres_programs()
        prepare_browser()
        os.chdir(CHECKOUT)
        del os.environ["DJANGO_SETTINGS_MODULE"]
        os.execv(
            sys.executable, [sys.executable, "-m", "pytest", *(argv[2:] or ["--numprocesses=2", "--dist=worksteal"])]
        )
