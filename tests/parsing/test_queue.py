import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import DatabaseError, connection, transaction
from django.db.models.functions import Now

from avito_parser.articles.models import Article, Batch, Part, State
from avito_parser.batches.controls import cancel
from avito_parser.crawler.jobs import claim_job
from avito_parser.fleet.database import fetch_value
from avito_parser.fleet.membership import Membership
from avito_parser.fleet.models import LeaseLost, Worker
from avito_parser.parsing.models import CardRequest, CatalogTask, Listing, ObjectTask, Sighting, Snapshot
from avito_parser.parsing.outcomes import act_on
from avito_parser.proxies.pool import claim_proxy
from avito_parser.validation.validator import validate_next
from tests.support.installation import wait_for
from tests.support.rows import (
    Hand,
    add_items,
    add_numbers,
    add_proxies,
    answers,
    measure,
    new_worker,
    read_all,
    upload,
    validate_all,
    verdicts_of,
    visit_of,
)


def race(*runners):
    """Each on a connection of its own, all let go at once."""
    gate = threading.Barrier(len(runners))

    def run(runner):
        connection.ensure_connection()
        gate.wait()
        try:
            return runner()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(runners)) as pool:
        return list(pool.map(run, runners))


def claim_all(claim):
    worker = new_worker()
    return list(iter(lambda: claim(worker), None))


def test_racing_claims_hand_out_each_task_and_proxy_once(transactional_db):
    add_numbers(*(f"N{index:05}" for index in range(150)))
    add_items(*range(1, 151))
    add_proxies(100)
    tasks = [job.task.label for claimed in race(*[lambda: claim_all(claim_job)] * 16) for job in claimed]
    proxies = [proxy.pk for claimed in race(*[lambda: claim_all(claim_proxy)] * 16) for proxy in claimed]
    assert (len(tasks), len(set(tasks))) == (300, 300)
    assert (len(proxies), len(set(proxies))) == (100, 100)


def test_racing_claims_never_exceed_a_limit(transactional_db, settings):
    settings.MAX_CATALOG_WORKERS, settings.MAX_OBJECT_WORKERS = 3, 2
    add_numbers(*(f"N{index:05}" for index in range(30)))
    add_items(*range(1, 31))
    for _ in range(5):
        race(*[lambda: claim_job(new_worker())] * 16)
        assert [queue.objects.filter(status="processing").count() for queue in (CatalogTask, ObjectTask)] == [3, 2]
        Worker.objects.dismiss()


def test_an_article_completes_when_its_last_cards_finish_at_once(transactional_db, market):
    add_proxies(6)
    for index in range(5):
        market.stock(f"N{index:05}", good=6)
        add_numbers(f"N{index:05}")
        read_all(market)
        validate_all()
        hands = [Hand(market) for _ in range(6)]
        race(*[lambda hand=hand, page=hand.true_page(): hand.meet(page) for hand in hands])  # noqa: B008
        Worker.objects.dismiss()
    assert set(Article.objects.values_list("state", flat=True)) == {"COMPLETED"}


def test_searches_validations_and_cards_that_share_listings_neither_deadlock_nor_wait_for_ever(
    transactional_db, market
):
    ads, numbers = market.stock("shared", good=30), [f"N{index:05}" for index in range(30)]
    for index, number in enumerate(numbers):
        market.add(number, *(ads[index:] + ads[:index])[:: 1 if index % 2 else -1][:12])
    add_numbers(*numbers)
    add_proxies(4)

    def until_done(step):
        for _ in range(2000):
            if not Article.objects.exclude(state="COMPLETED").exists():
                return
            step()

    browsers = [lambda: until_done(Hand(market).read_all)] * 4
    race(*browsers, *[lambda me=me: until_done(lambda: validate_next(me, None)) for me in (new_worker(), new_worker())])
    assert [bool(verdict.card_id) for verdict in verdicts_of()] == [True] * 30 * 12
    assert Snapshot.objects.count() == Sighting.objects.values("listing").distinct().count()


def test_priority_goes_first_and_then_the_older_batch(db):
    add_items(1)
    add_numbers("LOW100")
    add_items(2, priority=5)
    add_items(3)
    order = [job.url.rpartition("/")[2][-22:] for job in claim_all(claim_job)]
    assert [url if url.isdigit() else "search" for url in order] == ["2", "1", "search", "3"]


def expire(hand):
    Worker.objects.filter(pk=hand.worker.pk).update(expires_at=Now() - timedelta(seconds=1))
    Worker.objects.expired().dismiss()


@pytest.mark.parametrize("revoke", [expire, lambda hand: cancel(Batch.objects.all())], ids=["expired", "cancelled"])
def test_a_late_writer_writes_nothing(market, revoke):
    market.stock("1K0615301", good=3)
    add_numbers("1K0615301")
    add_proxies()
    late = Hand(market)
    page = late.true_page()
    revoke(late)
    Hand(market).take()
    with pytest.raises(LeaseLost), late.worker.writing():
        act_on(page, late.job, late.proxy)
    assert not Sighting.objects.exists()
    assert CatalogTask.objects.get().checkpoint == 0


@pytest.mark.parametrize(("old", "new"), [("VALIDATING", "NEW"), ("COMPLETED", "CANCELLED"), ("NEW", "COMPLETED")])
def test_the_database_refuses_a_state_that_is_not_the_next(db, old, new):
    article = Article.objects.create(batch=Batch.objects.create(), part=Part.objects.create(), number="X", state=old)
    with pytest.raises(DatabaseError, match="Invalid transition"), transaction.atomic():
        article.move_to(State(new))


def test_cancelling_spares_a_card_that_another_batch_needs(db):
    first = add_items(1, 2)
    add_items(2, 3)
    assert cancel(Batch.objects.filter(pk=first.pk)) == 1
    assert dict(ObjectTask.objects.values_list("listing", "status")) == {1: "cancelled", 2: "pending", 3: "pending"}


def test_replace_cancels_open_work_and_skip_processed_leaves_out_what_was_measured(market):
    market.stock("DONE100", good=1)
    measure(market, "DONE100")
    add_numbers("OPEN100")
    upload("done-100\nOPEN100", replace=True, skip_processed=True)
    states = list(Article.objects.order_by("id").values_list("number", "state"))
    assert states == [("DONE100", "COMPLETED"), ("OPEN100", "CANCELLED"), ("OPEN100", "NEW")]


@pytest.mark.parametrize(("max_age", "readings"), [(3600, 1), (0, 2)])
def test_a_fresh_card_is_not_read_again_and_an_old_report_never_changes(market, settings, max_age, readings):
    settings.CARD_MAX_AGE = timedelta(seconds=max_age)
    (ad,) = market.stock("1K0615301", good=1)
    first, old = measure(market, "1K0615301"), (ad.price, ad.views)
    ad.price, ad.views = ad.price + 1, ad.views + 1
    second = measure(market, "1K0615301")
    assert Snapshot.objects.count() == readings
    (listing,) = answers(first)["1K0615301"]["listings"]
    assert (listing["price"], listing["card"]["views_total"]) == old
    assert (verdicts_of(second)[0].price, second.articles.get().state) == (ad.price, "COMPLETED")


def test_a_task_that_crashes_its_worker_does_not_hold_up_the_rest(transactional_db):
    add_items(1, 2)
    with pytest.raises(ZeroDivisionError), Membership("browser") as membership:
        claim_job(membership.join())
        raise ZeroDivisionError
    assert claim_job(new_worker()).task.listing_id == 2


@pytest.mark.parametrize("status", [403, 500])
def test_a_card_that_fails_does_not_deadlock_with_a_request_for_it(transactional_db, settings, status):
    settings.TROUBLE_LIMIT = timedelta(0)
    add_items(7)
    add_proxies()
    ObjectTask.objects.update(proxies_lost=3, good_proxies_lost=3, own_trouble=timedelta(hours=1))
    hand, listing_locked = Hand(), threading.Event()
    hand.take()

    @transaction.atomic
    def request():
        Listing.objects.select_for_update(no_key=True).get()
        listing_locked.set()
        wait_for(lambda: fetch_value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        ObjectTask.objects.update(priority=1)

    _, task = race(request, lambda: listing_locked.wait() and hand.meet(visit_of("", status)))
    assert task.outcome == "failed"


def test_one_part_number_does_not_go_through_all_who_await_a_card(market):
    add_items(*range(1, 3001))
    ObjectTask.objects.update(outcome="cancelled")
    CardRequest.objects.update(outcome="cancelled")
    # The planner now believes that nobody waits.
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE parsing_cardrequest")
    CardRequest.objects.update(outcome="waiting")
    market.stock("N00001", good=3)
    entries_read = "SELECT pg_stat_get_xact_tuples_returned('card_request_waiting'::regclass)"
    before = fetch_value(entries_read)
    batch = measure(market, "N00001")
    assert batch.articles.get().state == State.COMPLETED
    assert fetch_value(entries_read) - before < 100
