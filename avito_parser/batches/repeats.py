"""Measuring a list, or a batch of listing ids, again every few days."""

import json
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.controls import give_last_tries, open_batches
from avito_parser.batches.remeasuring import Subject, listing_ids, read_ids_again, search_again
from avito_parser.common import schedules
from avito_parser.fleet import database


def set_repeat(subject: Subject, days: int | None) -> None:
    """A batch of part numbers is repeated through its list, and a scheduled run through what it repeats."""
    job, row_id = _schedule_key(subject)
    schedules.set_repeat(job, row_id, days)
    if not days and job is repeat_list:
        PartList.objects.filter(pk=row_id).update(repeat_query="", repeat_parts=None)


def repeat_days(subject: Subject) -> int | None:
    return schedules.repeat_days(*_schedule_key(subject))


def _schedule_key(subject: Subject) -> tuple[schedules.Job, int]:
    if isinstance(subject, PartList):
        return repeat_list, subject.pk
    if subject.part_list_id:
        return repeat_list, subject.part_list_id
    if subject.source_id and schedules.repeat_days(repeat_batch, subject.source_id):
        return repeat_batch, subject.source_id
    return repeat_batch, subject.pk


def repeat_only(part_list: PartList, query: str, rows: QuerySet[Any]) -> None:
    """The list's repeat is to measure the parts of these rows, which `query` chose, or with no query all."""
    parts = list(rows.values_list("part", flat=True)) if query else None
    PartList.objects.filter(pk=part_list.pk).update(repeat_query=query, repeat_parts=parts)


@transaction.atomic
def repeat_list(list_id: int) -> str:
    """Run by the schedule. It measures the list as it is now."""
    database.lock(database.FLEET_LOCK)
    part_list = PartList.objects.filter(pk=list_id).first()
    if not part_list:
        schedules.set_repeat(repeat_list, list_id, None)
        return "the list is gone"
    if _is_held_up_by(Q(part_list=part_list, kind__in=Batch.SEARCHING)):
        return "skipped: the last run is still open"
    rows = part_list.rows.all()
    if part_list.repeat_parts is not None:
        rows = _in_chosen_order(rows, part_list.repeat_parts)
    # Its name is the list's and the date, which needs no language.
    batch = search_again(part_list, "", rows, Batch.Kind.REPEAT)
    return f"queued as batch {batch.pk}" if batch else "skipped: the rows that were chosen are gone"


@transaction.atomic
def repeat_batch(batch_id: int) -> str:
    """The same for a batch of listing ids."""
    database.lock(database.FLEET_LOCK)
    batch = Batch.objects.filter(pk=batch_id).first()
    if not batch:
        schedules.set_repeat(repeat_batch, batch_id, None)
        return "the batch is gone"
    if _is_held_up_by(Q(pk=batch_id) | Q(source=batch_id)):
        return "skipped: the last run is still open"
    again = read_ids_again(batch, "", listing_ids(batch))
    return f"queued as batch {again.pk}" if again else "skipped: it has no listing ids"


def _in_chosen_order(rows: QuerySet[Any], parts: list[int]) -> QuerySet[Any]:
    # A JSON object, since looking each row up in an array would take quadratic time.
    places = json.dumps({part: place for place, part in enumerate(parts)})
    return rows.filter(part__in=parts).order_by(RawSQL("%s::jsonb -> part_id::text", [places]).asc(), "id")


def _is_held_up_by(which: Q) -> bool:
    runs = open_batches().filter(which)
    return runs.exists() and not give_last_tries(runs)
