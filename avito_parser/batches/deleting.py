"""Deleting one batch. Other batches' reports stay as they are, and so does what demand is counted from."""

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Coalesce, Now

from avito_parser.articles.models import Article, Batch, UploadRow
from avito_parser.batches.pruning import drop_listings
from avito_parser.batches.submitting import cancel
from avito_parser.common import schedules
from avito_parser.fleet import database
from avito_parser.parsing.models import CatalogTask, Listing, TaskTally, ViewCount
from avito_parser.parsing.photos import photos_folder
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import ShopJob, ShopOffer, ShopQuery
from avito_parser.shops.search import jobs
from avito_parser.shops.search.jobs import cancel_jobs
from avito_parser.validation.models import Summary

_STEP_SECONDS = 2


def delete_batch(batch: Batch) -> None:
    """In steps, between which workers go on. If interrupted, the batch is left pruned, and can be deleted again."""
    _close(batch)
    for _step in drop_listings(batch, _STEP_SECONDS, patient=True):
        pass
    _delete_the_rest(batch.pk)


@transaction.atomic
def _close(batch: Batch) -> None:
    chosen = Batch.objects.filter(pk=batch.pk)
    cancel(chosen, keep_repeats=True)
    batch.articles.filter(awaits_validator=True).update(awaits_validator=False, worker=None)
    schedules.set_repeat("repeat_batch", batch.pk, None)
    chosen.update(pruned_at=Coalesce("pruned_at", Now()))


@transaction.atomic
def _delete_the_rest(batch_id: int) -> None:
    database.lock(database.FLEET_LOCK)
    if not (batch := Batch.objects.filter(pk=batch_id).first()):
        return
    if heir := _hand_over(batch, "first"):
        batch.upload.update(batch=heir)
    database.delete_rows(batch.upload.all())
    if heir := _hand_over(batch, "judges"):
        # A batch that was judged again shows the shop prices of the one that it judged.
        ShopJob.objects.filter(batch=batch).update(batch=heir)
    for job in ShopJob.objects.filter(batch=batch):
        _empty_shop_search(job)
    for model in (Summary, CatalogTask):
        database.delete_rows(model.objects.filter(article__batch=batch))
    database.delete_rows(batch.articles.all())
    batch.delete()
    if not Batch.objects.exists():
        TaskTally.objects.all().delete()


def _hand_over(batch: Batch, link: str) -> Batch | None:
    """Of the batches that point at this one, the oldest takes its place for the others."""
    followers = Batch.objects.filter(**{link: batch})
    if heir := followers.order_by("id").first():
        followers.exclude(pk=heir.pk).update(**{link: heir})
    return heir


def _empty_shop_search(job: ShopJob) -> None:
    schedules.set_repeat(jobs.repeat, job.pk, None)
    database.delete_rows(job.prices.all())
    database.delete_rows(ShopOffer.objects.filter(query__job=job))
    database.delete_rows(ShopQuery.objects.filter(job=job))


@transaction.atomic
def clear_data(*, batches: bool, proxies: bool) -> None:
    database.lock(database.FLEET_LOCK)
    if batches:
        # Tasks, texts and results all hang on these. Ids are not reused, so a late worker cannot hit a new row.
        tables = ", ".join(model._meta.db_table for model in (Article, Listing, TaskTally, UploadRow, ViewCount))
        database.execute(f"TRUNCATE {tables} CASCADE")
        # Truncating the batches would also empty the shop searches that belong to none.
        cancel_jobs(batch__isnull=False)
        Batch.objects.all().delete()
    if proxies:
        # A blocked proxy that was forgotten could be imported again.
        Proxy.objects.usable().delete()


def clear_kept_pages() -> None:
    # The folder stays, since a worker may be about to write in it.
    for path in (*settings.DATA_DIR.glob("kept/*"), *photos_folder().glob("*")):
        if path.is_file():
            path.unlink(missing_ok=True)
