"""The demo's rows of each market, followed to their prices in a real Chromium."""

from playwright.sync_api import expect

from avito_parser.sandbox.demo import FEBI, HEADLINER, ONLY_ANALOGS, stock_demo
from tests.lists.test_three_weeks import row
from tests.support.browsing import browse
from tests.support.rows import measure


def test_each_kind_of_row_leads_to_its_price(transactional_db, market, admin_client, live_server):
    header, *lines = stock_demo(market).splitlines()
    measure(market, header, *(line for line in lines if line.startswith((FEBI, HEADLINER, ONLY_ANALOGS))))

    def follow(page, number, own_market, priced_market, price):
        in_list = row(page, number)
        expect(in_list.locator(".market")).to_have_text(own_market)
        offer = in_list.get_by_role("link", name=price, exact=True).get_attribute("href")
        in_list.get_by_role("link", name=number).click()
        expect(page.locator("#markets tr[aria-current] .market")).to_have_text(own_market)
        expect(page.locator(f"#markets tr:has(.{priced_market}) a")).to_have_text(price)
        expect(page.locator(f"#listings tr:has(a[href='{offer}']) .market")).to_have_text(priced_market)

    def walk(page):
        follow(page, FEBI, "new", "new", "1 900")
        expect(page.locator(".tiles div", has_text="Suggested")).to_contain_text("1 881")
        follow(page, HEADLINER, "used", "used", "6 000")
        expect(page.locator(".tiles div", has_text="Suggested")).to_contain_text("6 800")
        expect(page.locator("#markets tr:has(.new) a")).to_have_text("38 000")
        follow(page, ONLY_ANALOGS, "new", "analog", "2 400")
        expect(page.locator(".badge.NO_ORIGINAL").first).to_have_text("No original found")

    browse(live_server.url, admin_client, walk)
