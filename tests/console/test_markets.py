"""The three markets on the console's pages and in the exports."""

import csv
import io

import pytest
from django.urls import reverse
from openpyxl import load_workbook

from avito_parser.articles.models import Part, PartList
from avito_parser.console.templatetags.parts import part_url
from avito_parser.parsing.addresses import card_url
from avito_parser.sandbox.market import Ad
from tests.lists.test_current_answers import NUMBER, offer
from tests.support.rows import answers, measure, validate_all

HEADER = "Артикул;Бренд;Наименование;Закупка;Розница"
NEW_ROW, USED_ROW = f"{NUMBER};VAG;Фильтр масляный;500;1050", f"{NUMBER};VAG;Фильтр масляный б/у;100;450"


def offer_used(market, *prices):
    ads = offer(market, *prices)
    for ad in ads:
        ad.title, ad.description, ad.condition = f"{ad.title} б/у", "Снят с машины.", "Б/у"
    return ads


def downloaded(client, kind, query=""):
    return client.get(reverse("list_export", args=[PartList.objects.get().pk, kind]) + query).getvalue()


def test_every_export_has_the_three_markets(admin_client, market):
    new, used = offer(market, 1000, 1100, 1200), offer_used(market, 400, 500)
    batch = measure(market, HEADER, NEW_ROW)

    article = answers(batch.part_list)[NUMBER]
    assert (article["condition"], article["market"]) == (None, "new")
    assert article["markets"] == {
        "new": {"lowest": 1000, "median": 1100, "sellers": 3, "cheapest_url": card_url(new[0].id)},
        "analog": {"lowest": None, "median": None, "sellers": 0, "cheapest_url": None},
        "used": {"lowest": 400, "median": 450, "sellers": 2, "cheapest_url": card_url(used[0].id)},
    }
    listing = article["listings"][-1]
    assert (listing["market"], listing["to_order"]) == ("used", False)
    assert listing["signals"]

    *_others, line = csv.DictReader(io.StringIO(downloaded(admin_client, "csv").decode("utf-8-sig")))
    assert (line["market"], line["part_market"], line["used_cheapest_url"]) == ("used", "new", card_url(used[0].id))
    assert line["signals"].split() == listing["signals"]
    for kind in ("xlsx", "pricelist"):
        headings, cells = load_workbook(io.BytesIO(downloaded(admin_client, kind))).worksheets[0].values
        row = dict(zip(headings, cells, strict=True))
        assert (row["Market"], row["Used parts: lowest price, ₽"]) == ("new", 400)


def test_one_number_in_two_markets_is_two_rows_and_two_pages(admin_client, market):
    offer(market, 1000, 1100, 1200)
    address = reverse("list", args=[measure(market, HEADER, NEW_ROW, USED_ROW).part_list_id])

    def shown(query):
        return [row.market for row in admin_client.get(f"{address}?{query}").context["shown"]]

    assert shown("market=used") == ["used"]
    assert shown("new_lowest_to=1000&sort=-market") == ["used", "new"]
    assert shown("used_lowest_from=1") == []
    assert "No used part found" in admin_client.get(address).text
    found = admin_client.get("/find/", {"q": NUMBER}).text
    for step, lowest in (("", 1000), ("used/", None)):
        page = f"/parts/{NUMBER}/vag/{step}"
        assert f'"{page}"' in found
        assert admin_client.get(page).context["part"].lowest == lowest


def test_a_suggestion_never_follows_an_offer_that_is_to_order(admin_client, market):
    ads = offer(market, 900, 1000, 1100, 1200)
    ads[0].description = "Новая оригинальная деталь. Под заказ."
    part_list = measure(market, HEADER, NEW_ROW).part_list

    article = answers(part_list)[NUMBER]
    assert (article["figures"]["lowest"], article["figures"]["suggested_price"]) == (900, 990)
    assert [each["to_order"] for each in article["listings"]] == [True, False, False, False]
    for address in (reverse("list_overpriced", args=[part_list.pk]), part_url(Part.objects.get())):
        assert "offers to order are left out" in admin_client.get(address).text


def test_another_number_is_added_and_removed_on_the_page(admin_client, market):
    measure(market, HEADER, USED_ROW)
    part = Part.objects.get()

    def press(action, number):
        address = reverse(f"{action}_other_number", args=[part.pk])
        page = admin_client.post(address, {"number": number, "kind": "same"}, follow=True)
        assert page.context["lasting"] == part
        return [each.number for each in page.context["other_numbers"]]

    for _twice in range(2):
        assert press("add", "5Q0615301") == ["5Q0615301"]
    for refused in (NUMBER, "?!"):
        assert press("add", refused) == ["5Q0615301"]
    for _twice in range(2):
        assert press("remove", "5Q0615301") == []


def test_a_list_offers_to_mark_the_seller_of_its_own_ad(admin_client, market):
    offer(market, 1000, 1100)
    market.add(NUMBER, Ad(8_100_000_000, f"Фильтр масляный {NUMBER}", 900, "Мой склад"))
    part_list = measure(market, "Артикул;Бренд;AvitoId", f"{NUMBER};VAG;8100000000").part_list
    page = admin_client.get(reverse("list", args=[part_list.pk]))
    assert "sold by “Мой склад”" in page.text

    [seller] = dict(page.context["panels"])["console/report/panels/own_sellers.html"]["sellers"]
    decision = {"seller": seller.profile or seller.name, "standing": "mine"}
    admin_client.post(reverse("list_rate_rival", args=[part_list.pk]), decision)
    validate_all()
    assert "sold by" not in admin_client.get(reverse("list", args=[part_list.pk])).text


@pytest.mark.parametrize(("wanted", "passed"), [("new", False), ("used", True)])
def test_the_trial_takes_a_market_and_the_fields_of_a_card(admin_client, wanted, passed):
    typed = {"number": NUMBER, "market": wanted, "title": "Фильтр", "card_number": NUMBER, "condition": "Б/у"}
    page = admin_client.post(reverse("try_rules"), typed)
    assert (page.context["judgement"].passed, page.context["judgement"].market) == (passed, "used")
    assert "“б/у”" in page.text.lower()
