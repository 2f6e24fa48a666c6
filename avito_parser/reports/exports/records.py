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
    last_id = 0
    while True:
        later = rows.filter(pk__gt=last_id).order_by("pk")
        ids = list(later.values_list("pk", flat=True)[:size])
        if not ids:
            return
        yield ids
        last_id = ids[-1]


def rows_with_figures(subject: Subject, chosen: Chosen = None) -> Iterator[Any]:
    """The report's chosen rows, in their order. One that has been deleted since it was chosen is left out."""
    for ids in _pages_of_ids(subject, chosen):
        yield from _rows_with_ids(subject, ids)


def _pages_of_ids(subject: Subject, chosen: Chosen) -> Iterator[list[int]]:
    if chosen is None:
        return in_pages(rows_of(subject), _ROWS_AT_ONCE)
    return chunked(chosen, _ROWS_AT_ONCE)


def _rows_with_ids(subject: Subject, ids: list[int]) -> list[Any]:
    rows = report_rows(subject).in_bulk(ids)
    return [rows[row_id] for row_id in ids if row_id in rows]


def rows_with_listings(subject: Subject, chosen: Chosen = None) -> Iterator[tuple[Any, list[Listed]]]:
    return with_listings(rows_with_figures(subject, chosen))


def shown_items(subject: Subject) -> QuerySet[CardRequest]:
    """The card requests of a batch of listing ids.

    Pruning takes many steps, and from the first none is shown: only some of them would mislead.
    """
    if not isinstance(subject, Batch) or subject.pruned_at:
        return CardRequest.objects.none()
    return subject.card_requests.filter(article=None).order_by("id")


def item_listings(subject: Subject) -> Iterator[Listed]:
    """The listings of a batch of listing ids. Any other subject has none."""
    requests = shown_items(subject)
    for ids in in_pages(requests, _ROWS_AT_ONCE):
        page = list(requests.filter(pk__in=ids))
        yield from items_of(page)
