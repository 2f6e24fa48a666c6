"""A list's pages: the upload that updates it, its tabs, its settings and its panels."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from avito_parser.articles.models import Batch, PartList, Watch
from avito_parser.batches.watches import set_watch
from avito_parser.console.models import SavedView
from avito_parser.console.templatetags.figures import percent
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox.market import Ad
from avito_parser.validation.models import Answer
from tests.support.browsing import browse
from tests.support.clock import let_days_pass
from tests.support.rows import add_items, add_numbers, finish, measure, validate_all

DISC, PUMP, FILTER = "5Q0615301", "06H121026", "0986452041"
HEADER = "Артикул;Название;Закупка;Розница"
ROWS = (HEADER, f"{DISC};Диск тормозной;4000;5250", f"{PUMP};Помпа;2000;2900")


@pytest.fixture
def stock(market):
    for number, name, prices in [(DISC, "Диск тормозной", (5200, 5300, 5600)), (PUMP, "Помпа", (3000, 3100))]:
        for seller, price in zip(("Альфа", "Бета", "Гамма"), prices, strict=False):
            market.add(number, Ad(7 * 10**9 + price, f"{name} {number}", price, seller))
    return measure(market, *ROWS, into="Склад").part_list


def address(part_list, route="list"):
    return reverse(route, args=[part_list.pk])


def numbers(page):
    return [row.number for row in page.context["shown"]]


def columns(page):
    return page.context["column_names"]


def tab(client, page, label):
    links = {each.text(): each.attributes["href"] for each in LexborHTMLParser(page.text).css(".questions a")}
    return client.get(links[label])


def preview(client, *lines, **others):
    return client.post(reverse("upload"), {"text": "\n".join(lines), **others})


def settings_of(client, part_list):
    return client.get(address(part_list, "list_settings")).context["form"].initial


def test_next_weeks_file_updates_its_list_and_keeps_its_options_and_its_watch(stock, admin_client):
    PartList.objects.update(card_limit=2, least_price=100, photo_limit=5)
    set_watch(stock, 7)

    page = preview(admin_client, "Артикул;Закупка", f"{DISC};4100", f"{FILTER};300")
    assert "Rows new: 1, changed: 1, gone: 1, the same: 0." in page.text
    answer = admin_client.post(reverse("queue"), page.context["form"].initial)

    updated = PartList.objects.get()
    assert (answer.url, updated.name) == (address(stock), "Склад")
    assert (updated.card_limit, updated.least_price, updated.photo_limit) == (2, 100, 5)
    assert list(updated.rows.order_by("id").values_list("cost", "own_price")) == [(4100, 5250), (300, None)]
    assert Watch.objects.get().every_days == 7
    assert "In progress" in admin_client.get(answer.url).text


def test_a_shortlist_is_offered_as_an_update_but_not_taken_for_one(db, admin_client):
    part_list = add_numbers(DISC, PUMP, FILTER, least_price=100).part_list
    page = preview(admin_client, DISC)
    assert ([each.gone for each in page.context["offers"]], page.context["into"]) == ([2], None)

    chosen = {**page.context["form"].initial, "into": part_list.pk, "look_again": "list"}
    assert admin_client.post(reverse("queue"), chosen).context["form"].initial["least_price"] == 100
    assert preview(admin_client, "1K0615301", into=part_list.pk).context["into"] == part_list


def test_an_update_of_a_list_that_was_deleted_meanwhile_queues_nothing(stock, admin_client):
    chosen = preview(admin_client, *ROWS).context["form"].initial
    for _ in range(2):
        assert admin_client.post(address(stock, "list_act"), {"action": "delete"}).url == reverse("lists")
    assert "That list has been deleted" in admin_client.post(reverse("queue"), chosen).text
    assert not Batch.objects.exists()


def test_every_tab_opens_for_a_list_a_batch_and_listing_ids(stock, admin_client):
    batches = [stock.batches.get(), add_items(7)]
    for start in (address(stock), *(address(batch, "report") for batch in batches)):
        page = admin_client.get(start)
        assert "Judge again" not in page.text
        assert {admin_client.get(link).status_code for _tab, link in page.context["tabs"]} == {200}
    assert "record of one batch" in admin_client.get(address(batches[0], "report")).text


def test_a_list_tells_each_answers_age(stock, admin_client):
    Answer.objects.filter(part__number=DISC).update(measured_at=F("measured_at") - timedelta(days=9))
    assert "9 days ago" in admin_client.get(address(stock)).text
    assert "the oldest: 9 days ago" in admin_client.get(reverse("lists")).text


def test_the_users_filter_goes_from_tab_to_tab_and_the_overpriced_tabs_own_stays_behind(stock, admin_client):
    overpriced = admin_client.get(address(stock, "list_overpriced"))
    assert numbers(overpriced) == [DISC]
    assert [row["parts"] for row in tab(admin_client, overpriced, "Rivals").context["rows"]] == [2, 2, 1]

    filtered = admin_client.get(address(stock, "list_overpriced"), {"q": "помпа"})
    assert (numbers(filtered), numbers(tab(admin_client, filtered, "What to stock"))) == ([], [PUMP])

    admin_client.post(address(stock, "list_act"), {"action": "again", "tab": "overpriced"})
    assert Batch.objects.last().articles.get().number == DISC
    assert admin_client.get(address(stock), {"tab": "overpriced"}).url == address(stock, "list_overpriced")


def test_added_columns_are_remembered_and_a_filters_column_is_shown(stock, admin_client):
    assert "highest" not in columns(admin_client.get(address(stock)))
    admin_client.get(address(stock, "list_columns"), {"tab": "report", "column": ["highest", "nonsense"]})
    assert columns(admin_client.get(address(stock), {"found_from": 1}))[-2:] == ["found", "highest"]


def test_a_saved_view_is_replaced_only_after_a_question(stock, admin_client):
    def save(query, **others):
        return admin_client.post(
            f"{address(stock, 'list_act')}?{query}", {"action": "keep_view", "name": "A", **others}
        )

    save("price_from=1")
    assert "Replace it" in save("price_from=2").text
    assert SavedView.objects.get().query == "price_from=1"
    save("price_from=2", replace="")
    assert SavedView.objects.get().query == "price_from=2"


@pytest.mark.parametrize(
    "query", ["lowest_change_to=-0.05", "lowest_change_percent_to=-5", "lowest_change_percent_to=−5,0"]
)
def test_a_change_is_typed_as_a_percentage_and_kept_as_a_share(db, query):
    filters = ReportFilter.of_query(query)
    assert (filters.given, filters.query) == ({"lowest_change_to": -0.05}, "lowest_change_to=-0.05")
    assert filters.conditions() == [("Change of the lowest price, %", "≤ −5")]


def test_a_small_change_is_not_shown_as_none():
    shares = (-0.004, 0.0002, 0.0096, -0.155, 0, -1e-16)
    assert [percent(share, "+") for share in shares] == ["−0.4%", "+0.02%", "+1%", "−16%", "0%", "0%"]


def test_blocking_a_rival_shows_at_once_and_the_list_follows(stock, admin_client):
    rivals = admin_client.get(address(stock, "list_rivals"))
    offers = admin_client.get(address(stock, "list_rival"), {"seller": rivals.context["rows"][0]["key"]})
    assert sorted(row["price"] for row in offers.context["rows"]) == [3000, 5200]

    page = admin_client.post(address(stock, "list_rate_rival"), {"seller": "Альфа", "standing": "block"}, follow=True)
    assert "still being judged again: 2" in page.text
    validate_all()
    assert admin_client.get(address(stock, "list_status"))["HX-Trigger"] == "settled"
    assert [row.lowest for row in admin_client.get(address(stock)).context["shown"]] == [5300, 3100]


def test_a_new_least_price_applies_at_once(stock, admin_client):
    admin_client.post(address(stock, "list_settings"), {**settings_of(admin_client, stock), "least_price": 3050})
    validate_all()
    assert [row.lowest for row in admin_client.get(address(stock)).context["shown"]] == [5200, 3100]


def test_a_name_that_is_taken_is_refused(stock, admin_client):
    add_numbers(FILTER, into="Other")
    page = admin_client.post(address(stock, "list_settings"), {**settings_of(admin_client, stock), "name": "other"})
    assert "Another list has this name" in page.text


def test_renaming_under_a_filter_leaves_the_watch_and_only_asking_narrows_it(stock, admin_client):
    set_watch(stock, 7)
    renamed = {**settings_of(admin_client, stock), "name": "New"}
    admin_client.post(f"{address(stock, 'list_settings')}?q={DISC}", renamed)
    admin_client.post(f"{address(stock.batches.get(), 'act')}?q={DISC}", {"action": "save", "name": "x", "priority": 0})
    assert Watch.objects.values_list("part_list__name", "query", "every_days").get() == ("New", "", 7)

    admin_client.post(f"{address(stock, 'list_watch')}?q={DISC}", {"every_days": 7, "rows": "filtered"})
    let_days_pass(8)
    plan_all()
    assert Batch.objects.last().articles.get().number == DISC


def test_the_rest_is_finished_into_the_same_list_and_offered_once(market, admin_client):
    batch = add_numbers(DISC, PUMP)
    pages = (address(batch.part_list), address(batch, "report"))
    admin_client.post(address(batch, "act"), {"action": "cancel"})
    assert all("Finish the rest" in admin_client.get(page).text for page in pages)
    assert admin_client.post(address(batch, "act"), {"action": "rest"}).url == pages[0]
    finish(market)
    assert not any("Finish the rest" in admin_client.get(page).text for page in pages)
    assert [row.outcome for row in admin_client.get(pages[0]).context["shown"]] == ["NO_RESULTS"] * 2


@pytest.mark.parametrize(("card_age", "is_said"), [(timedelta(hours=6), True), (timedelta(0), False)])
def test_cards_only_says_when_it_loaded_nothing(stock, market, admin_client, settings, card_age, is_said):
    settings.CARD_MAX_AGE = card_age
    admin_client.post(address(stock, "list_act"), {"action": "cards"})
    finish(market)
    for page in (address(stock), address(Batch.objects.last(), "report")):
        assert ("read no card anew" in admin_client.get(page).text) == is_said


def test_the_report_fits_a_laptop_and_a_phone(stock, admin_client, live_server):
    def walk(page):
        page.goto(address(stock))
        for heading in ("Rank", "Gap", "Measured"):
            expect(page.get_by_role("link", name=heading, exact=True)).to_be_in_viewport(ratio=1)
        page.set_viewport_size({"width": 390, "height": 800})
        labels = (
            page.locator("tr[id]")
            .first.locator("td + td")
            .evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
        )
        assert '"Gap"' in labels and "none" not in labels
        page.get_by_role("link", name="Rivals").click()
        page.get_by_role("button", name="Block").first.click()
        expect(page.locator("#judging")).to_be_visible()
        page.get_by_text("Actions", exact=True).click()
        expect(page.get_by_role("button", name="Delete the list")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    browse(live_server.url, admin_client, walk, width=1280)
