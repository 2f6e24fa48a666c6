from datetime import timedelta
from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.lists import find_list
from avito_parser.articles.models import MOST_PAGES_A_DAY, MOST_WATCH_DAYS, PartList
from avito_parser.batches.watches import end_watch, set_watch
from avito_parser.common.commands import ProductCommand, number_up_to
from avito_parser.common.errors import OperatorError
from avito_parser.common.figures import percent
from avito_parser.console.list_facts import watch_in_words, watch_json, watch_terms
from avito_parser.console.templatetags.figures import roughly
from avito_parser.reports.filters import ReportFilter


class Command(ProductCommand):
    help = "Keep a list's answers fresh, and say what that will cost; or end its watch."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--list", required=True, metavar="NAME")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--every", type=number_up_to(MOST_WATCH_DAYS), metavar="DAYS", help="the interval")
        action.add_argument("--off", action="store_true", help="end the watch, and cancel its open work")
        parser.add_argument(
            "--pages-a-day", type=number_up_to(MOST_PAGES_A_DAY), metavar="N", help="the most; by default there is none"
        )
        parser.add_argument(
            "--filter", default="", metavar="QUERY", help="the report's query string, applied anew at each turn"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["off"] and (options["pages_a_day"] or options["filter"]):
            raise OperatorError("--off ends the whole watch, and takes neither --pages-a-day nor --filter.")
        part_list = find_list(options["list"])
        if options["off"]:
            self._end(part_list)
            return
        query = ReportFilter.of_query(options["filter"]).query
        watch = set_watch(part_list, options["every"], options["pages_a_day"], query)
        self.tell(
            f"The list “{part_list}” is {watch_in_words(watch_terms(watch))}. The watch works while `start` runs."
        )
        facts = watch_json(watch)
        self.stdout.write("\n".join([*_cost_in_words(facts), *_freshness_in_words(facts["freshness"])]))

    def _end(self, part_list: PartList) -> None:
        if end_watch(part_list):
            self.tell(f"The list “{part_list}” is no longer watched. Its answers stay.")
        else:
            self.tell(f"The list “{part_list}” was not watched.")


def _cost_in_words(facts: dict[str, Any]) -> list[str]:
    if not facts["parts"]:
        return ["No part is under the watch now, so it loads nothing."]
    cost = facts["cost"]
    time = roughly(timedelta(seconds=cost["seconds_a_day"]))
    lines = [
        f"Parts: {facts['parts']}.",
        f"A day takes roughly: pages {cost['pages_a_day']}, time {time}, "
        f"traffic {cost['megabytes_a_day']} MB, proxies {cost['proxies']}.",
    ]
    if not cost["fits"]:
        lines.append(
            f"The list does not fit: its answers will get about {cost['oldest_days']} days old. "
            f"{cost['enough_pages_a_day']} pages a day would be enough."
        )
    if cost["lacks_browsers"]:
        lines.append("The browsers cannot load that many. Add workers and proxies.")
    return lines


def _freshness_in_words(fresh: dict[str, Any]) -> list[str]:
    if fresh["day"] is None:
        return []
    whole = "the stock's money" if fresh["of_money"] else "the rows"
    return [
        f"Of {whole}, {percent(fresh['day'])} has an answer under a day old, {percent(fresh['week'])} under a week."
    ]
