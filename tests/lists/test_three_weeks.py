"""Three weeks with one list, by the console's pages in a real Chromium. The site's pages are read with no browser."""

from functools import partial

from playwright.sync_api import expect

from avito_parser.articles.models import Batch, PartList
from avito_parser.sandbox.market import Ad
from tests.support.browsing import browse
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_proxies, answers, finish, validate_all, visit_of

DISC, PUMP, BELT = "5Q0615301", "06H121026", "03L109119"
SELLERS = ("Альфа", "Бета", "Гамма", "Дельта")


def upload(page, *lines, button="Update the list and measure it"):
    page.goto("/upload/")
    page.fill("[name=text]", "\n".join(lines))
    page.get_by_role("button", name="Preview").click()
    offer = page.locator("#offers").all_inner_texts()
    page.get_by_role("button", name=button).click()
    page.wait_for_url("**/lists/*/")
    return "".join(offer)


def row(page, number):
    """The part's row on the list's page."""
    page.goto("/lists/")
    page.locator(".console table").get_by_role("link").first.click()
    return page.locator("table.report tr", has_text=number)


def expect_lowest(page, number, price):
    expect(row(page, number).get_by_role("link", name=price, exact=True)).to_be_visible()


def test_a_list_lives_three_weeks(transactional_db, market, admin_client, live_server):
    in_the_console = partial(browse, live_server.url, admin_client)
    for number, name, base in [(DISC, "Диск тормозной", 500), (PUMP, "Помпа", 700), (BELT, "Ремень", 900)]:
        for place, seller in enumerate(SELLERS):
            market.add(number, Ad(7 * 10**9 + base + place, f"{name} {number}", base + 10 * place, seller))
    cheapest_disc, second_disc = market.search(DISC)[:2]
    add_proxies()

    first_file = ["Артикул;Бренд;Закупка;Розница", f"{DISC};VAG;300;515", f"{PUMP};VAG;400;690"]
    in_the_console(lambda page: upload(page, *first_file, button="Queue the batch"))
    finish(market)
    first_report = answers(Batch.objects.get())

    def reject_a_listing(page):
        expect_lowest(page, DISC, "500")
        row(page, DISC).get_by_role("link", name=DISC).click()
        page.locator(f"#listing-{cheapest_disc.id}").get_by_role("button", name="Reject").click()
        expect_lowest(page, DISC, "510")

    in_the_console(reject_a_listing)

    # The second week: the brands are spelt otherwise, a rival cuts, and the pump's search fails.
    let_days_pass(7)
    second_disc.price = 480
    second_file = ["Артикул;Бренд;Закупка", f"{PUMP};Audi;410", f"{DISC};Volkswagen;300", f"{BELT};VAG;600"]
    assert "Rows new: 1" in in_the_console(lambda page: upload(page, *second_file))
    hand = Hand(market)
    hand.meet(visit_of("<html><body><main>Новый дизайн</main></body></html>"))
    hand.leave()
    finish(market)

    def see_the_changes_and_block_a_rival(page):
        expect_lowest(page, DISC, "480")
        expect_lowest(page, PUMP, "700")
        expect(row(page, PUMP).locator("time")).to_contain_text("7 days ago")
        page.locator(".questions").get_by_role("link", name="Rivals").click()
        page.locator("tr", has_text="Бета").get_by_role("button", name="Block").click()
        expect(page.locator("#judging")).to_be_visible()

    in_the_console(see_the_changes_and_block_a_rival)
    now = answers(PartList.objects.get())
    assert now[PUMP]["problem"]
    assert [(change["id"], change["price"]) for change in now[DISC]["changes"]] == [(second_disc.id, 480)]
    validate_all()

    # The third week: the list comes back as bare numbers, and the decisions are taken back.
    let_days_pass(7)
    market.search(PUMP).pop(0)
    in_the_console(lambda page: upload(page, DISC, PUMP, BELT))
    finish(market)

    def undo_both(page):
        expect_lowest(page, DISC, "520")
        page.goto("/decisions/")
        for kind in ("#listings", "#sellers"):
            page.locator(kind).get_by_role("button", name="Undo").click()
            expect(page.locator(kind)).to_contain_text("You have decided on no")

    in_the_console(undo_both)
    validate_all()

    def see_the_whole_history(page):
        expect_lowest(page, DISC, "480")
        expect_lowest(page, PUMP, "710")
        page.goto("/find/?q=5q0 615 301")
        expect(page.locator("#records td:first-child a")).to_have_count(3)

    in_the_console(see_the_whole_history)
    now = answers(PartList.objects.get())
    assert [now[PUMP][name] for name in ("cost", "own_price", "problem")] == [410, 690, None]
    assert [change["kind"] for change in now[PUMP]["changes"]] == ["gone"]
    assert {number: (each["figures"]["lowest"], each["changes"]) for number, each in first_report.items()} == {
        number: (each["figures"]["lowest"], each["changes"]) for number, each in answers(Batch.objects.first()).items()
    }
