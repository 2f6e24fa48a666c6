"""Reading a batch of listing ids again every few days. A list has a watch instead."""

from django.db import transaction
from django.db.models import Q

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import give_last_tries, open_batches
from avito_parser.batches.remeasuring import listing_ids, read_ids_again
from avito_parser.common import schedules
from avito_parser.fleet import database


def set_repeat(batch: Batch, days: int | None) -> None:
    schedules.set_repeat(repeat_batch, _repeated_id(batch), days)


def repeat_days(batch: Batch) -> int | None:
    return schedules.repeat_days(repeat_batch, _repeated_id(batch))


def _repeated_id(batch: Batch) -> int:
    """A scheduled run is repeated through what it repeats."""
    if batch.source_id and schedules.repeat_days(repeat_batch, batch.source_id):
        return batch.source_id
    return batch.pk


@transaction.atomic
def repeat_batch(batch_id: int) -> str:
    """Run by the schedule."""
    database.lock(database.FLEET_LOCK)
    batch = Batch.objects.filter(pk=batch_id).first()
    if not batch:
        schedules.set_repeat(repeat_batch, batch_id, None)
        return "the batch is gone"
    runs = open_batches().filter(Q(pk=batch_id) | Q(source=batch_id))
    if runs.exists() and not give_last_tries(runs):
        return "skipped: the last run is still open"
    again = read_ids_again(batch, "", listing_ids(batch))
    return f"queued as batch {again.pk}" if again else "skipped: it has no listing ids"
