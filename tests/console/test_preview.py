from django.urls import reverse
from playwright.sync_api import expect

from avito_parser.articles.models import Batch
from tests.support.browsing import browse

LIST = "Артикул;Каталожный номер;Бренд;Цена\nAB-1001;5Q0615301;VAG;650,50\nZ77X;0986452041;Bosch;380"


def test_the_dealer_mends_a_wrong_column_and_the_choice_is_remembered(admin_client, live_server):
    def preview(page):
        page.goto(reverse("upload"))
        page.fill("[name=text]", LIST)
        page.get_by_role("button", name="Preview").click()

    def walk(page):
        preview(page)
        expect(page.locator(".notice")).to_contain_text("“Артикул”, but may be in “Каталожный номер”")
        page.get_by_label("“Каталожный номер”").select_option("number")
        expect(page.locator(".understood")).to_contain_text("5Q0615301")
        expect(page.get_by_label("“Артикул”")).to_have_value("")
        page.get_by_role("button", name="Queue the batch").click()
        page.wait_for_url("**/lists/*/")
        preview(page)
        expect(page.locator(".understood")).to_contain_text("5Q0615301")
        expect(page.get_by_text("As you chose for a file with these headings.")).to_be_visible()

    browse(live_server.url, admin_client, walk)
    parts = Batch.objects.get().articles.order_by("id").values_list("number", "brand", "cost")
    assert list(parts) == [("5Q0615301", "VAG", 650.5), ("0986452041", "Bosch", 380)]
