"""Submitting and cancelling batches."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.db.models.functions import Now

from avito_parser.articles.choices import remembered
from avito_parser.articles.importing import PART_FIELDS, Line, Part, PriceList
from avito_parser.articles.models import (
    MEASURED_STATES,
    NEEDS_VALIDATOR,
    OPEN_STATES,
    Article,
    Batch,
    ImportNote,
    State,
    UploadRow,
)
from avito_parser.common import schedules
from avito_parser.common.brands import brand_key
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT
from avito_parser.parsing.cards import request_cards
from avito_parser.parsing.importing import read_listing_ids
from avito_parser.parsing.models import CatalogTask, Finding, Listing, ObjectTask, TaskStatus
from avito_parser.shops.models import ShopJob
from avito_parser.shops.search.jobs import cancel_jobs, submit
from avito_parser.shops.search.runner import pending_queries
from avito_parser.validation.models import AIFault
from avito_parser.validation.stages import check_last_cards


def import_articles(data: bytes, batch: Batch, *, replace: bool = False, skip_processed: bool = False) -> ImportReport:
    """Save the batch with the file's numbers. If there are none to add, nothing changes and it stays unsaved."""
    prices = PriceList(ImportReport(), measured_parts() if skip_processed else (), remembered)
    return import_price_list(prices, data, batch, replace=replace)


def measured_parts() -> set[tuple[str, str]]:
    """A row that names no brand is taken for any part of its number."""
    measured = Article.objects.filter(state__in=MEASURED_STATES).values_list("normalized", "brand").distinct()
    return {(number, key) for number, brand in measured for key in (brand_key(brand), "")}


@transaction.atomic
def import_price_list(prices: PriceList, data: bytes, batch: Batch, *, replace: bool = False) -> ImportReport:
    waiting: list[Line] = []
    for lines in chunked(prices.lines(data)):
        waiting += lines
        if prices.report.added:
            _save(batch)
            _save_lines(batch, waiting)
            waiting = []
    if prices.report.added:
        queue_searches(batch)
        _save_notes(batch, prices.report)
        if replace:
            cancel(open_batches().exclude(pk=batch.pk), keep_repeats=True)
    return prices.report


def _save_lines(batch: Batch, lines: Sequence[Line]) -> None:
    parts = ((*each.part, each.own_price, each.stock) for each in lines if each.part and each.is_new)
    database.copy_rows(Article, PART_FIELDS, parts, batch=batch.pk, priority=batch.priority)
    names = ("sheet", "line", "cells", "is_header", "normalized", "brand")
    rows = (
        (row.sheet, row.line, _cells_json(row), line.is_header, *(line.part[1:3] if line.part else ("", "")))
        for line in lines
        for row in [line.row]
    )
    database.copy_rows(UploadRow, names, rows, batch=batch.pk)


def _cells_json(row: Row) -> str:
    cells = json.dumps(row.values or row.cells, ensure_ascii=False)
    # PostgreSQL keeps no NUL.
    return json.dumps(row.cells) if "\\u0000" in cells else cells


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
    queue_searches(batch)


def queue_searches(batch: Batch) -> None:
    """A number is searched once, by its first article, however many brands it stands under."""
    articles = batch.articles.order_by("id")
    firsts = articles.order_by().values("normalized").annotate(first=Min("id")).order_by("first").values_list("first")
    database.copy_rows(CatalogTask, ["article"], firsts.iterator(), priority=batch.priority)
    if batch.shop_days is not None:
        job = ShopJob(name=batch.name, batch=batch, include_analogs=True)
        submit(job, map(Part._make, articles.values_list(*Part._fields).iterator()))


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
def cancel(batches: QuerySet[Batch], *, keep_repeats: bool = False) -> int:
    """Close the batches' open work, revoke its leases and end their repeats.

    Results stay, and so do cards that another batch needs.
    """
    database.lock(database.FLEET_LOCK)
    sources = dict(open_batches().filter(pk__in=batches).values_list("id", "repeats"))
    ids = list(sources)
    for batch_id in () if keep_repeats else filter(None, [*ids, *sources.values()]):
        schedules.set_repeat("repeat_batch", batch_id, None)
    closed = {"outcome": TaskStatus.CANCELLED, "worker": None, "finished_at": Now()}
    with database.without_nested_loops():
        _open_searches(ids).update(**closed)
        cancel_jobs(batch__in=ids)
    articles = Article.objects.filter(batch__in=ids, state__in=OPEN_STATES)
    half_read = list(articles.filter(state=State.OBJECT_PARSING).values_list("id", flat=True))
    articles.move_to(State.CANCELLED, worker=None, awaits_validator=False)
    Finding.objects.filter(batch__in=ids, awaits_card=True).update(awaits_card=False)
    check_last_cards(half_read)
    needed = Finding.objects.filter(listing=OuterRef("listing"), awaits_card=True)
    with database.without_nested_loops():
        ObjectTask.objects.filter(~Exists(needed), outcome="").update(**closed)
    return Batch.objects.filter(pk__in=ids).update(cancelled_at=Now())


def _open_searches(batch_ids: Sequence[int]) -> QuerySet[CatalogTask]:
    return CatalogTask.objects.filter(article__in=Article.objects.filter(batch__in=batch_ids), outcome="")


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
    waiting = Finding.objects.filter(listing=OuterRef("listing"), awaits_card=True)
    waiting_batches = Batch.objects.filter(pk__in=Finding.objects.filter(awaits_card=True).values("batch"))
    cards = ObjectTask.objects.filter(Exists(waiting.filter(batch=batch)), outcome="")
    with database.without_nested_loops():
        _open_searches([batch.pk]).update(priority=priority)
        cards.update(priority=priority)
        # Rising, so that the highest is written last.
        for higher in waiting_batches.filter(priority__gt=priority).order_by("priority"):
            cards.filter(Exists(waiting.filter(batch=higher))).update(priority=higher.priority)


@transaction.atomic
def set_ai_plan(batch: Batch, **changes: Any) -> None:
    """`ai_budget`, `photo_limit` or `skips_ai`. What waited for the AI is tried at once."""
    database.lock(database.FLEET_LOCK)
    if any(getattr(batch, name) != value for name, value in changes.items()):
        Batch.objects.filter(pk=batch.pk).update(**changes)
        batch.articles.filter(NEEDS_VALIDATOR).update(ready_at=Now())
        AIFault.objects.filter(permanent=True).delete()
