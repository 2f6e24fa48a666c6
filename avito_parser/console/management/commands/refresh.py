from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.lists import find_list
from avito_parser.articles.models import MOST_PAGES_A_DAY
from avito_parser.common.commands import ProductCommand, number_up_to
from avito_parser.common.errors import OperatorError
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.watching import refresh


class Command(ProductCommand):
    help = "Search a list's parts now, due or not, and read cards only until each lowest price is sure."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--list", required=True, metavar="NAME")
        parser.add_argument("--pages", type=number_up_to(MOST_PAGES_A_DAY), metavar="N", help="the most pages to load")
        parser.add_argument(
            "--filter", default="", metavar="QUERY", help="the report's query string, such as sellers_from=5"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        part_list = find_list(options["list"])
        batch = refresh(part_list, ReportFilter.of_query(options["filter"]), options["pages"])
        if not batch:
            raise OperatorError(f"The list “{part_list}” has no such part to refresh.")
        self.tell(f"This is batch {batch.pk}, “{batch}”. Parts: {batch.articles.count()}.")
        self.tell("It is worked on while `start` runs.")
