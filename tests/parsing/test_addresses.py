"""Pasted searches, and those that batches have stored."""

from importlib import import_module

import pytest
from django.apps import apps

from avito_parser.articles.models import Batch
from avito_parser.common.errors import OperatorError
from avito_parser.crawler.jobs import claim_job
from avito_parser.parsing.addresses import search_path_of
from tests.support.rows import add_numbers, new_worker


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("https://m.avito.ru/kazan/zapchasti_i_aksessuary?query=old&pmin=5", "/kazan/zapchasti_i_aksessuary?pmin=5"),
        ("m.avito.ru/all/zapchasti_i_aksessuary?query=old", ""),
        ("https://www.avito.ru/sankt-peterburg?q=disk", "/sankt-peterburg"),
        (
            "/all/zapchasti_i_aksessuary/zapchasti-ASgBAgICAUQKJA/",
            "/all/zapchasti_i_aksessuary/zapchasti-ASgBAgICAUQKJA",
        ),
        ("avito.ru/moskva/instrumenty?q=drel", "/moskva/instrumenty"),
    ],
)
def test_a_search_keeps_its_path_and_filters_only(address, path):
    assert search_path_of(address) == path


@pytest.mark.parametrize(
    "address",
    [
        "https://www.avito.ru/favorites",
        "https://www.avito.ru/favorites?q=disk",
        "https://www.avito.ru/a-section-of-tomorrow",
        "https://www.avito.ru/avito-care/articles",
        "https://www.avito.ru/profile/messenger?q=disk",
        "https://www.avito.ru/brands/i1234/all/zapchasti_i_aksessuary?q=disk",
        "https://www.avito.ru/moskva/zapchasti_i_aksessuary/disk_7000000001?q=disk",
        "https://www.avito.ru/moskva/zapchasti/../../favorites",
        "https://support.avito.ru/search?query=disk",
        "https://www.avito.ru/?q=disk",
    ],
)
def test_any_other_address_is_refused(address):
    with pytest.raises(OperatorError, match="not the address of a search"):
        search_path_of(address)


def test_the_upgrade_drops_a_stored_query(db):
    mended = {
        "/kazan/zapchasti?f=ASgB-x&query=%D0%B4": "/kazan/zapchasti?f=ASgB-x",
        "/all/zapchasti_i_aksessuary?query=old": "",
        "/kazan?subquery=kept": "/kazan?subquery=kept",
    }
    Batch.objects.bulk_create(Batch(name=stored, search_path=stored) for stored in mended)
    import_module("avito_parser.articles.migrations.0011_search_without_query").drop_the_query(apps, None)
    assert dict(Batch.objects.values_list("name", "search_path")) == mended


def test_a_batch_stored_with_no_search_fails_without_loading_a_page(db):
    stored = add_numbers("1K0615301", "5Q0615301", search_path="/favorites", priority=1)
    add_numbers("8K0615301", search_path="/kazan")
    assert "/kazan?q=8K0615301" in claim_job(new_worker()).url
    assert [(each.state, "not a search" in each.problem.english) for each in stored.articles.all()] == [
        ("FAILED", True)
    ] * 2
