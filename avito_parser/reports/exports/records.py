"""A list's or a batch's rows and listings, read a few at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import Subject, rows_of
from avito_parser.common.chunks import chunked
from avito_parser.parsing.models import CardRequest
from avito_parser.reports.listings import Listed, items_of, with_listings
from avito_parser.reports.rows import report_rows

# The ids of the rows to export, in their order. None is all of them, as uploaded.
Chosen = Sequence[int] | None

_ROWS_AT_ONCE = 1000


def in_pages(rows: QuerySet[Any], size: int) -> Iterator[list[int]]:
    """The rows' ids, a page at a time."""
    last = 0
    while ids := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:size]):
        yield ids
        last = ids[-1]


def rows_with_figures(subject: Subject, chosen: Chosen = None) -> Iterator[Any]:
    pages = in_pages(rows_of(subject), _ROWS_AT_ONCE) if chosen is None else chunked(chosen, _ROWS_AT_ONCE)
    for ids in pages:
        yield from filter(None, map(report_rows(subject).in_bulk(ids).get, ids))


def rows_with_listings(subject: Subject, chosen: Chosen = None) -> Iterator[tuple[Any, list[Listed]]]:
    return with_listings(rows_with_figures(subject, chosen))


def shown_items(subject: Subject) -> QuerySet[CardRequest]:
    """A batch of ids' requests. Pruning takes many steps, and from the first none is shown: a part would mislead."""
    if not isinstance(subject, Batch) or subject.pruned_at:
        return CardRequest.objects.none()
    return subject.card_requests.filter(article=None).order_by("id")


def item_listings(subject: Subject) -> Iterator[Listed]:
    requests = shown_items(subject)
    for ids in in_pages(requests, _ROWS_AT_ONCE):
        yield from items_of(list(requests.filter(pk__in=ids)))
