"""Deleting a batch or a list. Other batches' reports stay as they are, and so does what demand is counted from."""

from collections.abc import Sequence
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce, Now

from avito_parser.articles.lists import drop_unused_uploads
from avito_parser.articles.models import Article, Batch, ListRow, Liveliness, PartList, Upload, UploadRow
from avito_parser.batches.controls import cancel
from avito_parser.batches.freeing import free_listings, in_steps, listings_in, prune_searches
from avito_parser.batches.watches import end_watch
from avito_parser.common import schedules
from avito_parser.fleet import database
from avito_parser.parsing.models import CardRequest, Listing, Search, Seller, TaskTally, ViewCount
from avito_parser.parsing.photos import photos_folder
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import ShopJob, ShopOffer, ShopQuery
from avito_parser.shops.search import jobs
from avito_parser.shops.search.jobs import cancel_jobs
from avito_parser.validation.current import current_answers, mark_stale
from avito_parser.validation.forgetting import forget_traces
from avito_parser.validation.models import Answer, ListingDecision, PrunedSearch, StalePart
from avito_parser.validation.own_listings import mark_ad_ids_stale
from avito_parser.validation.traces import keep_traces

_STEP_SECONDS = 2


def delete_list(part_list: PartList) -> None:
    """With its watch and all its batches. Its parts keep their decisions, and what other lists have measured."""
    end_watch(part_list)
    # Someone may start another batch meanwhile.
    while not _delete_if_it_has_no_batch(part_list.pk):
        for batch in part_list.batches.order_by("-id"):
            delete_batch(batch)


@transaction.atomic
def _delete_if_it_has_no_batch(list_id: int) -> bool:
    database.lock(database.FLEET_LOCK)
    if Batch.objects.filter(part_list=list_id).exists():
        return False
    rows = ListRow.objects.filter(part_list=list_id)
    mark_ad_ids_stale([ad_id for ad_ids in rows.values_list("ad_ids", flat=True) for ad_id in ad_ids])
    database.delete_rows(rows)
    PartList.objects.filter(pk=list_id).delete()
    drop_unused_uploads()
    return True


def delete_batch(batch: Batch) -> None:
    """In steps, between which workers go on. If interrupted, the batch is left pruned, and can be deleted again."""
    _close(batch)
    search_ids = list(Search.objects.filter(articles__batch=batch).values_list("id", flat=True).distinct())
    request_ids = list(batch.card_requests.values_list("id", flat=True))
    for ids, work in ((request_ids, _drop_requests), (search_ids, _drop_listings)):
        for _step in in_steps(ids, partial(work, batch), _STEP_SECONDS, patient=True):
            pass
    _delete_the_rest(batch.pk)


@transaction.atomic
def _close(batch: Batch) -> None:
    database.lock(database.FLEET_LOCK)
    chosen = Batch.objects.filter(pk=batch.pk)
    chosen.update(pruned_at=Coalesce("pruned_at", Now()))
    cancel(chosen, keep_repeats=True)
    schedules.set_repeat("repeat_batch", batch.pk, None)


def _drop_requests(batch: Batch, request_ids: Sequence[int]) -> None:
    requests = CardRequest.objects.filter(pk__in=request_ids)
    listings = list(requests.values_list("listing", flat=True))
    database.delete_rows(requests)
    free_listings(listings, deleted=batch)


def _drop_listings(batch: Batch, search_ids: Sequence[int]) -> None:
    listings = listings_in(search_ids)
    prune_searches(list(_used_only_by(batch).filter(pk__in=search_ids).values_list("id", flat=True)))
    free_listings(listings, deleted=batch)


def _used_only_by(batch: Batch) -> QuerySet[Search]:
    users = Article.objects.filter(search=OuterRef("pk"))
    return Search.objects.filter(Exists(users.filter(batch=batch)), ~Exists(users.exclude(batch=batch)))


@transaction.atomic
def _delete_the_rest(batch_id: int) -> None:
    database.lock(database.FLEET_LOCK)
    if not (batch := Batch.objects.filter(pk=batch_id).first()):
        return
    _hand_over_shop_prices(batch)
    for job in ShopJob.objects.filter(batch=batch):
        _empty_shop_search(job)
    search_ids = list(_used_only_by(batch).values_list("id", flat=True))
    mark_stale(batch.articles.all())
    database.delete_rows(current_answers().filter(search__in=search_ids))
    database.delete_rows(Answer.objects.filter(article__batch=batch))
    database.delete_rows(batch.search_tasks.all())
    database.delete_rows(batch.articles.all())
    database.delete_rows(Search.objects.filter(pk__in=search_ids))
    forget_traces(PrunedSearch.objects.filter(search_id__in=search_ids))
    batch.delete()
    drop_unused_uploads()
    if not Batch.objects.exists():
        TaskTally.objects.all().delete()


def _hand_over_shop_prices(batch: Batch) -> None:
    """A batch that judges another again shows that one's shop prices, so the oldest of them inherits its search."""
    followers = Batch.objects.filter(source=batch, kind=Batch.Kind.JUDGE)
    if heir := followers.order_by("id").first():
        followers.exclude(pk=heir.pk).update(source=heir)
        ShopJob.objects.filter(batch=batch).update(batch=heir)


def _empty_shop_search(job: ShopJob) -> None:
    schedules.set_repeat(jobs.repeat, job.pk, None)
    database.delete_rows(job.prices.all())
    database.delete_rows(ShopOffer.objects.filter(query__job=job))
    database.delete_rows(ShopQuery.objects.filter(job=job))


@transaction.atomic
def clear_data(*, batches: bool, proxies: bool) -> None:
    database.lock(database.FLEET_LOCK)
    if batches:
        keep_traces(Article.objects.filter(part__in=ListingDecision.objects.values("part")))
        forget_traces(PrunedSearch.objects.all())
        # Tasks, texts and results all hang on these. Ids are not reused, so a late worker cannot hit a new row.
        emptied = (Article, Search, Listing, Seller, StalePart, TaskTally, ListRow, UploadRow, ViewCount, Liveliness)
        database.execute(f"TRUNCATE {', '.join(model._meta.db_table for model in emptied)} CASCADE")
        # Truncating the batches would also empty the shop searches that belong to none.
        cancel_jobs(batch__isnull=False)
        for model in (Batch, PartList, Upload):
            model.objects.all().delete()
        for row_id in schedules.schedules_of("repeat_batch"):
            schedules.set_repeat("repeat_batch", row_id, None)
    if proxies:
        # A blocked proxy that was forgotten could be imported again.
        Proxy.objects.usable().delete()


def clear_kept_pages() -> None:
    # The folder stays, since a worker may be about to write in it.
    for path in (*settings.DATA_DIR.glob("kept/*"), *photos_folder().glob("*")):
        if path.is_file():
            path.unlink(missing_ok=True)
