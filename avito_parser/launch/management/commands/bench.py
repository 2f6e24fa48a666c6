from avito_parser.common.commands import ProductCommand
from avito_parser.launch.prepare import become


class Command(ProductCommand):
    help = "Run the speed benchmarks, or the one named, each beside its baseline."
    needs_database = False

    def run_from_argv(self, argv: list[str]) -> None:
        become("benchmarks", argv[2:])
