"""The command that writes approved prices into the dealer's file."""

from pathlib import Path
from typing import IO, Any

from django.core.management import CommandParser
from django.db import transaction

from avito_parser.articles.lists import find_list
from avito_parser.articles.models import PartList
from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.errors import OperatorError
from avito_parser.common.files import writing_whole
from avito_parser.common.tables.reading import ENCODINGS, read_file
from avito_parser.pricing.approvals import approve_rows
from avito_parser.pricing.repricing import Outcome, Reading, put_back, reprice
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows

_AUTHOR = "reprice"
_STANDARD_OUTPUT = "/dev/stdout"


class Command(ProductCommand):
    help = "Write your own file again with a list's approved prices, and nothing else changed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="an Autoload feed, csv or xlsx, as it is now")
        parser.add_argument("--list", required=True, metavar="NAME")
        parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="- for standard output")
        parser.add_argument(
            "--approve-all", action="store_true", help="first approve every suggestion that the filter leaves"
        )
        parser.add_argument(
            "--filter",
            default="",
            metavar="QUERY",
            help="the report's query string: what to approve with --approve-all, or else which approvals to write",
        )
        parser.add_argument(
            "--put-back", type=whole_number, metavar="ID", help="write the prices that this repricing replaced"
        )
        parser.add_argument("--columns", default="", metavar="ROLE=HEADING,…", help="as for import_articles")
        parser.add_argument("--encoding", type=str.lower, choices=ENCODINGS, help="by default it is guessed")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["put_back"] is not None and (options["approve_all"] or options["filter"]):
            raise OperatorError("--put-back undoes a whole repricing, and takes neither --approve-all nor --filter.")
        part_list = find_list(options["list"])
        data = read_file(options["file"])
        is_piped = str(options["output"]) in ("-", _STANDARD_OUTPUT)
        target = Path(_STANDARD_OUTPUT) if is_piped else options["output"]
        if target.exists() and target.samefile(options["file"]):
            raise OperatorError("The output is the input file, which is never written over. Give another --output.")
        # In this order, a file that cannot be saved takes its approvals and its record with it.
        with transaction.atomic(), writing_whole(options["output"]) as output:
            outcome = _write(part_list, data, output, options)
        # Standard output may be taken by the file.
        report = self.tell if is_piped else self.stdout.write
        for left in outcome.left:
            report(str(left))
        report(outcome.summary())
        if outcome.repricing:
            report(f"This is repricing {outcome.repricing.pk}.")


def _write(part_list: PartList, data: bytes, output: IO[bytes], options: dict[str, Any]) -> Outcome:
    """Writes the file with the old prices of --put-back, or else with the approved ones."""
    name = options["file"].name
    reading = Reading(options["columns"], options["encoding"])
    if options["put_back"] is not None:
        repricing = part_list.repricings.filter(pk=options["put_back"]).first()
        if not repricing:
            raise OperatorError(f"The list “{part_list}” has no repricing {options['put_back']}.")
        return put_back(repricing, data, name, _AUTHOR, output, reading)
    filters = ReportFilter.of_query(options["filter"])
    rows = filters.apply(report_rows(part_list))
    part_ids = None
    if options["approve_all"]:
        approve_rows(part_list, rows.iterator(), _AUTHOR)
    elif filters.is_narrowing:
        part_ids = set(rows.values_list("part", flat=True))
    return reprice(data, name, part_list, _AUTHOR, output, reading, part_ids)
