"""A watch from its start to its end, by the console's pages in a real Chromium."""

from functools import partial

from playwright.sync_api import expect

from avito_parser.articles.models import Batch, Watch
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox.market import Ad
from tests.support.browsing import browse
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_proxies, finish

DISC, PUMP = "5Q0615301", "06H121026"


def test_a_watch_is_set_runs_pauses_and_ends(transactional_db, market, admin_client, live_server):
    in_the_console = partial(browse, live_server.url, admin_client)
    for number, name, base in [(DISC, "Диск тормозной", 500), (PUMP, "Помпа", 700)]:
        for place, seller in enumerate(("Альфа", "Бета", "Гамма")):
            market.add(number, Ad(7 * 10**9 + base + place, f"{name} {number}", base + 10 * place, seller))
    add_proxies()

    def start(page):
        page.goto("/upload/")
        page.fill("[name=text]", f"Артикул;Закупка;Остаток\n{DISC};300;2\n{PUMP};400;5")
        page.get_by_role("button", name="Preview").click()
        page.fill("[name=every_days]", "1")
        page.fill("[name=pages_a_day]", "1")
        expect(page.locator("#watch-cost")).to_contain_text("The list does not fit")
        page.fill("[name=pages_a_day]", "50")
        expect(page.locator("#watch-cost")).not_to_contain_text("The list does not fit")
        page.get_by_role("button", name="Watch the list").dblclick()
        page.wait_for_url("**/lists/*/")
        page.reload()
        expect(page.locator("#watch")).to_contain_text("Watched every 1 d")
        expect(page.locator("#watch")).to_contain_text("No worker is running")
        return page.url

    address = in_the_console(start)
    assert plan_all()
    finish(market)
    let_days_pass(2)
    market.search(DISC)[0].price = 480
    assert plan_all()
    finish(market)
    let_days_pass(2)
    assert plan_all()
    Hand(market)

    def pause(page):
        page.goto(address)
        expect(page.locator("table.report tr", has_text=DISC)).to_contain_text("480")
        expect(page.locator("#watch .tiles div", has_text="Under a week old")).to_contain_text("100%")
        expect(page.locator("#watch .badge")).to_have_text("Running")
        page.get_by_role("button", name="Pause the watch").click()
        expect(page.locator("#watch .badge")).to_have_text("Paused")

    in_the_console(pause)
    assert plan_all() == []

    def end(page):
        page.goto(address)
        page.get_by_role("button", name="Resume the watch").click()
        expect(page.get_by_role("button", name="Pause the watch")).to_be_visible()
        page.get_by_role("button", name="End the watch").click()
        expect(page.locator("#watch")).to_contain_text("Not watched")

    in_the_console(end)
    assert (plan_all(), Watch.objects.count(), Batch.objects.own().count()) == ([], 0, 0)
