"""An export or a part's page shows one moment, whatever another connection does to its batch meanwhile."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from avito_parser.articles.models import Batch
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.pruning import prune_due
from avito_parser.common.errors import OperatorError
from avito_parser.fleet import database
from avito_parser.parsing.models import Sighting
from avito_parser.reports.exports import STREAMS, WRITERS
from avito_parser.sandbox.market import Market
from tests.support.rows import add_items, measure


@pytest.fixture
def batch(transactional_db, settings):
    settings.KEEP_DETAILS = timedelta(0)
    market = Market()
    market.stock("A1234567", good=2)
    return measure(market, "A1234567")


def prune(batch):
    list(prune_due())


def elsewhere(action, *arguments):
    def run():
        try:
            action(*arguments)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result()


def written(kind, batch):
    file = io.BytesIO()
    WRITERS[kind](file, batch)
    return file.getvalue()


@pytest.mark.parametrize("remove", [prune, delete_batch])
def test_a_download_is_whole_though_its_listings_go(batch, remove):
    pieces, _type = STREAMS["json"]
    whole, download = "".join(pieces(batch)), pieces(batch)
    first = next(download)
    elsewhere(remove, batch)
    assert first + "".join(download) == whole
    assert not Sighting.objects.exists()


def test_a_file_is_whole_though_its_listings_go(batch):
    whole, pruned = written("csv", batch), []

    def prune_before_the_listings(run, sql, *rest):
        if "parsing_sighting" in sql and not pruned:
            pruned.append(True)
            elsewhere(prune, batch)
        return run(sql, *rest)

    with connection.execute_wrapper(prune_before_the_listings):
        assert written("csv", batch) == whole
    assert not Sighting.objects.exists()


def test_what_happened_just_before_the_export_is_told(batch):
    prune(batch)
    assert b'"listings_pruned": true' in written("json", batch)
    assert all(written(kind, batch) for kind in WRITERS)
    delete_batch(Batch.objects.get())
    with pytest.raises(OperatorError, match="deleted"):
        written("json", batch)


def test_a_download_holds_up_no_worker_and_ends_its_transaction_when_dropped(transactional_db):
    batch = add_items(3000000001, 3000000002)
    Batch.objects.update(pruned_at=database.now())
    download = STREAMS["csv"][0](batch)
    assert any("3000000001" in piece for piece in download)
    assert not database.fetch_value("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")
    download.close()
    assert not connection.in_atomic_block


def test_a_parts_page_is_whole_though_its_listings_go(batch, admin_client):
    pruned = []

    def prune_before_the_listings(run, sql, *rest):
        if "parsing_sighting" in sql and not pruned:
            pruned.append(True)
            elsewhere(prune, batch)
        return run(sql, *rest)

    with connection.execute_wrapper(prune_before_the_listings):
        page = admin_client.get("/find/?q=A1234567", follow=True)
    assert len(page.context["listings"]) == 2
    assert not Sighting.objects.exists()
