"""The watch and the refresh in the console, and the figures that it shows of them."""

from datetime import timedelta

import pytest
from django.urls import reverse

from avito_parser.articles.models import Batch, ListRow, PartList, Watch
from avito_parser.batches.estimates import Budget, estimate_watch
from avito_parser.batches.freshness import Freshness, freshness
from avito_parser.batches.watches import pause_watch, set_watch
from avito_parser.fleet import pauses
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox.market import Ad
from tests.support.clock import let_days_pass
from tests.support.rows import add_numbers, measure

DISC, PUMP = "5Q0615301", "06H121026"
HEADER = "Артикул;Закупка;Остаток"


@pytest.fixture
def stock(market):
    market.add(DISC, Ad(7 * 10**9, f"Диск тормозной {DISC}", 5200, "Альфа"))
    return measure(market, HEADER, f"{DISC};100;9", f"{PUMP};100;1", into="Склад").part_list


def address(part_list, route="list"):
    return reverse(route, args=[part_list.pk])


def test_a_list_that_does_not_fit_says_how_old_its_answers_get_and_what_is_enough(db, settings):
    settings.PAGE_INTERVAL = timedelta(seconds=2)
    settings.TOTAL_BROWSER_WORKERS = 2
    free = estimate_watch(14_000, 7)
    assert (free.pages_a_day, free.fits, free.oldest_days, free.larger) == (2600, True, 7, Budget(6067, 3))
    tight = estimate_watch(14_000, 7, 1000)
    assert (tight.pages_a_day, tight.fits, tight.oldest_days, tight.enough) == (1000, False, 19, 2600)
    assert estimate_watch(14_000, 7, 5000).pages_a_day == 5000
    huge = estimate_watch(300_000, 1)
    assert (huge.pages_a_day, huge.lacks_browsers, huge.oldest_days, huge.proxies) == (86_400, True, 5, 6)
    assert estimate_watch(0, 1).pages_a_day == 0


def test_freshness_goes_by_money_or_else_by_rows(stock, market):
    let_days_pass(3)
    measure(market, DISC, into="Другой")
    assert freshness(stock) == Freshness(0.9, 1, of_money=True)
    ListRow.objects.update(cost=None)
    assert freshness(stock) == Freshness(0.5, 1, of_money=False)
    assert freshness(PartList.objects.create(name="Пустой")) == Freshness(None, None, of_money=False)


def test_an_upload_with_a_bad_interval_stores_nothing_and_can_be_mended(
    db, admin_client, django_capture_on_commit_callbacks
):
    form = admin_client.post(reverse("upload"), {"text": DISC}).context["form"].initial
    form |= {"priority": 0, "cards": "all", "watch": ""}
    refused = admin_client.post(reverse("queue"), {**form, "every_days": 0})
    assert (list(refused.context["watch_form"].errors), PartList.objects.count()) == (["every_days"], 0)
    with django_capture_on_commit_callbacks(execute=True):
        admin_client.post(reverse("queue"), {**form, "every_days": 3, "pages_a_day": 40})
    assert (Watch.objects.values_list("every_days", "pages_a_day").get(), Batch.objects.count()) == ((3, 40), 0)


def test_a_watch_takes_the_pages_filter_only_if_asked_and_keeps_it(stock, admin_client):
    tab = address(stock, "list_watch")
    assert "fit this page" in admin_client.get(f"{tab}?q={DISC}").text
    for query, rows, stored in [
        (f"q={DISC}", "all", ""),
        (f"q={DISC}", "filtered", f"q={DISC}"),
        (f"q={PUMP}", "kept", f"q={DISC}"),
        ("", "all", ""),
    ]:
        admin_client.post(f"{tab}?{query}", {"every_days": 7, "rows": rows})
        assert Watch.objects.get().query == stored


def test_the_panel_says_why_a_watch_loads_nothing(stock, admin_client):
    def state():
        return admin_client.get(address(stock, "list_watch_panel")).context["watching"]["state"]

    set_watch(stock, 1, 5)
    pauses.pause_by_operator()
    assert (state().label, state().detail) == ("Held up", "Work is paused by the operator.")
    Watch.objects.update(query="gone_from=1")
    assert "gone_from" in state().detail
    Watch.objects.update(query="")
    Batch.objects.create(name="turn", kind=Batch.Kind.WATCH, part_list=stock, pages=5)
    assert state().label == "Waiting for tomorrow's pages"
    pause_watch(stock)
    assert state().label == "Paused"


def test_turns_do_not_bury_the_users_batches(stock, admin_client):
    set_watch(stock, 1)
    let_days_pass(2)
    turns = plan_all()
    for page in (reverse("batches"), address(stock, "list_batches")):
        assert list(admin_client.get(page).context["shown"]) == [Batch.objects.own().get()]
        assert list(admin_client.get(f"{page}?turns=1").context["shown"]) == turns
    assert "Cancel the batch" not in admin_client.get(address(stock)).text
    own = add_numbers(PUMP)
    assert admin_client.get(reverse("dashboard")).context["batch"] == own


def test_a_filter_or_one_part_is_refreshed_once(stock, admin_client):
    pump = stock.rows.get(number=PUMP).part_id
    for _click in range(2):
        admin_client.post(f"{address(stock, 'list_act')}?q={DISC}", {"action": "refresh"})
        page = admin_client.post(reverse("refresh_part", args=[stock.pk, pump]), follow=True)
    refreshes = Batch.objects.filter(kind=Batch.Kind.REFRESH).order_by("id")
    assert [each.articles.get().number for each in refreshes] == [DISC, PUMP]
    assert "queued or being measured" in page.text
