"""Texts stored once, deleting a batch, and pruning."""

import csv
import io
import json
import threading
from datetime import timedelta

import pytest
from avito_parser.validation.stages import overrule
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F
from django.urls import reverse
from django_q.models import Schedule
from openpyxl import load_workbook

from avito_parser.articles.models import Article, Batch
from avito_parser.batches import pruning, remeasuring
from avito_parser.batches.deleting import delete_batch
from avito_parser.common.errors import OperatorError
from avito_parser.common.json import to_json
from avito_parser.console.api.batches import results_page
from avito_parser.console.api.schemas import Paging
from avito_parser.fleet import database
from avito_parser.parsing.cards import with_folded
from avito_parser.parsing.models import (
    CardText,
    Finding,
    Grounds,
    Listing,
    ObjectTask,
    SearchText,
    Snapshot,
    ViewCount,
)
from avito_parser.reports.exports import WRITERS
from avito_parser.sandbox.market import Ad, Market
from avito_parser.shops.models import ShopJob, ShopOffer, ShopQuery
from avito_parser.shops.quotes import price_whole_job
from avito_parser.validation.models import ValidationResult
from tests.support.rows import add_items, add_numbers, finish, measure, read_all, validate_all

NUMBER = "1K0615301"
TEXTS = [SearchText, CardText, Grounds]
DETAILS = [*TEXTS, Listing, Finding, Snapshot, ValidationResult, ObjectTask]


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
    times = [(Batch, "created_at"), (Article, "state_changed_at")]
    for model, name in times + [(model, "seen_at") for model in (Finding, Snapshot, ViewCount)]:
        model.objects.update(**{name: F(name) - timedelta(**span)})


def prune():
    list(pruning.prune_due())


def exported(batch, kind="json"):
    file = io.BytesIO()
    WRITERS[kind](file, Batch.objects.get(pk=batch.pk))
    return json.loads(file.getvalue()) if kind == "json" else file.getvalue()


def figures(batch):
    return exported(batch)["articles"][0]["figures"]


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
    new = measure(market, NUMBER).findings.get(listing=ads[0].id)
    assert (new.title, new.card.description) == (ads[0].title, ads[0].description)
    assert exported(old) == before


def test_shared_fields_are_written_and_queried_like_any_other(db):
    batch, listing = Batch.objects.create(), Listing.objects.create(id=5)
    card = Snapshot.objects.create(listing=listing, description="Текст", characteristics={"Состояние": "Новое"})
    one, two = (
        Finding.objects.create(batch=batch, listing=listing, title="Фара", seller="Иван", card=card) for _ in "12"
    )
    assert SearchText.objects.count() == 1
    Finding.objects.filter(pk=one.pk).update(title="Помпа")
    two.snippet = "Левая"
    two.save()
    rows = Finding.objects.filter(card__characteristics__Состояние="Новое", seller__istartswith="Ив").order_by("-title")
    assert list(rows.values_list("title", "snippet", "card__description", "details")) == [
        ("Фара", "Левая", "Текст", {}),
        ("Помпа", "", "Текст", {}),
    ]
    Finding.objects.update(title="", seller="", snippet="")
    assert not Finding.objects.exclude(title="").exists()


def test_deleting_frees_what_no_other_batch_uses(market, ads):
    first = measure(market, NUMBER)
    before, stored = exported(first), counts(DETAILS)
    ads[0].description = "Новый оригинал, с чеком."
    market.stock(NUMBER, good=1)
    call_command("delete_batch", measure(market, NUMBER).pk, "--yes")
    assert (exported(first), counts(DETAILS)) == (before, stored)
    delete_batch(first)
    assert (set(counts([*DETAILS, Batch, Article])), completed_cards()) == ({0}, 0)
    connection.check_constraints()


def test_deleting_needs_an_answer(market, ads, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(OperatorError, match="--yes"):
        call_command("delete_batch", measure(market, NUMBER).pk)
    assert Finding.objects.exists()


def test_deleting_an_open_batch_spares_the_cards_that_another_needs(market, ads):
    doomed = add_numbers(NUMBER)
    read_all(market)
    validate_all()
    other = add_items(ads[0].id)
    remeasuring.set_repeat(doomed, 1)
    delete_batch(doomed)
    assert list(ObjectTask.objects.values_list("listing", "status")) == [(ads[0].id, "pending")]
    assert not Schedule.objects.exists()
    finish(market)
    assert other.findings.get().card.title == ads[0].title


def test_later_batches_keep_their_shop_prices_and_their_kinship(market, ads):
    first = measure(market, NUMBER, shop_days=5)
    ShopOffer.objects.create(query=ShopQuery.objects.first(), price=700, deadline_days=1)
    price_whole_job(first.shop_job)
    heir, other = (remeasuring.judge_again(first, first.articles.all()) for _ in "12")
    validate_all()
    delete_batch(first)
    assert list(Batch.objects.order_by("id").values_list("first", "judges")) == [(None, None), (heir.pk, heir.pk)]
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
    [article] = results_page(batch, Paging())["articles"]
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
    monkeypatch.setattr(pruning, "_FEWEST_FINDINGS", 3)
    batch = measure(market, NUMBER)
    before = figures(batch)
    let_pass(days=2)
    next(pruning.prune_due())
    overrule(batch.findings.last(), False, "admin")
    assert (figures(batch), exported(batch)["articles"][0]["listings"]) == (before, [])
    assert [remeasuring.ACTIONS[action](batch, batch.articles.all()) for action in ("judge", "cards")] == [None, None]
    prune()
    assert not Finding.objects.exists()


def test_a_pruned_batch_of_ids_is_repeated_and_retried(market, ads, monkeypatch, admin_client):
    monkeypatch.setattr(pruning, "_FEWEST_FINDINGS", 2)
    ids = [ad.id for ad in ads]
    batch = add_items(*ids)
    finish(market)
    batch.findings.filter(listing=ids[0]).update(card=None)
    let_pass(days=2)
    prune()
    assert not Listing.objects.exists()
    assert admin_client.get(reverse("live"), {"batch": batch.pk}).status_code == 200
    remeasuring.repeat(batch.pk)
    assert list(Batch.objects.last().findings.order_by("id").values_list("listing", flat=True)) == ids
    assert remeasuring.retry_failed(batch).findings.get().listing_id == ids[0]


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
    assert (figures(batch)["found"], Finding.objects.count()) == (2, 0)
