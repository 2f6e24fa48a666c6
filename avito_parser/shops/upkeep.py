"""What the shops need done every minute."""

import time

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from avito_parser.common.schedules import schedule_of
from avito_parser.shops.models import ProductPrice, QueryStatus, ShopJob, ShopOffer
from avito_parser.shops.quotes import drop_lapsed_prices, job_of
from avito_parser.shops.search.jobs import repeat
from avito_parser.shops.search.runner import wake_runners
from avito_parser.shops.search.workbook import exports_folder
from avito_parser.shops.sources.scheduling import queue_due_sources


def tend_shops() -> None:
    wake_runners()
    queue_due_sources()
    drop_lapsed_prices()
    forget_old_exports()
    forget_old_offers()


def forget_old_exports() -> None:
    for path in exports_folder().glob("*.xlsx"):
        if time.time() - path.stat().st_mtime > settings.EXPORT_MAX_AGE.total_seconds():
            path.unlink(missing_ok=True)


def forget_old_offers() -> None:
    long_ago = Now() - settings.OFFER_MAX_AGE
    ProductPrice.objects.filter(seen_at__lt=long_ago).delete()
    ended = ShopJob.objects.filter(created_at__lt=long_ago).exclude(queries__status=QueryStatus.PENDING)
    for job in ended.filter(Q(batch=None) | Q(queries__status=QueryStatus.DONE)).distinct():
        _forget(job)


@transaction.atomic
def _forget(job: ShopJob) -> None:
    """A batch's report keeps its prices, and a repeat its numbers, which must not read as having no offers."""
    is_needed = job_of(job.batch) if job.batch else schedule_of(repeat, job.pk).exists()
    ShopOffer.objects.filter(query__job=job).delete()
    if is_needed:
        job.queries.filter(status=QueryStatus.DONE).update(status=QueryStatus.FORGOTTEN)
    else:
        job.delete()
