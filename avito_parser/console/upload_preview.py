"""What an upload's preview shows: the file as it would be read, and what measuring it would cost."""

from copy import copy
from typing import Any, NamedTuple

from django.http import QueryDict

from avito_parser.articles.brands import load_brands
from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import PartList, Watch
from avito_parser.articles.resemblance import Difference, FileRow, differences
from avito_parser.batches.estimates import Estimate, estimate
from avito_parser.batches.queries import count_other_queries
from avito_parser.batches.remeasuring import Subject
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.column_picker import ColumnPicker
from avito_parser.console.forms import NewBatchForm
from avito_parser.console.watch_facts import cost_of
from avito_parser.console.watch_forms import Terms
from avito_parser.parsing.importing import read_listing_ids

_SAMPLE_ROWS = 8
# A file that shares less with a list, such as a shortlist, is offered as its update but not taken for one.
_LIKE_ENOUGH = 0.5


class Searches(NamedTuple):
    """How many searches a file asks for: of its parts, of their other numbers, and of their cross numbers."""

    parts: int
    same: int = 0
    cross: int = 0

    def of_other_numbers(self, options: Subject) -> int:
        if options.searches_cross_numbers:
            return self.same + self.cross
        return self.same


class PreviewedFile:
    """A file as the preview reads it. Nothing is stored."""

    def __init__(self, posted: QueryDict, data: bytes, of_ids: bool, into: PartList | None) -> None:
        self.of_ids = of_ids
        self.report = ImportReport()
        # How the file differs from each list that it may be an update of.
        self.differences: list[Difference] = []
        self.other_queries: dict[str, int] = {}
        self._brands = load_brands()
        self._sample: list[Any]
        picker = ColumnPicker(posted)
        prices = PriceList(self.report, self._brands, choose=picker)
        if of_ids:
            self._sample = list(read_listing_ids(data, self.report))[:_SAMPLE_ROWS]
        else:
            prices.usual_condition = posted.get("condition", into.condition if into else "")
            self._read_parts(prices, data, into)
        self.grids = picker.grids(prices.tables)

    def _read_parts(self, prices: PriceList, data: bytes, into: PartList | None) -> None:
        rows = [FileRow(line.entry, line.roles) for line in prices.lines(data) if line.entry]
        self.other_queries = count_other_queries([row.entry for row in rows])
        first_of_each_part = [row for row in rows if not row.entry.is_repeat]
        self._sample = first_of_each_part[:_SAMPLE_ROWS]
        self.differences = differences(first_of_each_part, self._brands, also=into)

    @property
    def searches(self) -> Searches:
        return Searches(self.report.added, **self.other_queries)

    def sample_in(self, into: PartList | None, condition: str) -> list[Any]:
        """The first rows, each with the condition and market that it would get."""
        if self.of_ids:
            return self._sample
        earlier = EarlierRows(into or PartList(), self._brands, condition)
        sample = []
        for row in self._sample:
            for entry in earlier.in_markets(row.entry, row.roles):
                sample.append(FileRow(entry, row.roles))
        return sample

    def likest_list(self) -> PartList | None:
        """The list that the file is taken to update, if any is like enough."""
        for difference in self.differences:
            if difference.likeness >= _LIKE_ENOUGH:
                return difference.part_list
        return None


def batch_estimate(searches: Searches, form: NewBatchForm) -> Estimate:
    """What measuring the file once would take."""
    options = _options_shown(form)
    other_numbers = searches.of_other_numbers(options)
    return estimate(searches.parts, 0, options.card_limit, options.cards_until_sure, options.photo_limit, other_numbers)


def watch_estimate(
    searches: Searches, form: NewBatchForm, terms: Terms | None, earlier: Watch | None
) -> dict[str, Any]:
    """What watching the file would take, for the template. Nothing if the terms cannot be read."""
    if not terms:
        return {}
    other_numbers = searches.of_other_numbers(_options_shown(form))
    watch = copy(earlier) or Watch()
    watch.every_days = terms.every_days
    watch.pages_a_day = terms.pages_a_day
    first_pass = estimate(searches.parts, until_sure=True, other_numbers=other_numbers)
    cost = cost_of(watch, searches.parts, other_numbers)
    return {"parts": searches.parts, "cost": cost, "first_pass": first_pass.pages}


def _options_shown(form: NewBatchForm) -> Subject:
    if form.is_valid():
        return form.batch()
    return form.starts_from
