from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.models import PartList
from avito_parser.batches.pruning import pruning_notice
from avito_parser.batches.remeasuring import Subject
from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.console.management.subjects import add_subject_arguments, find_subject
from avito_parser.reports.filters import ReportFilter, measure_chosen

_NOT_FOR_A_LIST = {
    "judge": "--judge-only takes a batch. A list is judged again by itself, after each decision or edit of the rules.",
    "rest": "--rest takes the batch that was cancelled. Give --batch in place of --list.",
}


class Command(ProductCommand):
    help = "Queue a list's or a batch's part numbers again, as a new batch."

    def add_arguments(self, parser: CommandParser) -> None:
        add_subject_arguments(parser)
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
        old = find_subject(options)
        action = options["action"]
        if isinstance(old, PartList) and action in _NOT_FOR_A_LIST:
            raise OperatorError(_NOT_FOR_A_LIST[action])
        batch = measure_chosen(old, action, ReportFilter.of_query(options["filter"]))
        if not batch:
            raise OperatorError(_nothing_in(old))
        self.tell(f"This is batch {batch.pk}, “{batch}”. It is worked on while `start` runs.")


def _nothing_in(old: Subject) -> str:
    if isinstance(old, PartList):
        return f"The list “{old}” has nothing of that kind to measure again."
    return f"Batch {old.pk} has nothing of that kind to measure again. {pruning_notice(old)}".strip()
