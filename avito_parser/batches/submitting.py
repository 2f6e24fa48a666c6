"""Making a batch: of an uploaded list, whose parts are to be searched for, or of listing ids, whose cards are read."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.importing import PriceList, Source
from avito_parser.articles.lists import ListUpdate, save_notes
from avito_parser.articles.models import MEASURED_STATES, ROW_FIELDS, Article, Batch, ListRow, PartList, Upload
from avito_parser.articles.waves import place_of, wave_at
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.batches.queries import Queries, Query
from avito_parser.batches.saving import save_list
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.parsing.cards import request_cards
from avito_parser.parsing.importing import read_listing_ids
from avito_parser.parsing.models import CatalogTask, Listing, Search
from avito_parser.shops.search.jobs import ask_for_batch


@transaction.atomic
def submit_list(
    prices: PriceList,
    data: Source,
    part_list: PartList,
    batch_name: str = "",
    *,
    replace: bool = False,
    skip_processed: bool = False,
) -> Batch | None:
    """Save the list, new or not, with the file's rows, and queue their measurement.

    If the file has no usable row, nothing changes and a new list stays unsaved. There is also no batch if
    `skip_processed` leaves nothing to measure.
    """
    if replace:
        # Before any part is locked, since workers that hold this lock may be waiting for one.
        database.lock(database.FLEET_LOCK)
    update = save_list(prices, data, part_list)
    if not update:
        return None
    rows = part_list.rows.all()
    if skip_processed:
        rows = _skip_measured(part_list, update, prices.report)
    if not prices.report.added:
        return None
    name = one_line(batch_name) or part_list.name
    batch = Batch.objects.create(name=name, part_list=part_list, upload=update.upload, **part_list.options)
    queue_searches(batch, rows)
    database.analyse_after_load(prices.report.added, [Article, Search, CatalogTask])
    if replace:
        cancel(open_batches().exclude(pk=batch.pk), keep_repeats=True)
    return batch


def _skip_measured(part_list: PartList, update: ListUpdate, report: ImportReport) -> QuerySet[ListRow]:
    """Note as skipped the rows that the list's search has measured before, and give the others."""
    measured = Article.objects.filter(
        part=OuterRef("part"), state__in=MEASURED_STATES, batch__search_path=part_list.search_path
    )
    measured_rows = part_list.rows.filter(Exists(measured)).order_by("id")
    skipped = ImportReport()
    for part_id, number in measured_rows.values_list("part", "number"):
        skipped.note("skipped", update.lines[part_id], _("it was measured in an earlier batch"), number)
    save_notes(update.upload, skipped)
    report.notes += skipped.notes
    report.added -= len(skipped.notes)
    return part_list.rows.filter(~Exists(measured))


def in_order(rows: QuerySet[Any]) -> QuerySet[Any]:
    """The rows in the order that they were given, or else by id."""
    if rows.ordered:
        return rows
    return rows.order_by("id")


def queue_searches(batch: Batch, rows: QuerySet[Any]) -> None:
    """Give the batch an article for each of these rows of a list or of another batch.

    Articles keep the rows' order, and are measured in that of `place_of`. Parts with the same queries share a search,
    which has their first row's spelling and the earliest of their places.
    """
    brands = load_brands()
    search_ids_by_key: dict[Hashable, int] = {}
    search_places: dict[int, int] = {}
    placed = in_order(rows).annotate(queue_place=place_of(rows))
    values = placed.values_list(*ROW_FIELDS, "part__number", "part__brand", "queue_place", named=True)
    for chunk in chunked(values.iterator()):
        search_ids = _searches_for(batch, chunk, brands, search_ids_by_key)
        articles = []
        for row, search_id in zip(chunk, search_ids, strict=True):
            place = row.queue_place
            search_places[search_id] = min(place, search_places.get(search_id, place))
            row_values = row[: len(ROW_FIELDS)]
            articles.append((*row_values, search_id, wave_at(batch, place)))
        database.copy_rows(Article, (*ROW_FIELDS, "search", "wave"), articles, batch=batch.pk, priority=batch.priority)
    _add_tasks(batch, search_places)
    if batch.shop_days is not None:
        ask_for_batch(batch)


def _searches_for(batch: Batch, rows: Sequence[Any], brands: BrandList, ids_by_key: dict[Hashable, int]) -> list[int]:
    """The id of each row's search. Those that the batch lacks so far are stored, and added to `ids_by_key`."""
    part_ids = [row.part_id for row in rows]
    queries = Queries(part_ids, brands, batch.searches_cross_numbers)
    keys = []
    new_searches: dict[Hashable, list[Query]] = {}
    for row in rows:
        row_queries = queries.of(row)
        key = queries.key(row_queries)
        keys.append(key)
        if key not in ids_by_key:
            new_searches.setdefault(key, row_queries)
    new_ids = _add_searches(batch, list(new_searches.values()))
    ids_by_key.update(zip(new_searches, new_ids, strict=True))
    return [ids_by_key[key] for key in keys]


def _add_searches(batch: Batch, searches: Sequence[Sequence[Query]]) -> list[int]:
    """Store a search for each group of queries, and give their ids."""
    ids = database.next_ids(Search, len(searches))
    rows = []
    for search_id, queries in zip(ids, searches, strict=True):
        texts = [query.text for query in queries]
        numbers = [query.number for query in queries]
        rows.append((search_id, texts[0], texts, numbers))
    database.copy_rows(Search, ("id", "query", "queries", "numbers"), rows, path=batch.search_path)
    return ids


def _add_tasks(batch: Batch, search_places: Mapping[int, int]) -> None:
    """Queue a task for each search, in the order of their places: within a wave, tasks are claimed by their ids."""
    in_turn = sorted(search_places, key=lambda search_id: search_places[search_id])
    tasks = ((search_id, wave_at(batch, search_places[search_id])) for search_id in in_turn)
    database.copy_rows(CatalogTask, ("search", "wave"), tasks, batch=batch.pk, priority=batch.priority)


@transaction.atomic
def import_items(data: bytes, batch: Batch) -> ImportReport:
    """Save the batch with the file's listing ids. If there are none, it stays unsaved."""
    report = ImportReport()
    if listing_ids := read_listing_ids(data, report):
        batch.name = one_line(batch.name)
        batch.kind = Batch.Kind.IDS
        batch.upload = Upload.objects.create()
        batch.save()
        save_notes(batch.upload, report)
        queue_cards(batch, listing_ids)
    return report


def queue_cards(batch: Batch, listing_ids: Sequence[int]) -> None:
    """Ask for these listings' cards, also of those that no search has shown."""
    # Too many listings to lock in order, so the workers wait instead.
    database.lock(database.FLEET_LOCK)
    for ids in chunked(listing_ids):
        Listing.objects.bulk_create((Listing(id=id) for id in ids), ignore_conflicts=True)
        request_cards(batch, ids)


def find_batch(batch_id: int | None) -> Batch:
    """That batch, or the newest that is not a turn of a watch."""
    if batch_id is None:
        batch = Batch.objects.own().last()
        if not batch:
            raise OperatorError("There is no batch yet.")
        return batch
    batch = Batch.objects.filter(pk=batch_id).last()
    if not batch:
        raise OperatorError(f"There is no batch {batch_id}.")
    return batch
