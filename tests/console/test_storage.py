"""Texts stored once, deleting a batch or a list, and pruning."""

import csv
import io
import json
import threading
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F
from django.urls import reverse
from django_q.models import Schedule
from openpyxl import load_workbook

from avito_parser.articles.models import Article, Batch, ListRow, PartList, Upload
from avito_parser.batches import freeing, pruning, remeasuring, repeats
from avito_parser.batches.deleting import delete_batch, delete_list
from avito_parser.batches.watches import end_watch, set_watch, watch_of
from avito_parser.common.errors import OperatorError
from avito_parser.common.json import to_json
from avito_parser.console.api.batches import results_page
from avito_parser.console.api.schemas import Paging
from avito_parser.fleet import database
from avito_parser.parsing.cards import with_folded
from avito_parser.parsing.models import (
    CardRequest,
    CardText,
    Listing,
    ObjectTask,
    Search,
    SearchText,
    Sighting,
    Snapshot,
    ViewCount,
)
from avito_parser.reports.exports import WRITERS
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rivals import rivals
from avito_parser.sandbox.market import Ad, Market
from avito_parser.shops.models import ShopJob, ShopOffer, ShopQuery
from avito_parser.shops.quotes import price_whole_job
from avito_parser.validation.current import count_stale
from avito_parser.validation.decisions import decide_on_listing
from avito_parser.validation.models import Answer, ListingDecision
from tests.support.rows import (
    Hand,
    add_items,
    add_numbers,
    add_proxies,
    finish,
    measure,
    read_all,
    validate_all,
    visit_of,
)

NUMBER, OTHER = "1K0615301", "5Q0615301"
TEXTS = [SearchText, CardText]
DETAILS = [*TEXTS, Listing, Sighting, Snapshot, CardRequest, ObjectTask]


@pytest.fixture(autouse=True)
def _cards_are_read_again(settings):
    settings.CARD_MAX_AGE, settings.KEEP_DETAILS = timedelta(0), timedelta(days=1)


@pytest.fixture
def ads(market):
    market.add(NUMBER, Ad(1, "Фильтр масляный", 4000, "Олег", "В наличии."))
    return [ad for ad in market.stock(NUMBER, good=4, used=1, cheap=1) if not ad.rejected_by]


def counts(models):
    return [model.objects.count() for model in models]


def completed_cards():
    return with_folded({"completed": ObjectTask.objects.filter(outcome="completed").count()})["completed"]


def let_pass(**span):
    times = [(Batch, "created_at"), (Article, "state_changed_at"), (Search, "ended_at")]
    for model, name in times + [(model, "seen_at") for model in (Sighting, Snapshot, ViewCount)]:
        model.objects.update(**{name: F(name) - timedelta(**span)})


def prune():
    list(pruning.prune_due())


def exported(subject, kind="json"):
    file = io.BytesIO()
    WRITERS[kind](file, type(subject).objects.get(pk=subject.pk))
    return json.loads(file.getvalue()) if kind == "json" else file.getvalue()


def figures(subject):
    return exported(subject)["articles"][0]["figures"]


def test_a_repeat_stores_no_text_again_and_its_tasks_still_count(market, ads):
    measure(market, NUMBER)
    before = counts([*TEXTS, ObjectTask])
    ads[0].price += 10
    measure(market, NUMBER)
    assert counts([*TEXTS, ObjectTask]) == before
    assert completed_cards() == Snapshot.objects.count() == 10


def test_an_old_report_keeps_the_text_that_it_saw(market, ads):
    old = measure(market, NUMBER)
    before = exported(old)
    ads[0].title, ads[0].description = f"Фильтр {NUMBER} в коробке", "Новый оригинал, с чеком."
    [new] = (each for each in exported(measure(market, NUMBER))["articles"][0]["listings"] if each["id"] == ads[0].id)
    assert (new["title"], new["card"]["description"]) == (ads[0].title, ads[0].description)
    assert exported(old) == before


def test_deleting_frees_what_no_other_batch_uses(market, ads):
    first = measure(market, NUMBER)
    before, stored = exported(first), counts(DETAILS)
    ads[0].description = "Новый оригинал, с чеком."
    market.stock(NUMBER, good=1)
    call_command("delete_batch", measure(market, NUMBER).pk, "--yes")
    assert (exported(first), counts(DETAILS)) == (before, stored)
    delete_batch(first)
    assert (set(counts([*DETAILS, Batch, Article, Search, Answer])), completed_cards()) == ({0}, 0)
    connection.check_constraints()


def test_deleting_needs_an_answer(market, ads, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(OperatorError, match="--yes"):
        call_command("delete_batch", measure(market, NUMBER).pk)
    assert Sighting.objects.exists()


def test_deleting_an_open_batch_spares_the_cards_that_another_needs(market, ads):
    doomed = add_numbers(NUMBER)
    read_all(market)
    validate_all()
    other = add_items(ads[0].id)
    set_watch(doomed.part_list, 1)
    delete_batch(doomed)
    assert list(ObjectTask.objects.values_list("listing", "status")) == [(ads[0].id, "pending")]
    assert watch_of(doomed.part_list).every_days == 1
    finish(market)
    assert other.card_requests.get().card.text.title == ads[0].title


def test_later_batches_keep_their_shop_prices_and_their_source(market, ads):
    first = measure(market, NUMBER, shop_days=5)
    ShopOffer.objects.create(query=ShopQuery.objects.first(), price=700, deadline_days=1)
    price_whole_job(first.shop_job)
    heir, other = (remeasuring.judge_again(first, first.articles.all()) for _ in "12")
    validate_all()
    delete_batch(first)
    assert list(Batch.objects.order_by("id").values_list("source", flat=True)) == [None, heir.pk]
    assert figures(heir)["shop_price"] == figures(other)["shop_price"] == 700
    delete_batch(other)
    delete_batch(heir)
    assert counts([ShopJob, ShopQuery, ShopOffer]) == [0, 0, 0]


def test_the_button_needs_its_permission_and_survives_a_double_click(market, ads, client, django_user_model):
    batch, user = measure(market, NUMBER), django_user_model.objects.create(username="clerk", is_staff=True)
    report, act = (reverse(name, args=[batch.pk]) for name in ("report", "act"))
    user.user_permissions.set(Permission.objects.filter(codename__in=["view_batch", "add_batch"]))
    client.force_login(user)
    assert 'value="delete"' not in client.get(report).text
    assert client.post(act, {"action": "delete"}).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="delete_batch"))
    assert 'value="delete" data-confirm' in client.get(report).text
    assert [client.post(act, {"action": "delete"}).url for _ in "12"] == [reverse("batches")] * 2
    assert not Batch.objects.exists()


@pytest.mark.parametrize("remove", [delete_batch, lambda batch: prune()], ids=["deleted", "pruned"])
def test_demand_outlives_the_cards(market, ads, remove):
    old = measure(market, NUMBER)
    let_pass(days=2)
    remove(old)
    assert not Snapshot.objects.exists()
    for ad in ads:
        ad.views += 10
    assert figures(measure(market, NUMBER))["views_per_day"] == pytest.approx(20, rel=0.01)


def test_only_the_last_useful_view_count_is_kept(market, ads):
    for _ in range(3):
        measure(market, NUMBER)
        let_pass(days=2)
        prune()
    assert (ViewCount.objects.count(), completed_cards()) == (5, 15)


def test_a_pruned_batch_keeps_its_figures_and_says_what_it_lost(market, ads, admin_client):
    batch = measure(market, NUMBER)
    before, part = figures(batch), reverse("part", args=[batch.articles.get().pk])
    assert before["cheapest_url"] and before["unconfirmed_url"] and before["too_cheap_url"]
    let_pass(days=2)
    prune()
    batch.refresh_from_db()

    assert (figures(batch), set(counts(DETAILS))) == (before, {0})
    [article] = results_page(batch, Paging(), ReportFilter({}))["articles"]
    assert article["listings_pruned"] and before.items() <= json.loads(to_json(article["figures"])).items()
    rows = csv.DictReader(io.StringIO(exported(batch, "csv").decode("utf-8-sig")))
    assert [(row["number"], row["listings_pruned"].lower()) for row in rows] == [(NUMBER, "true")]
    assert "pruned" in load_workbook(io.BytesIO(exported(batch, "xlsx")))["Passed"]["A1"].value
    for address in (part, reverse("report", args=[batch.pk])):
        assert "were pruned" in admin_client.get(address).text
    assert figures(measure(market, NUMBER))["change"] is None
    assert len(admin_client.get(part).context["history"]) == 2


def test_open_and_lately_finished_batches_are_not_pruned(market, ads):
    add_numbers(NUMBER)
    add_items(1)
    let_pass(days=2)
    prune()
    finish(market)
    prune()
    assert not Batch.objects.exclude(pruned_at=None).exists()


def test_a_half_pruned_batch_shows_no_listing_and_cannot_be_judged(market, ads, monkeypatch):
    monkeypatch.setattr(freeing, "_FEWEST_IN_A_STEP", 1)
    market.stock(OTHER, good=1)
    batch = measure(market, OTHER, NUMBER)
    before = exported(batch)["articles"][1]["figures"]
    let_pass(days=2)
    next(pruning.prune_due())
    assert Sighting.objects.exists()
    decide_on_listing(batch.articles.last().part, ads[0].id, False, "admin")
    half_pruned = exported(batch)["articles"][1]
    assert (half_pruned["figures"], half_pruned["listings"]) == (before, [])
    assert [remeasuring.ACTIONS[action](batch, batch.articles.all()) for action in ("judge", "cards")] == [None, None]
    prune()
    assert not Sighting.objects.exists()


def test_a_pruned_batch_of_ids_is_repeated_and_retried(market, ads, monkeypatch, admin_client):
    monkeypatch.setattr(freeing, "_FEWEST_IN_A_STEP", 2)
    ids = [ad.id for ad in ads]
    batch = add_items(*ids)
    add_proxies()
    hand = Hand(market)
    hand.meet(visit_of("<html><body>Неизвестная страница</body></html>"))
    hand.leave()
    finish(market)
    let_pass(days=2)
    prune()
    assert counts([Snapshot, CardText]) == [0, 0]
    assert admin_client.get(reverse("live"), {"batch": batch.pk}).status_code == 200
    assert remeasuring.listing_ids(remeasuring.retry_failed(batch)) == ids[:1]
    finish(market)
    repeats.repeat_batch(batch.pk)
    assert remeasuring.listing_ids(Batch.objects.last()) == ids


def test_deleting_the_latest_batch_brings_back_the_answer_before_it(market, ads):
    first = measure(market, NUMBER, into="Stock")
    before = figures(first.part_list)
    ads[0].price -= 100
    delete_batch(measure(market, NUMBER, into="Stock"))
    validate_all()
    assert figures(first.part_list) == before


def test_deleting_the_batch_between_two_changes_the_list_and_no_report(market, ads):
    batches = []
    for price in (4000, 6000, 5000):
        for ad in ads:
            ad.price = price
        batches.append(measure(market, NUMBER, into="Stock"))
    first, middle, last = batches
    before = exported(first), exported(last)
    assert figures(last.part_list)["change"] == pytest.approx(-1 / 6)
    delete_batch(middle)
    validate_all()
    assert (exported(first), exported(last)) == before
    assert figures(last.part_list)["change"] == pytest.approx(0.25)


def test_a_search_outlives_its_batch_while_another_uses_it(market, ads):
    first = measure(market, NUMBER)
    cards = remeasuring.read_cards_again(first, first.articles.all())
    finish(market)
    before = exported(cards)["articles"]
    delete_batch(first)
    validate_all()
    assert exported(cards)["articles"] == before
    assert figures(cards.part_list)["lowest"] == before[0]["figures"]["lowest"]


def test_deleting_a_list_spares_other_lists_and_the_decisions(market, ads):
    market.stock(OTHER, good=2)
    kept = measure(market, NUMBER, into="Kept")
    decide_on_listing(kept.articles.get().part, ads[0].id, False, "admin")
    before, stored = (exported(kept), figures(kept.part_list)), counts([*DETAILS, Upload, ListRow, Search, Answer])
    doomed = measure(market, NUMBER, OTHER, into="Doomed").part_list
    add_numbers(NUMBER, OTHER, into="Doomed")
    set_watch(doomed, 7)

    for _ in range(2):
        delete_list(doomed)
    validate_all()
    assert (exported(kept), figures(kept.part_list)) == before
    assert counts([*DETAILS, Upload, ListRow, Search, Answer]) == stored
    assert counts([PartList, Batch, ListingDecision, Schedule]) == [1, 1, 1, 0]
    connection.check_constraints()


def stored_searches():
    return list(Search.objects.filter(is_pruned=False).order_by("id").values_list("id", flat=True))


def test_a_watched_list_keeps_its_two_latest_searches_until_the_watch_ends(market, ads):
    for _ in range(3):
        for ad in ads:
            ad.price -= 50
        part_list = measure(market, NUMBER, into="Stock").part_list
    set_watch(part_list, 7)
    let_pass(days=2)
    before, searches = exported(part_list)["articles"][0], stored_searches()
    prune()
    validate_all()
    after = exported(part_list)["articles"][0]
    assert stored_searches() == searches[1:]
    assert [each["card"] for each in after["listings"]] == [each["card"] for each in before["listings"]]
    assert after["figures"]["lowest_change"] == before["figures"]["lowest_change"] < 0

    end_watch(part_list)
    prune()
    assert set(counts(DETAILS)) == {0}


def test_searches_in_doubt_push_out_no_whole_one_and_the_latest_are_spared_too(market, ads):
    for _ in range(5):
        part_list = measure(market, NUMBER, into="Stock", card_limit=0).part_list
    searches = stored_searches()
    Search.objects.filter(pk__in=searches[2:]).update(is_whole=False, problem="short")
    set_watch(part_list, 7)
    let_pass(days=2)
    prune()
    assert stored_searches() == searches[:2] + searches[3:]


def test_a_current_answer_on_a_pruned_search_keeps_its_figures_until_it_is_measured(market, ads):
    batch = measure(market, NUMBER)
    part_list = batch.part_list
    decide_on_listing(batch.articles.get().part, ads[0].id, False, "admin")
    before = figures(part_list)
    let_pass(days=2)
    prune()
    assert remeasuring.read_cards_again(part_list, part_list.rows.all()) is None
    assert rivals(part_list) == []
    validate_all()
    [article] = exported(part_list)["articles"]
    assert (article["figures"], article["listings_pruned"], count_stale()) == (before, True, 0)

    remeasuring.measure_again(part_list)
    finish(market)
    assert not exported(part_list)["articles"][0]["listings_pruned"]


def test_pruning_gives_way_to_a_worker_that_is_writing(transactional_db):
    market = Market()
    market.stock(NUMBER, good=2)
    measure(market, NUMBER)
    let_pass(days=2)
    writing, done = threading.Event(), threading.Event()

    def write():
        with transaction.atomic():
            database.lock(database.FLEET_LOCK, shared=True)
            writing.set()
            done.wait()
        connection.close()

    worker = threading.Thread(target=write, daemon=True)
    worker.start()
    writing.wait()
    try:
        with pytest.raises(database.LockBusy):
            prune()
    finally:
        done.set()
        worker.join()
    assert SearchText.objects.count() == 2


def test_start_prunes_with_no_web_server_and_no_work(attached):
    market = Market()
    market.stock(NUMBER, good=2)
    batch = measure(market, NUMBER)
    let_pass(days=2)
    attached.run("start", "--no-web", "--until-done", "--no-ai", "--workers=0", KEEP_DETAILS="86400")
    assert (figures(batch)["found"], Sighting.objects.count()) == (2, 0)
