"""What a dealer meets who keeps one list for weeks."""

from datetime import timedelta

import pytest
from django.db import connection, transaction

from avito_parser.articles.models import Batch, Part, PartList
from avito_parser.batches.controls import cancel
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.remeasuring import finish_cancelled, judge_again, measure_again, read_cards_again
from avito_parser.batches.watches import set_watch, watch_of
from avito_parser.fleet.database import execute
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox import markup
from avito_parser.sandbox.market import Ad
from avito_parser.validation.current import count_stale, mark_stale, mark_unanswered
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import StopWord
from tests.support.clock import let_days_pass
from tests.support.plans import rows_handled
from tests.support.rows import (
    Hand,
    add_numbers,
    add_proxies,
    answers,
    exported,
    finish,
    measure,
    read_all,
    validate_all,
    visit_of,
)

NUMBER, OTHER = "1K0615301", "5Q0615301"


@pytest.fixture
def ads(market):
    ads = [Ad(id, f"Фильтр масляный {NUMBER}", 900 + 100 * id, f"Склад {id}") for id in (1, 2, 3)]
    market.add(NUMBER, *ads)
    return ads


@pytest.fixture
def cards_are_never_fresh(settings):
    settings.CARD_MAX_AGE = timedelta(0)


def week(market):
    return measure(market, NUMBER, into="Stock")


def now(*names):
    article = answers(PartList.objects.get(name="Stock"))[NUMBER]
    return tuple((article | article["figures"])[name] for name in names)


def test_next_weeks_file_leaves_one_watch_with_the_new_costs_and_stock(market, ads):
    part_list = measure(market, "Артикул;Закупка;Остаток", f"{NUMBER};700;4", into="Stock").part_list
    set_watch(part_list, 7)
    set_watch(measure(market, "Артикул;Закупка;Остаток", f"{NUMBER};750;2", into="Stock").part_list, 7)

    let_days_pass(7)
    plan_all()

    assert Batch.objects.get(kind="watch").articles.values_list("cost", "stock").get() == (750, 2)


def test_a_watch_goes_ahead_while_its_batch_is_judged_again_and_outlives_it(market, ads):
    first = week(market)
    set_watch(first.part_list, 7)
    let_days_pass(7)
    judge_again(first, first.articles.all())
    assert plan_all()
    assert not plan_all()
    delete_batch(first)
    assert watch_of(first.part_list).every_days == 7


def test_a_decision_made_while_a_newer_batch_runs_reaches_it(market, ads):
    week(market)
    newer = add_numbers(NUMBER, into="Stock")
    read_all(market)
    decide_on_listing(Part.objects.get(), ads[0].id, False, "dealer")
    finish(market)
    assert (answers(newer)[NUMBER]["figures"]["lowest"], now("lowest")) == (1100, (1100,))


def test_blocking_a_rival_and_undoing_it_act_with_no_new_batch(market, ads):
    part_list = week(market).part_list
    for standing, lowest in (("block", 1100), (None, 1000)):
        decide_on_seller("Склад 1", standing, "dealer")
        assert count_stale(part_list) == 1
        validate_all()
        assert (now("lowest"), count_stale(part_list), Batch.objects.count()) == ((lowest,), 0, 1)


def test_an_edit_that_is_undone_before_a_validator_sees_it_stays_in_no_answer(market, ads):
    ads[0].description += " С витрины."
    week(market)
    word = StopWord.objects.create(text="витрина")
    decide_on_listing(Part.objects.get(), ads[2].id, True, "dealer")
    assert now("lowest") == (1100,)
    word.delete()
    validate_all()
    assert now("lowest") == (1000,)


def test_cards_only_freshens_the_list_and_is_no_baseline(market, ads, cards_are_never_fresh):
    part_list = week(market).part_list
    ads[0].price = 950
    cards = read_cards_again(part_list, part_list.rows.all())
    finish(market)
    judge_again(cards, cards.articles.all())
    validate_all()
    assert now("lowest", "compared_with") == (950, None)
    ads[0].price = 900
    week(market)
    assert now("changes") == ([{"kind": "price", "id": 1, "old_price": 1000, "price": 900}],)


def test_a_listing_that_was_removed_and_came_back_is_an_offer_again(market, ads):
    ads[0].removed = True
    week(market)
    assert now("lowest") == (1100,)
    ads[0].removed = False
    week(market)
    assert now("lowest", "changes") == (1000, [{"kind": "new", "id": 1, "old_price": None, "price": 1000}])


def test_a_failed_search_replaces_nothing(market, ads):
    week(market)
    before = now("lowest", "measured_at")
    failed = add_numbers(NUMBER, into="Stock")
    Hand(market).meet(visit_of(markup.document("?")))
    validate_all()
    assert (failed.articles.get().state, now("lowest", "measured_at")) == ("FAILED", before)


def test_finishing_the_rest_makes_the_list_whole_and_is_done_once(market, ads):
    market.stock(OTHER, good=2)
    first = add_numbers(NUMBER, OTHER, into="Stock", card_limit=0)
    add_proxies()
    hand = Hand(market)
    hand.meet(hand.true_page())
    hand.leave()
    validate_all()
    cancel(Batch.objects.all())

    rest = finish_cancelled(first, first.articles.all())

    assert finish_cancelled(first, first.articles.all()) is None
    finish(market)
    assert rest.articles.get().number == OTHER
    assert [each["outcome"] for each in answers(first.part_list).values()] == ["COMPLETED"] * 2


def test_deleting_a_batch_changes_no_other_batchs_change(market, ads):
    batches = []
    for price in (800, 1200, 1000):
        for ad in ads:
            ad.price = price
        batches.append(week(market))
    recorded = exported(batches[2])
    assert now("change") == (pytest.approx(-1 / 6, abs=1e-3),)

    delete_batch(batches[1])
    validate_all()

    assert exported(batches[2]) == recorded
    assert now("change") == (pytest.approx(0.25),)


def test_judging_a_running_batch_again_leaves_its_history_alone(market, ads):
    ads[0].condition = "Б/у"
    running = add_numbers(NUMBER, into="Stock")
    read_all(market)
    validate_all()
    judge_again(running, running.articles.all())
    finish(market)

    market.search(NUMBER).remove(ads[0])
    measure_again(running.part_list)
    finish(market)

    # The used one was never an offer, so none has gone.
    assert now("found", "lowest", "changes") == (2, 1100, [])


@pytest.mark.parametrize("act", [mark_unanswered, count_stale])
def test_a_list_too_new_for_the_statistics_costs_its_size_and_not_the_square(market, ads, act):
    size, costs = 400, []
    week(market)
    execute("ANALYZE")
    part_list = add_numbers(*(f"A{1000000 + each}" for each in range(size))).part_list
    execute("UPDATE parsing_search SET ended_at = now()")
    mark_stale(part_list.rows.all())

    def explain(run, sql, params, many, context):
        if "validation_stalepart" in sql:
            with transaction.atomic():
                run(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", params, many, context)
                costs.append(rows_handled(context["cursor"].fetchone()[0][0]["Plan"]))
                transaction.set_rollback(True)
        return run(sql, params, many, context)

    with connection.execute_wrapper(explain):
        act(part_list)
    assert size <= max(costs) < 30 * size
