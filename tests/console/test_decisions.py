"""The dealer's five questions."""

import io
import json
from datetime import timedelta

import openpyxl
import pytest
from django.core.management import call_command
from django.db.models import F
from django.urls import reverse
from playwright.sync_api import expect

from avito_parser.articles.models import Batch
from avito_parser.batches import remeasuring
from avito_parser.batches.digest import digest
from avito_parser.common.errors import OperatorError
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token
from avito_parser.parsing.addresses import search_path_of
from avito_parser.parsing.models import Search, Sighting, Snapshot
from avito_parser.reports.rivals import rivals
from avito_parser.reports.rows import report_rows
from avito_parser.sandbox.market import Ad
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import PricingRule
from tests.support.browsing import browse
from tests.support.rows import Hand, add_numbers, add_proxies, finish, measure, read_all, validate_all

DISC, PUMP = "5Q0615301", "06H121026"
LIST = (
    "Прайс",
    "Артикул;Название;Закупка;Розница;Полка",
    f"{PUMP};Помпа;2000;2900;B2",
    f"{DISC};Диск тормозной;4000;5250;A1",
    "???;x;1;2;C3",
)


@pytest.fixture
def stocked(market):
    for number, name, first, prices in [
        (DISC, "Диск тормозной", 1, (5200, 5300, 5600, 6000)),
        (PUMP, "Помпа", 11, (3000, 3100)),
    ]:
        sellers = zip(("Альфа", "Бета", "Гамма", "Дельта"), prices, strict=False)
        market.add(
            number,
            *(Ad(7 * 10**9 + first + at, f"{name} {number}", price, who) for at, (who, price) in enumerate(sellers)),
        )
    return market


def ad(market, place):
    return market.ads[7 * 10**9 + place]


def let_pass(**time):
    for model, name in [(Batch, "created_at"), (Search, "ended_at"), (Sighting, "seen_at"), (Snapshot, "seen_at")]:
        model.objects.update(**{name: F(name) - timedelta(**time)})


def again(market, batch):
    let_pass(days=1)
    batch = remeasuring.measure_again(batch)
    finish(market)
    return batch


def row(batch, number=DISC):
    return report_rows(batch).get(number=number)


def test_all_five_are_answered_on_screen_and_the_downloads_agree(stocked, admin_client, live_server, tmp_path):
    first = measure(stocked, *LIST)
    ad(stocked, 1).price = 4400
    stocked.search(DISC).remove(ad(stocked, 4))
    stocked.add(DISC, Ad(7 * 10**9 + 5, f"Диск тормозной {DISC}", 4900, "Омега"))
    batch = again(stocked, first)

    def saved(page, link):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        return io.BytesIO(download.value.path().read_bytes())

    def walk(page):
        page.goto(reverse("report", args=[batch.pk]))
        page.get_by_role("link", name="Downloads").click()
        whole_list = saved(page, "My list back")
        page.get_by_role("link", name="What to stock").click()
        page.get_by_text("More conditions").click()
        page.fill("[name=sellers_from]", "3")
        page.get_by_role("button", name="Apply").click()
        page.wait_for_url("**/?sellers_from=3")
        expect(page.locator("tr[id]")).to_have_count(1)
        page.get_by_label("The name of this view").fill("Busy")
        page.get_by_role("button", name="Save the view").click()
        expect(page.get_by_role("link", name="Busy")).to_be_visible()
        page.get_by_role("link", name=DISC).click()
        page.get_by_role("link", name="←").click()
        page.wait_for_url("**/?sellers_from=3#part-*")
        page.get_by_role("link", name="Downloads").click()
        files = whole_list, saved(page, "Numbers only"), saved(page, "JSON")
        page.get_by_role("link", name="Where I am overpriced").click()
        expect(page.locator("tr[id]")).to_contain_text("5 250 3 850 4 400 high 5 100 4 463", use_inner_text=True)
        page.get_by_role("link", name="Rivals").click()
        expect(page.get_by_role("row").nth(1)).to_contain_text("1 1 −14% 1", use_inner_text=True)
        page.get_by_role("link", name="Альфа").click()
        expect(page.get_by_role("link", name=f"Диск тормозной {DISC}")).to_be_visible()
        page.get_by_role("link", name="What changed").click()
        for text in ("−15%", "price moved: 5 200 → 4 400", "offer gone: 6 000", "new offer: 4 900"):
            expect(page.get_by_role("row").nth(1)).to_contain_text(text)
        return files

    whole_list, numbers, document = browse(live_server.url, admin_client, walk)
    assert numbers.read() == f"{DISC}\n".encode()
    (article,) = (document := json.load(document))["articles"]
    assert [article["figures"][name] for name in ("rank", "gap", "suggested_price")] == [3, 850, 4463]
    assert article["figures"]["lowest_change"] == pytest.approx(4400 / 5200 - 1)
    assert [change["kind"] for change in article["changes"]] == ["price", "gone", "new"]
    assert [document["sellers"][0][name] for name in ("name", "parts", "cheapest_in")] == ["Альфа", 1, 1]
    rows = list(openpyxl.load_workbook(whole_list).active.values)
    assert [";".join(filter(None, each[:5])) for each in rows] == list(LIST)
    assert [each[6] for each in rows] == [None, "Lowest price, ₽", 3000, 4400, None]


def test_own_listings_leave_the_market_and_give_the_own_price(stocked):
    decide_on_seller("Альфа", "mine", "me")
    batch = measure(stocked, *LIST)
    disc = row(batch)
    assert (disc.lowest, disc.sellers, disc.your_price, disc.rank, disc.gap) == (5300, 3, 5200, 1, -100)
    assert "Альфа" not in [each["name"] for each in rivals(batch)]


def test_a_suggestion_follows_the_rule_and_needs_confidence(stocked):
    batch = measure(stocked, *LIST)
    assert (row(batch).suggested_price, row(batch, PUMP).suggested_price) == (5148, None)
    PricingRule.objects.create(base="median", under_percent=0, under_roubles=50)
    assert row(batch).suggested_price == 5400
    PricingRule.objects.update(margin_roubles=1500)
    assert (row(batch).suggested_price, row(batch).held_by) == (5500, "margin")


@pytest.mark.parametrize("cause", ["overruling", "rules", "short search", "unread card"])
def test_what_we_did_is_not_shown_as_the_market_moving(stocked, cause):
    if cause == "unread card":
        ad(stocked, 1).condition = "Б/у"
    first = measure(stocked, *LIST)
    let_pass(days=1)
    if cause == "rules":
        decide_on_seller("Альфа", "block", "me")
    if cause == "short search":
        stocked.search(DISC).remove(ad(stocked, 1))
    first.card_limit = 0 if cause == "unread card" else None
    batch = remeasuring.measure_again(first)
    read_all(stocked)
    if cause == "short search":
        Search.objects.filter(articles__batch=batch).update(problem=Problem(Code.SEARCH_SHORT, 3, 40), is_whole=False)
    validate_all()
    finish(stocked)
    if cause == "overruling":
        decide_on_listing(row(batch).part, ad(stocked, 1).id, False, "me")
    after = row(batch.part_list if cause == "overruling" else batch)
    assert after.lowest != row(first).lowest
    # Both searches are judged alike, so the market is known to have stood still, unless one was short.
    change = None if cause == "short search" else 0
    assert (after.changes, after.lowest_change, after.change) == ([], change, change)


def test_the_digest_names_who_undercut(stocked):
    ad(stocked, 1).price = 5290
    first = measure(stocked, *LIST)
    ad(stocked, 1).price = 5100
    batch = again(stocked, first)
    assert digest(batch)[1:] == [
        f"{DISC}: 5\u00a0100 ₽ (−4%), under your price",
        f"http://127.0.0.1:8000/batches/{batch.pk}/changes/",
    ]
    assert digest(first) == []


def test_demand_comes_at_13_hours_and_is_promised_before(stocked):
    first = measure(stocked, DISC)
    assert row(first).demand_from == Snapshot.objects.earliest("seen_at").seen_at + timedelta(hours=12)
    let_pass(hours=13)
    ad(stocked, 1).views += 13
    batch = remeasuring.measure_again(first)
    finish(stocked)
    assert (row(batch).views_per_day, row(batch).demand_from) == (pytest.approx(24, abs=0.1), None)


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("sort=-lowest", [DISC, PUMP]),
        ("price_to=4000", [PUMP]),
        ("median_from=5000&rank_to=2", [DISC]),
        ("q=тормозной диск", [DISC]),
    ],
)
def test_every_way_out_obeys_the_filter_and_the_sort(stocked, admin_client, admin_user, tmp_path, query, numbers):
    batch = measure(stocked, *LIST)

    def exported(kind):
        call_command("export", format=kind, output=tmp_path / kind, batch=batch.pk, filter=query, stderr=io.StringIO())
        return (tmp_path / kind).read_bytes()

    assert exported("numbers").decode().split() == numbers
    assert list(dict.fromkeys(line.split(",")[0] for line in exported("csv").decode().splitlines()[1:])) == numbers
    assert [each[0] for each in openpyxl.load_workbook(io.BytesIO(exported("xlsx"))).active.values][1:] == numbers
    assert [each[0] for each in openpyxl.load_workbook(io.BytesIO(exported("pricelist"))).active.values][2:] == numbers
    token = {"Authorization": f"Bearer {issue(Token(user=admin_user))}"}
    results = admin_client.get(f"/api/batches/{batch.pk}/results?{query}", headers=token).json()
    assert [each["number"] for each in results["articles"]] == numbers
    assert admin_client.get(f"/api/batches/{batch.pk}/sellers?{query}", headers=token).json()["count"] > 0

    for action in ("again", "judge"):
        call_command("measure_again", batch=batch.pk, action=action, filter=query, stderr=io.StringIO())
    later = Batch.objects.exclude(pk=batch.pk)
    assert [list(each.articles.order_by("id").values_list("number", flat=True)) for each in later] == [numbers] * 2
    admin_client.post(f"{reverse('list_act', args=[batch.part_list_id])}?{query}", {"action": "refresh"})
    assert set(Batch.objects.get(kind="refresh").articles.values_list("number", flat=True)) == set(numbers)


def test_a_batch_from_before_uploads_were_kept_still_gives_a_list(stocked, admin_client):
    batch = measure(stocked, *LIST)
    batch.upload.rows.all().delete()
    book = io.BytesIO(admin_client.get(reverse("export", args=[batch.pk, "pricelist"])).getvalue())
    assert [(each[0], each[7]) for each in openpyxl.load_workbook(book).active.values][1:] == [
        (PUMP, 3000),
        (DISC, 5200),
    ]


def test_a_pasted_search_gives_its_path_and_filters_and_a_history_of_its_own(stocked, settings):
    path = search_path_of("https://m.avito.ru/kazan/zapchasti?q=old&p=3&f=ASgB-x&context=H4s&s=1#top")
    measure(stocked, DISC)
    batch = add_numbers(DISC, search_path=path)
    add_proxies()
    hand = Hand(stocked)
    assert hand.take().url == f"{settings.AVITO_BASE_URL}/kazan/zapchasti?f=ASgB-x&q={DISC}&s=104&p=1"
    hand.leave()
    finish(stocked)
    assert (row(batch).lowest, row(batch).changes) == (5200, None)


@pytest.mark.parametrize(
    "address", ["https://example.com/all", "//avito.ru.example.com/x", "avito.ru/moskva/disk_7000000001", "диск"]
)
def test_what_is_no_search_is_refused(address):
    with pytest.raises(OperatorError, match="not the address of a search"):
        search_path_of(address)
