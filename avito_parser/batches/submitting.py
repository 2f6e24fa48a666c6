"""Submitting and cancelling batches."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now

from avito_parser.articles.importing import Part, read_parts
from avito_parser.articles.models import (
    MEASURED_STATES,
    NEEDS_VALIDATOR,
    OPEN_STATES,
    Article,
    Batch,
    ImportNote,
    State,
)
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT
from avito_parser.parsing.cards import request_cards
from avito_parser.parsing.importing import read_listing_ids
from avito_parser.parsing.models import CatalogTask, Finding, Listing, ObjectTask, TaskStatus
from avito_parser.shops.models import ShopJob
from avito_parser.shops.search.jobs import cancel_jobs, submit
from avito_parser.shops.search.runner import pending_queries
from avito_parser.validation.stages import check_last_cards


@transaction.atomic
def import_articles(data: bytes, batch: Batch, *, replace: bool = False, skip_processed: bool = False) -> ImportReport:
    """Save the batch with the file's numbers. If there are none to add, nothing changes and it stays unsaved."""
    report = ImportReport()
    measured = Article.objects.filter(state__in=MEASURED_STATES).values_list("normalized", flat=True).distinct()
    parts = read_parts(data, report, set(measured) if skip_processed else ())
    if first := next(parts, None):
        _save(batch)
        queue_parts(batch, chain([first], parts))
        _save_notes(batch, report)
        if replace:
            cancel(open_batches().exclude(pk=batch.pk))
    return report


@transaction.atomic
def import_items(data: bytes, batch: Batch) -> ImportReport:
    report = ImportReport()
    if listing_ids := read_listing_ids(data, report):
        _save(batch)
        _save_notes(batch, report)
        queue_cards(batch, listing_ids)
    return report


def _save(batch: Batch) -> None:
    batch.name = one_line(batch.name)
    batch.save()


def _save_notes(batch: Batch, report: ImportReport) -> None:
    for notes in chunked(report.notes):
        ImportNote.objects.bulk_create(ImportNote(batch=batch, **asdict(note)) for note in notes)


def queue_parts(batch: Batch, parts: Iterable[Part]) -> None:
    database.copy_rows(Article, Part._fields, parts, batch=batch.pk, priority=batch.priority)
    articles = batch.articles.order_by("id")
    database.copy_rows(CatalogTask, ["article"], articles.values_list("id").iterator(), priority=batch.priority)
    if batch.shop_days is not None:
        submit(ShopJob(name=batch.name, batch=batch), map(Part._make, articles.values_list(*Part._fields).iterator()))


def queue_cards(batch: Batch, listing_ids: Sequence[int]) -> None:
    # Too many listings to lock in order, so the workers wait instead.
    database.lock(database.FLEET_LOCK)
    for ids in chunked(listing_ids):
        Listing.objects.bulk_create((Listing(id=id) for id in ids), ignore_conflicts=True)
        findings = Finding.objects.bulk_create(Finding(batch=batch, listing_id=id) for id in ids)
        request_cards(Finding.objects.filter(pk__in=[finding.pk for finding in findings]), batch.priority)


def find_batch(batch_id: int | None) -> Batch:
    """That batch, or the newest."""
    batch = (Batch.objects.all() if batch_id is None else Batch.objects.filter(pk=batch_id)).last()
    if not batch:
        raise OperatorError("There is no batch yet." if batch_id is None else f"There is no batch {batch_id}.")
    return batch


def open_batches() -> QuerySet[Batch]:
    articles = Article.objects.filter(batch=OuterRef("pk"), state__in=OPEN_STATES)
    return Batch.objects.filter(
        Exists(pending_queries().filter(job__batch=OuterRef("pk")))
        | Exists(articles)
        | Exists(Finding.objects.filter(batch=OuterRef("pk"), awaits_card=True))
    )


def batches_with_openness() -> QuerySet[Any]:
    """Each has `is_open`."""
    return Batch.objects.annotate(is_open=Exists(open_batches().filter(pk=OuterRef("pk"))))


@transaction.atomic
def cancel(batches: QuerySet[Batch]) -> int:
    """Close the batches' open work and revoke its leases. Results stay, and so do cards that another batch needs."""
    database.lock(database.FLEET_LOCK)
    ids = list(open_batches().filter(pk__in=batches).values_list("id", flat=True))
    closed = {"outcome": TaskStatus.CANCELLED, "worker": None, "finished_at": Now()}
    CatalogTask.objects.filter(article__batch__in=ids, outcome="").update(**closed)
    articles = Article.objects.filter(batch__in=ids, state__in=OPEN_STATES)
    half_read = list(articles.filter(state=State.OBJECT_PARSING).values_list("id", flat=True))
    articles.move_to(State.CANCELLED, worker=None, awaits_validator=False)
    Finding.objects.filter(batch__in=ids, awaits_card=True).update(awaits_card=False)
    check_last_cards(half_read)
    cancel_jobs(batch__in=ids)
    needed = Finding.objects.filter(listing=OuterRef("listing"), awaits_card=True)
    ObjectTask.objects.filter(~Exists(needed), outcome="").update(**closed)
    return Batch.objects.filter(pk__in=ids).update(cancelled_at=Now())


def give_last_tries(batches: QuerySet[Batch]) -> bool:
    """If only tasks in trouble keep these batches open, each is tried at once and fails at its next trouble.

    Left alone they never would, since trouble counts against a task only while others succeed.
    """
    awaited = Finding.objects.filter(batch__in=batches, awaits_card=True).values("listing")
    left = [
        CatalogTask.objects.filter(article__batch__in=batches, outcome=""),
        ObjectTask.objects.filter(listing__in=awaited, outcome=""),
    ]
    others = [
        Article.objects.filter(NEEDS_VALIDATOR, batch__in=batches),
        *(each.filter(troubled_since=None) for each in left),
    ]
    if any(rows.exists() for rows in others):
        return False
    return sum(each.update(own_trouble=settings.TROUBLE_LIMIT + LONGEST_WAIT, ready_at=Now()) for each in left) > 0


@transaction.atomic
def set_priority(batch: Batch, priority: int) -> None:
    """Open work moves in the queues at once. A shared card keeps the highest priority among those who wait for it."""
    database.lock(database.FLEET_LOCK)
    Batch.objects.filter(pk=batch.pk).update(priority=priority)
    batch.articles.filter(state__in=OPEN_STATES).update(priority=priority)
    CatalogTask.objects.filter(article__batch=batch, outcome="").update(priority=priority)
    waiting = Finding.objects.filter(listing=OuterRef("listing"), awaits_card=True)
    highest = waiting.order_by("-batch__priority").values("batch__priority")[:1]
    ObjectTask.objects.filter(Exists(waiting.filter(batch=batch)), outcome="").update(priority=Subquery(highest))
