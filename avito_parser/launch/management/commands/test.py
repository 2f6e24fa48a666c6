from avito_parser.common.commands import ProductCommand
from avito_parser.launch.prepare import become

# More workers than cores, since many of the slow tests mostly wait.
_IN_PARALLEL = {(): ["--numprocesses=3", "--dist=worksteal"], ("--quick",): ["--numprocesses=2", "--dist=worksteal"]}


class Command(ProductCommand):
    help = "Run the tests, on databases of their own. --quick takes about a minute. Other arguments go to pytest."
    needs_database = False

    def run_from_argv(self, argv: list[str]) -> None:
        arguments = argv[2:]
        become("pytest", [*arguments, *_IN_PARALLEL.get(tuple(arguments), [])])
