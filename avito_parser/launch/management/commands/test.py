from avito_parser.common.commands import ProductCommand
from avito_parser.launch.prepare import become


class Command(ProductCommand):
    help = "Run the tests, on databases of their own. Further arguments go to pytest."
    needs_database = False

    def run_from_argv(self, argv: list[str]) -> None:
        become("pytest", argv[2:] or ["--numprocesses=2", "--dist=worksteal"])
