from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models.functions import Now

from avito_parser.articles import waves
from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import measure_again
from avito_parser.crawler.jobs import claim_job
from avito_parser.fleet.database import fetch_value
from avito_parser.parsing.models import CatalogTask, ObjectTask
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows
from avito_parser.validation.validator import validate_next
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, answers, new_worker, read_all, validate_all

FILE = [
    "Артикул;Цена;Закупка;Остаток",
    "NONE100;;;",
    "LOW100;100;;2",
    "TOP100;500;;10",
    "COST100;;300;10",
    "NONE200;;;",
]
IN_FILE = ["NONE100", "LOW100", "TOP100", "COST100", "NONE200"]
BY_MONEY = ["TOP100", "COST100", "LOW100", "NONE100", "NONE200"]


@pytest.fixture
def waves_of_two(monkeypatch):
    monkeypatch.setattr(waves, "WAVE_SIZE", 2)


def queued(batch):
    return list(batch.search_tasks.order_by("wave", "id").values_list("search__query", flat=True))


def pages_in_turn(market):
    """Each page's number or "card", with a validator that keeps up."""
    add_proxies()
    hand, pages = Hand(market), []
    while job := hand.take():
        pages.append(getattr(job.task, "query", "card"))
        hand.meet(hand.true_page())
        validate_all()
    return pages


def test_the_dearest_wave_is_answered_first_and_the_report_keeps_the_files_order(market, waves_of_two):
    for number in IN_FILE:
        market.stock(number, good=1)
    batch = add_numbers(*FILE)
    first, second = ["TOP100", "COST100", "card", "card"], ["LOW100", "NONE100", "card", "card"]
    assert pages_in_turn(market) == [*first, *second, "NONE200", "card"]
    assert list(answers(batch)) == IN_FILE


@pytest.mark.parametrize(("query", "order"), [({}, BY_MONEY), ({"sort": "number"}, sorted(IN_FILE))])
def test_only_a_filters_explicit_sort_overrides_the_money(db, query, order):
    batch = add_numbers(*FILE)
    assert queued(measure_again(batch, ReportFilter(query).apply(report_rows(batch)))) == order


def test_a_rows_wave_is_the_same_in_the_database(db, waves_of_two):
    batch = add_numbers(*FILE)
    pairs = batch.articles.values_list("wave", waves.wave_of(batch, batch.articles.all()))
    assert [stored == computed for stored, computed in pairs] == [True] * 5


def test_a_stuck_part_holds_up_no_later_wave(market, waves_of_two):
    add_numbers(*FILE)
    CatalogTask.objects.filter(search__query="TOP100").update(ready_at=Now() + timedelta(hours=1))
    assert pages_in_turn(market) == BY_MONEY[1:]


def test_validators_take_the_earliest_wave(market, waves_of_two):
    for number in IN_FILE:
        market.stock(number, good=1)
    batch = add_numbers(*FILE)
    read_all(market)
    validate_next(new_worker("validator"), None)
    assert batch.articles.get(state="OBJECT_PARSING").number == "TOP100"


def test_a_shared_card_takes_the_earliest_wave(market):
    (ad,) = market.stock("TOP100", good=1)
    older = add_numbers("TOP100")
    read_all(market)
    add_items(ad.id)
    validate_all()
    assert ObjectTask.objects.get().wave == waves.first_wave(older)


def test_a_claim_reads_neither_later_waves_nor_what_waits_at_a_limit(db):
    full = add_numbers(*(f"A{index:05}" for index in range(400)))
    Batch.objects.filter(pk=full.pk).update(page_limit=0)
    add_numbers(*(f"B{index:05}" for index in range(400)))
    add_items(*range(1, 401))
    worker = new_worker()
    claim_job(worker)
    rows_read = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
        WHERE relname IN ('parsing_catalogtask', 'parsing_objecttask')"""
    with transaction.atomic():
        before = fetch_value(rows_read)
        assert claim_job(worker).task.query == "B00001"
        assert fetch_value(rows_read) - before < 20
