from typing import Any

from django.core.management import CommandParser

from avito_parser.batches.pruning import pruning_notice
from avito_parser.batches.submitting import find_batch
from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.errors import OperatorError
from avito_parser.reports.filters import ReportFilter, measure_chosen


class Command(ProductCommand):
    help = "Queue a batch's part numbers again, as a new batch."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--batch", type=whole_number, metavar="ID", help="by default the newest")
        how = parser.add_mutually_exclusive_group()
        for flag, action, meaning in (
            ("--cards-only", "cards", "read the cards again, with no search"),
            ("--judge-only", "judge", "judge the stored listings by today's rules, with no page loaded"),
            ("--rest", "rest", "only the numbers that a cancellation left unmeasured"),
        ):
            how.add_argument(flag, action="store_const", dest="action", const=action, default="again", help=meaning)
        parser.add_argument(
            "--filter", default="", metavar="QUERY", help="the report's query string, such as sellers_from=5"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        old = find_batch(options["batch"])
        batch = measure_chosen(old, options["action"], ReportFilter.of_query(options["filter"]))
        if not batch:
            raise OperatorError(
                f"Batch {old.pk} has nothing of that kind to measure again. {pruning_notice(old)}".strip()
            )
        self.tell(f"This is batch {batch.pk}, “{batch}”. It is worked on while `start` runs.")
