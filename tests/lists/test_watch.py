"""The planner: what a watch queues, in what order, and within how many pages."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from avito_parser.articles.models import Article, Batch, Liveliness, State, Watch
from avito_parser.batches import watch_turns
from avito_parser.batches.controls import cancel, open_batches
from avito_parser.batches.progress import current_holdup, has_open_work
from avito_parser.batches.watches import end_watch, pages_today, pause_watch, set_watch, turns_of
from avito_parser.common.errors import OperatorError
from avito_parser.fleet import database
from avito_parser.parsing.models import CatalogTask
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.watching import plan_all, refresh
from avito_parser.sandbox.market import Ad
from tests.support.clock import let_days_pass
from tests.support.rows import add_numbers, answers, finish, measure

HEADER = "Артикул;Цена продажи;Остаток"
CHEAP, MIDDLE, DEAR, NEW = (f"5Q011556{n}" for n in range(1, 5))
ROWS = (HEADER, f"{CHEAP};1000;1", f"{MIDDLE};1000;5", f"{DEAR};1000;50")


@pytest.fixture
def ads(market):
    by_number = {}
    for number in (CHEAP, MIDDLE, DEAR, NEW):
        ids = [8_000_000_000 + len(market.ads) + place for place in range(3)]
        by_number[number] = [Ad(id, f"Фильтр масляный {number}", 1000 + id % 100, f"Склад {id}") for id in ids]
        market.add(number, *by_number[number])
    return by_number


@pytest.fixture
def stock(market, ads):
    return measure(market, *ROWS, into="Stock", cards_until_sure=True).part_list


def unmeasured(*rows):
    part_list = add_numbers(*rows, into="Stock").part_list
    cancel(Batch.objects.all())
    return part_list


def numbers(batch):
    return list(batch.articles.order_by("id").values_list("number", flat=True))


def planned():
    return [numbers(batch) for batch in plan_all()]


def run(market):
    """The batches that the watch queues until it has nothing more to do now."""
    queued, now = [], database.now()
    for _ in range(20):
        was_idle = not has_open_work()
        wave = plan_all(now)
        if was_idle and not has_open_work():
            return queued
        queued += wave
        finish(market)
    raise AssertionError("The work does not end.")


def test_parts_never_measured_go_first_and_then_the_dearest(market, stock):
    unmeasured(*ROWS, f"{NEW};10;1")
    set_watch(stock, 7)
    let_days_pass(8)
    assert planned() == [[NEW, DEAR, MIDDLE, CHEAP]]
    assert planned() == []


def test_with_no_daily_most_a_part_waits_for_its_interval_and_takes_one_page(market, ads, stock):
    set_watch(stock, 7)
    let_days_pass(6)
    assert run(market) == []

    ads[DEAR][0].price = 990
    let_days_pass(1)
    assert len(run(market)) == 1
    assert (pages_today(stock), answers(stock)[DEAR]["figures"]["lowest"]) == (3, 990)


def test_an_idle_turn_does_not_read_the_list(stock, django_assert_max_num_queries):
    set_watch(stock, 7)
    plan_all()
    with django_assert_max_num_queries(10) as sent:
        assert plan_all() == []
    assert not any("articles_listrow" in query["sql"] for query in sent.captured_queries)


def test_of_two_with_equal_money_the_livelier_goes_first(market, ads):
    part_list = measure(market, HEADER, f"{CHEAP};1000;1", f"{MIDDLE};1000;1", into="Stock").part_list
    set_watch(part_list, 1)
    for _ in range(2):
        ads[MIDDLE][0].price -= 10
        let_days_pass(1)
        run(market)
    let_days_pass(1)
    assert planned() == [[MIDDLE, CHEAP]]
    assert Liveliness.objects.get(part__number=MIDDLE).days == pytest.approx(2, abs=0.1)


def test_weeks_offline_end_in_one_days_pages(market, stock):
    set_watch(stock, 1, pages_a_day=2)
    let_days_pass(20)
    assert [number for batch in run(market) for number in numbers(batch)] in ([DEAR], [DEAR, MIDDLE])
    assert pages_today(stock) <= 2


def test_a_part_with_no_money_gets_its_turn_in_a_list_that_does_not_fit(market, ads):
    part_list = measure(market, HEADER, f"{CHEAP};;0", f"{DEAR};1000;50", into="Stock").part_list
    set_watch(part_list, 1, pages_a_day=1)
    searched = []
    for _ in range(8):
        let_days_pass(1)
        searched += [number for batch in run(market) for number in numbers(batch)]
    assert searched.count(DEAR) > searched.count(CHEAP) > 0


def test_a_turn_that_meets_the_most_waits_for_the_next_day(market, ads):
    part_list = unmeasured(HEADER, f"{DEAR};1000;1")
    set_watch(part_list, 7, pages_a_day=1)
    (turn,) = run(market)
    assert (pages_today(part_list), turn.articles.get().state, current_holdup()) == (1, State.OBJECT_PARSING, None)

    let_days_pass(1)
    assert run(market) == []
    assert (pages_today(part_list), turn.articles.get().state) == (1, State.COMPLETED)


def test_a_lowered_most_binds_the_open_turn_and_a_lifted_one_frees_it(market, ads):
    part_list = unmeasured(*ROWS)
    set_watch(part_list, 7)
    plan_all()
    set_watch(part_list, 7, pages_a_day=2)
    run(market)
    assert pages_today(part_list) == 2
    set_watch(part_list, 7)
    run(market)
    assert not open_batches().exists()


def test_pages_left_over_read_the_dearest_parts_cards_for_demand(market, stock):
    set_watch(stock, 7, pages_a_day=12)
    first, *_others = run(market)
    assert (first.is_for_demand, numbers(first), first.search_tasks.count()) == (True, [DEAR], 0)
    assert len(first.articles.get().cards) == 3
    assert 0 < pages_today(stock) <= 12


def test_a_daily_most_searches_dear_parts_before_they_are_due(market, stock):
    set_watch(stock, 7, pages_a_day=2)
    let_days_pass(1)
    assert numbers(run(market)[0]) == [DEAR]


def test_parts_under_way_or_just_failed_are_left_alone(market, stock):
    set_watch(stock, 1)
    let_days_pass(2)
    other = add_numbers(DEAR, MIDDLE)
    other.articles.filter(number=MIDDLE).move_to(State.FAILED)
    assert planned() == [[CHEAP]]
    let_days_pass(1)
    assert planned() == [[MIDDLE]]


def test_a_stuck_part_holds_up_no_other_and_gets_a_last_try(market, stock, monkeypatch):
    monkeypatch.setattr(watch_turns, "_LEAST_WAVE", 1)
    monkeypatch.setattr(watch_turns, "_OVERLAP", 0)
    set_watch(stock, 1, pages_a_day=100)
    let_days_pass(2)
    assert (planned(), planned()) == ([[DEAR]], [])
    Article.objects.filter(state=State.NEW).move_to(State.CATALOG_PARSING)
    stuck = CatalogTask.objects.filter(batch=turns_of(stock).get())
    stuck.update(troubled_since=Now(), ready_at=Now() + timedelta(days=9))

    let_days_pass(1)
    assert planned() == [[MIDDLE]]
    assert stuck.get().ready_at <= database.now()


def test_the_filter_is_applied_anew_and_fixed_parts_stay(market, stock):
    set_watch(stock, 1, query="stock_from=10")
    let_days_pass(1)
    assert [numbers(batch) for batch in run(market)] == [[DEAR]]
    stock.rows.filter(number=CHEAP).update(stock=20)
    let_days_pass(1)
    assert [sorted(numbers(batch)) for batch in run(market)] == [[CHEAP, DEAR]]

    Watch.objects.update(parts=[stock.rows.get(number=MIDDLE).part_id], reads_all_cards=True)
    set_watch(stock, 1, query="stock_from=10")
    assert planned() == [[MIDDLE]]


def test_a_pause_and_an_end_cancel_the_open_turn(stock):
    set_watch(stock, 1)
    let_days_pass(1)
    plan_all()
    assert pause_watch(stock)
    assert (planned(), open_batches().exists()) == ([], False)
    pause_watch(stock, paused=False)
    assert planned() == [[DEAR, MIDDLE, CHEAP]]
    assert (end_watch(stock), end_watch(stock), planned(), open_batches().exists()) == (True, False, [], False)


@pytest.mark.parametrize("terms", [(0,), (366,), (7, 0)])
def test_a_watch_that_could_never_work_is_refused(db, terms):
    with pytest.raises(OperatorError, match="must be from 1"):
        set_watch(unmeasured(DEAR), *terms)


def test_a_refresh_takes_parts_that_are_not_due_and_ends_at_its_pages(market, stock):
    assert refresh(stock, ReportFilter.of_query("q=nothing")) is None
    assert numbers(refresh(stock, ReportFilter.of_query("stock_to=10"))) == [MIDDLE, CHEAP]
    finish(market)

    unmeasured(*ROWS, f"{NEW};10;1")
    batch = refresh(stock, ReportFilter.of_query(""), pages=1)
    run(market)
    batch.refresh_from_db()
    assert (numbers(batch), batch.pages, open_batches().exists()) == ([NEW], 1, False)
