"""What a release stored opens, whole, in every later one. `make_fixture.py` tells how to add a release."""

import json
from datetime import timedelta
from unittest.mock import ANY

import pytest
from django.conf import global_settings
from django.core.management import call_command
from django.db import connection
from django.db.models.functions import Now
from django.urls import reverse

from avito_parser.articles.models import Article, Batch, Brand, PartList, Watch
from avito_parser.batches.controls import open_batches
from avito_parser.fleet.models import Worker
from avito_parser.launch.prepare import pending_migrations
from avito_parser.parsing.models import CardRequest, CatalogTask, ObjectTask, Sighting, Snapshot
from avito_parser.proxies.models import Proxy
from avito_parser.reports.exports.document import json_pieces
from avito_parser.reports.rivals import rivals
from avito_parser.reports.watching import plan_all
from avito_parser.validation.answers import judge_article
from avito_parser.validation.models import AIAnswer, Answer, ListingDecision, SellerDecision, StalePart, StopWord
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, answers, validate_all

# Their rows have moved, or stood for what is gone. `assert_nothing_is_lost` and the exports cover what they meant.
MOVED = {
    *("articles_repeatchoice", "auth_group_permissions", "auth_permission", "django_content_type", "parsing_finding"),
    *("parsing_grounds", "parsing_keptids", "validation_aianswer", "validation_overruling", "validation_seller"),
    *("validation_summary", "validation_validationresult"),
}
CONFIDENCES = {"high", "low", "none"}


class WatchedHand(Hand):
    def __init__(self, market):
        super().__init__(market)
        self.searches, self.cards = [], []

    def true_page(self):
        task = self.take().task
        if isinstance(task, CatalogTask):
            self.searches.append((task.search.query, task.checkpoint + 1))
        else:
            self.cards.append(task.listing_id)
        return super().true_page()


def finish_all(release, llm):
    Worker.objects.expired().dismiss()
    hand = WatchedHand(release.market)
    hand.read_all()
    validate_all(llm)
    hand.read_all()
    validate_all(llm)
    hand.leave()
    return hand


def export(batch_id):
    return json.loads("".join(json_pieces(Batch.objects.get(pk=batch_id))))


def articles(batch_id):
    return {article["number"]: article for article in export(batch_id)["articles"]}


def lowest_prices(batch_id):
    return {number: article["figures"]["lowest"] for number, article in articles(batch_id).items()}


def market_figures(by_number):
    """A list shows a shop's price only while it is fresh."""
    return {
        number: {name: value for name, value in article["figures"].items() if not name.startswith("shop_")}
        for number, article in by_number.items()
    }


def changes(old, new, path=""):
    """Where `new` lacks or alters something of `old`. It may hold more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        # A suggestion is worked out when it is read, by the guards of today.
        kept = [key for key in old if key != "suggested_price"]
        return [each for key in kept for each in changes(old[key], new.get(key, "<missing>"), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for index in range(len(old)) for each in changes(old[index], new[index], f"{path}[{index}]")]
    return [] if old == new else [f"{path}: {old!r} became {new!r}"]


def has_failed_card(article):
    unread = (each["passed"] and not each["card"] and not each["removed"] for each in article["listings"])
    failed = ObjectTask.objects.filter(outcome="failed", listing__in=[each["id"] for each in article["listings"]])
    return article["state"] == "COMPLETED" and any(unread) and failed.exists()


def export_changes(release, batch_id):
    old, new = release.exports[batch_id], export(batch_id)
    for before, after in zip(old["articles"], new["articles"], strict=True):
        if has_failed_card(before) and not before["problem"]:
            assert after["problem"], f"nothing marks the failed card of {before['number']}"
            after["problem"] = None
    return changes(old, new, f"batch {batch_id}")


def judged_by_earlier_rules(document):
    """A release that gives the mark has said itself which of its articles carry it."""
    return [each["number"] for each in document["articles"] if each.get("earlier_rules", each["figures"]["found"])]


def finished_batches(release):
    return [pk for name, pk in release.batches.items() if name not in release.facts["lowest_when_finished"]]


def assert_judged_by_todays_rules(batch_id):
    judged = [article for article in articles(batch_id).values() if article["listings"]]
    assert {article["earlier_rules"] for article in judged} == {False}
    assert {article["figures"]["confidence"] for article in judged} <= CONFIDENCES


def assert_overrulings_hold(release, batch_id):
    for number, listing_id, passed in release.facts["overrulings"]:
        [listing] = [each for each in articles(batch_id)[number]["listings"] if each["id"] == listing_id]
        assert (listing["passed"], listing["rejected_by"]) == (passed, None if passed else "operator")


@pytest.fixture
def dealer(release, client, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    assert client.post(reverse("admin:login"), release.facts["login"]).status_code == 302
    return client


def ids_of(model, field="id", **which):
    return set(model.objects.filter(**which).values_list(field))


def assert_nothing_is_lost(release, released_rows):
    assert pending_migrations() == 0
    lost = {}
    with connection.cursor() as cursor:
        # Restoring dismisses the workers, whose processes are gone.
        for table in released_rows.keys() - MOVED - {"fleet_worker"}:
            key, rows = released_rows[table]
            cursor.execute(f'SELECT "{key}" FROM "{table}"')
            lost[table] = rows - set(cursor.fetchall())
    # Each repeat of a list has become a watch.
    assert len(lost.pop("django_q_schedule", ())) == Watch.objects.count()
    assert {table: rows for table, rows in lost.items() if rows} == {}
    assert [change for pk in release.batches.values() for change in export_changes(release, pk)] == []
    if "parsing_finding" in released_rows:
        assert_moved_rows_arrived({table: rows for table, (_key, rows) in released_rows.items()})


def assert_moved_rows_arrived(before):
    items = CardRequest.objects.filter(article=None, batch__pruned_at=None)
    assert len(before["parsing_finding"] - ids_of(Sighting)) == items.count()
    assert before["validation_summary"] <= ids_of(Answer, "article", found__isnull=False)
    assert before["validation_seller"] == ids_of(SellerDecision)
    assert len(before["validation_overruling"]) == ListingDecision.objects.count()


def test_nothing_is_lost_and_exports_keep_every_field_and_value(release, released_rows):
    assert_nothing_is_lost(release, released_rows)


def test_a_restored_backup_is_as_whole(release, released_rows, restored):
    assert_nothing_is_lost(release, released_rows)


def test_what_the_release_judged_is_marked_and_claims_no_confidence(release):
    for pk, old in release.exports.items():
        now = articles(pk)
        for number in judged_by_earlier_rules(old):
            assert (now[number]["earlier_rules"], now[number]["figures"]["confidence"]) == (True, None), (pk, number)


def test_the_old_password_opens_every_report_part_and_download(release, dealer):
    addresses = [reverse("dashboard"), reverse("batches")]
    addresses += [reverse("part", args=[pk]) for pk in Article.objects.values_list("pk", flat=True)]
    for pk in release.batches.values():
        addresses += [reverse("report", args=[pk]), *(reverse("export", args=[pk, kind]) for kind in ("csv", "xlsx"))]
    for address in addresses:
        response = dealer.get(address)
        assert (response.status_code, bool(response.getvalue())) == (200, True), address


def test_old_reports_say_that_the_earlier_rules_judged_them(release, dealer):
    for pk in finished_batches(release):
        if judged_by_earlier_rules(release.exports[pk]):
            assert "earlier rules" in dealer.get(reverse("report", args=[pk])).text, pk


def test_the_old_token_still_reads_results(release, client):
    pk = release.batches["measured_again"]
    response = client.get(f"/api/batches/{pk}/results", headers={"Authorization": f"Bearer {release.facts['token']}"})
    assert response.status_code == 200
    figures = [
        [each["figures"] for each in document["articles"]] for document in (release.exports[pk], response.json())
    ]
    assert changes(*figures) == []


def test_the_operators_edits_of_the_lists_survive(release):
    lists = release.facts["lists"]
    assert [word for word in lists["words"] if not StopWord.objects.filter(**word).exists()] == []
    assert [brand for brand in lists["brands"] if not Brand.objects.filter(**brand).exists()] == []
    assert not StopWord.objects.filter(text__in=lists["words_gone"])
    assert not Brand.objects.filter(names__in=lists["brands_gone"])


def test_proxies_keep_their_block_and_their_cookies():
    proxies = [(bool(proxy.blocked_at), bool(proxy.cookies)) for proxy in Proxy.objects.order_by("id")]
    assert proxies == [(True, False), (False, True), (False, False)]


def test_open_work_goes_on_to_its_end_and_pays_for_nothing_twice(release, llm, model):
    half = release.batches["half_finished"]
    checkpoints = dict(CatalogTask.objects.filter(batch=half).values_list("search__query", "checkpoint"))
    read = {each["id"] for article in release.exports[half]["articles"] for each in article["listings"] if each["card"]}
    # The release's answers name no model, so a part that it was still checking is asked about again.
    checked = Article.objects.filter(batch=half).exclude(state="VALIDATING")
    answered = set(AIAnswer.objects.filter(part__in=checked.values("part")).values_list("listing_id", flat=True))
    assert read and answered

    hand = finish_all(release, llm)

    assert not open_batches().exists()
    for name, lowest in release.facts["lowest_when_finished"].items():
        assert lowest_prices(release.batches[name]) == lowest
        assert {article["state"] for article in articles(release.batches[name]).values()} == {"COMPLETED"}
    assert [(number, page) for number, page in hand.searches if page <= checkpoints[number]] == []
    assert read.isdisjoint(hand.cards)
    assert len(set(hand.cards)) == len(hand.cards)
    assert answered.isdisjoint(each["id"] for question in model.questions for each in question["listings"])
    assert [change for pk in finished_batches(release) for change in export_changes(release, pk)] == []


def test_what_is_judged_after_the_upgrade_is_not_marked(release, llm):
    finish_all(release, llm)
    for name in release.facts["lowest_when_finished"]:
        assert_judged_by_todays_rules(release.batches[name])


def test_the_repeat_still_runs_and_keeps_the_overrulings(release, llm):
    finish_all(release, llm)
    part_list = Batch.objects.get(pk=release.batches["finished"]).part_list
    assert (part_list.watch.every_days, part_list.watch.reads_all_cards) == (1, True)
    Watch.objects.exclude(part_list=part_list).delete()
    Watch.objects.update(starts_at=Now() + timedelta(days=3))
    let_days_pass(2)
    assert not plan_all()

    let_days_pass(1)
    plan_all()
    finish_all(release, llm)

    new = Batch.objects.exclude(pk__in=release.batches.values()).get()
    assert (new.part_list, new.kind) == (part_list, "watch")
    assert lowest_prices(new.pk) == release.facts["lowest_when_repeated"]
    assert_overrulings_hold(release, new.pk)
    assert_judged_by_todays_rules(new.pk)


def test_an_old_batch_is_judged_again_with_no_page_loaded(release, llm):
    finish_all(release, llm)
    old = release.batches["finished"]
    stored = [table.objects.count() for table in (CatalogTask, ObjectTask, Snapshot)]

    call_command("measure_again", f"--batch={old}", "--judge-only")
    validate_all(llm)

    new = Batch.objects.exclude(pk__in=release.batches.values()).get()
    assert not open_batches().exists()
    assert [table.objects.count() for table in (CatalogTask, ObjectTask, Snapshot)] == stored
    assert changes(release.facts["lowest_when_judged_again"], lowest_prices(new.pk)) == []
    assert_overrulings_hold(release, new.pk)
    assert_judged_by_todays_rules(new.pk)
    assert export_changes(release, old) == []


def test_an_old_batch_has_the_rivals_that_its_listings_give(release):
    batch = Batch.objects.get(pk=release.batches["measured_again"])
    migrated = rivals(batch)
    for article in batch.articles.filter(answer__found__gt=0):
        judge_article(article)
    assert migrated
    assert migrated == rivals(batch)


def test_an_upload_and_its_later_batches_are_one_list(release):
    first = Batch.objects.get(pk=release.batches["finished"])
    kinds = {
        "finished": "upload",
        "measured_again": "again",
        "cards_only": "cards",
        "judged_again": "judge",
        "half_finished_cards": "cards",
    }
    family = {release.batches[name]: kind for name, kind in kinds.items() if name in release.batches}
    assert dict(first.part_list.batches.values_list("id", "kind")) == family
    assert (first.part_list.name, first.part_list.options) == (first.name, first.options)
    rows = [
        list(each.order_by("id").values("part", "number", "cost")) for each in (first.part_list.rows, first.articles)
    ]
    assert rows[0] == rows[1]
    assert Article.objects.filter(batch__in=family).values("part").distinct().count() == len(rows[0])
    of_ids = Batch.objects.get(pk=release.batches["listing_ids"])
    assert (of_ids.kind, of_ids.part_list) == ("ids", None)


def test_a_list_shows_its_latest_search_at_once_and_is_then_judged_afresh(release):
    part_list = PartList.objects.get(batches=release.batches["finished"])
    assert market_figures(answers(part_list)) == market_figures(articles(release.batches["measured_again"]))

    validate_all()

    assert not StalePart.objects.exists()
    now = answers(part_list)
    assert {number: now[number]["figures"]["lowest"] for number in now} == release.facts["lowest_when_repeated"]
    assert {each["earlier_rules"] for each in now.values()} == {False}
    assert now["1K0115561"]["changes"] == [{"kind": "price", "id": ANY, "old_price": 5000, "price": 5100}]
