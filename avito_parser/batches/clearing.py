"""Emptying chosen data. Workers may be running: they only lose their leases. Users and rules always stay."""

from django.conf import settings
from django.db import transaction

from avito_parser.articles.models import Article, Batch
from avito_parser.fleet import database
from avito_parser.parsing.models import Listing, TaskTally, ViewCount
from avito_parser.proxies.models import Proxy
from avito_parser.shops.search.jobs import cancel_jobs


@transaction.atomic
def clear_data(*, batches: bool, proxies: bool) -> None:
    database.lock(database.FLEET_LOCK)
    if batches:
        # Tasks, texts and results all hang on these. Ids are not reused, so a late worker cannot hit a new row.
        tables = ", ".join(model._meta.db_table for model in (Article, Listing, TaskTally, ViewCount))
        database.execute(f"TRUNCATE {tables} CASCADE")
        # Truncating the batches would also empty the shop searches that belong to none.
        cancel_jobs(batch__isnull=False)
        Batch.objects.all().delete()
    if proxies:
        # A blocked proxy that was forgotten could be imported again.
        Proxy.objects.usable().delete()


def clear_kept_pages() -> None:
    # The folder stays, since a worker may be about to write in it.
    for path in settings.DATA_DIR.glob("kept/*"):
        if path.is_file():
            path.unlink(missing_ok=True)
