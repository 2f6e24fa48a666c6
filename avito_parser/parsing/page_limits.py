"""Counting a batch's pages, and holding its tasks back once it has loaded its most.

The claim that meets such a task parks it: it moves aside in the queue's index, so later claims do not step over it.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from avito_parser.articles.models import Batch
from avito_parser.parsing.models import CardRequest, CatalogTask, ObjectTask, Task
from avito_parser.parsing.models.tasks import IN_QUEUE, QUEUE_ORDER

AT_LIMIT = Q(page_limit__isnull=False, pages__gte=F("page_limit"))
_CARDS_PARKED_AT_ONCE = 500


class Payer(NamedTuple):
    """A batch that waits for a task's page."""

    batch_id: int
    has_room: bool


def payer_of(task: Task) -> Payer | None:
    """The batch for which the task's next page counts. It has room if any that waits for the page has."""
    if isinstance(task, ObjectTask):
        return _payers_of_cards([task.listing_id]).get(task.listing_id)
    assert isinstance(task, CatalogTask)
    return Payer(task.batch_id, not Batch.objects.filter(AT_LIMIT, pk=task.batch_id).exists())


def _payers_of_cards(listing_ids: Sequence[int]) -> dict[int, Payer]:
    # The outcome is tested here, for the reason that `cards` gives.
    requests = CardRequest.objects.filter(listing__in=listing_ids).order_by("-batch__priority", "batch")
    waiting = defaultdict(list)
    for listing_id, outcome, batch_id, pages, limit in requests.values_list(
        "listing", "outcome", "batch", "batch__pages", "batch__page_limit"
    ):
        if outcome == CardRequest.Outcome.WAITING:
            waiting[listing_id].append(Payer(batch_id, has_room=limit is None or pages < limit))
    return {listing_id: max(payers, key=lambda payer: payer.has_room) for listing_id, payers in waiting.items()}


def is_over_limit(task: Task) -> bool:
    payer = payer_of(task)
    return payer is not None and not payer.has_room


def count_page(payer: Payer) -> None:
    """Call last in the transaction: all workers share the batch's row, which stays locked until the commit."""
    Batch.objects.filter(pk=payer.batch_id).update(pages=F("pages") + 1)


def park(task: Task) -> None:
    """Take a locked task that is over the limit out of the queue, with others like it."""
    free: QuerySet[Any] = type(task)._default_manager.filter(IN_QUEUE, worker=None)
    free = free.select_for_update(skip_locked=True, no_key=True)
    if isinstance(task, CatalogTask):
        CatalogTask.objects.filter(pk__in=free.filter(batch=task.batch_id).values("id")).update(is_parked=True)
        return
    assert isinstance(task, ObjectTask)
    # They are locked before their requests are read, so a batch that asks meanwhile is seen, or unparks them after.
    following = free.order_by(*QUEUE_ORDER).values_list("listing", flat=True)[:_CARDS_PARKED_AT_ONCE]
    payers = _payers_of_cards([task.listing_id, *following])
    unpaid = [listing_id for listing_id, payer in payers.items() if not payer.has_room]
    ObjectTask.objects.filter(listing__in=unpaid, outcome="").update(is_parked=True)


def unpark(batch: Batch) -> None:
    """Put the batch's tasks back in the queues. Call with the fleet's lock."""
    awaited = batch.card_requests.filter(outcome=CardRequest.Outcome.WAITING).values("listing")
    batch.search_tasks.filter(outcome="", is_parked=True).update(is_parked=False)
    ObjectTask.objects.filter(listing__in=awaited, outcome="", is_parked=True).update(is_parked=False)


def wanted_tasks(queue: type[CatalogTask | ObjectTask]) -> QuerySet[Any]:
    """The open tasks, but for those that wait at a limit, whether or not a claim has parked them yet."""
    tasks: QuerySet[Any] = queue.objects.filter(IN_QUEUE)
    full = Batch.objects.filter(AT_LIMIT)
    in_flight = Q(worker__isnull=False)
    if queue is CatalogTask:
        return tasks.filter(in_flight | ~Q(batch__in=full))
    waiting = CardRequest.objects.filter(listing=OuterRef("listing"), outcome=CardRequest.Outcome.WAITING)
    # With no batch at its limit, the requests are not read at all.
    return tasks.filter(~Q(Exists(full)) | in_flight | Q(Exists(waiting.exclude(batch__in=full))))
