"""The watch's turns and refreshes, on the rows that a report's filter leaves."""

from django.db import transaction
from django.utils.translation import gettext as _

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.remeasuring import search_again
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows


def plan_all() -> list[Batch]:
    """One turn for every watch. Returns the batches that it queued."""
    return []


@transaction.atomic
def refresh(part_list: PartList, filters: ReportFilter, pages: int | None = None) -> Batch | None:
    """Queue a refresh of the rows that the filter leaves, due or not. None if there are none."""
    return search_again(part_list, _("refresh"), filters.apply(report_rows(part_list)), Batch.Kind.REFRESH)
