"""The numbers that a list lacks."""

import io

import openpyxl
import pytest
from django.urls import reverse

from avito_parser.articles.models import ListRow
from avito_parser.batches.watches import set_watch
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Token
from avito_parser.parsing.models import CatalogTask, Sighting
from avito_parser.reports.exports.price_list import write_price_list
from avito_parser.reports.unlisted import unlisted_json
from avito_parser.reports.watching import plan_all
from avito_parser.sandbox.market import Ad
from avito_parser.validation.current import mark_stale
from avito_parser.validation.decisions import decide_on_seller
from tests.support.rows import add_numbers, answers, finish, measure, validate_all

RACK, DISC = "45510-42230", "A1674210901"
LIST = ("Артикул;Бренд;Закупка", f"{RACK};Toyota;9000", f"{DISC};Mercedes;4000")


@pytest.fixture
def listed(market):
    shared = Ad(7_000_000_001, f"Рейка {RACK}", 20000, "Альфа", f"Новая. {DISC} <b>Вместо</b> 45510-42030.")
    market.add(
        RACK,
        shared,
        Ad(7_000_000_002, f"Рейка {RACK} 4551042030", 21000, "Альфа"),
        Ad(7_000_000_003, f"Рейка {RACK} 4551042030", 22000),
        Ad(7_000_000_004, f"Рейка {RACK} 4551042030", 23000),
        Ad(7_000_000_005, f"Рейка {RACK}", 24000, "Бета", "Кросс-номера: HNQ5014KW. Тел. 9161234567."),
    )
    market.add(DISC, shared, Ad(7_000_000_006, f"Диск {DISC} А 167 421 08 01", 9000, "Гамма"))
    return measure(market, *LIST, into="Склад").part_list


def counts(part_list, chosen=None):
    return {each["number"]: (each["listings"], each["sellers"]) for each in unlisted_json(part_list, chosen)}


def press(client, part_list, route, **fields):
    return client.post(reverse(route, args=[part_list.pk]), fields, follow=True).text


def tab(client, part_list, **query):
    return client.get(reverse("list_unlisted", args=[part_list.pk]), query).text


def test_listings_and_sellers_count_once_and_own_or_off_query_ones_not_at_all(listed, admin_client):
    first = next(unlisted_json(listed))
    assert [part["number"] for part in first["parts"]] == [RACK, DISC]
    assert list(counts(listed).items()) == [("45510-42030", (4, 3)), ("A1674210801", (1, 1)), ("HNQ5014KW", (1, 1))]
    assert counts(listed, [listed.rows.get(number=DISC).pk]) == {"45510-42030": (1, 1), "A1674210801": (1, 1)}
    assert counts(listed, []) == {}
    page = tab(admin_client, listed)
    assert "<mark>А 167 421 08 01</mark>" in page
    assert "&lt;b&gt;Вместо&lt;/b&gt; <mark>45510-42030</mark>" in page
    assert "HNQ5014KW" not in tab(admin_client, listed, q=DISC)

    decide_on_seller("Альфа", "mine", "test")
    Sighting.objects.filter(listing=7_000_000_005).update(off_query=True)
    validate_all()
    assert counts(listed) == {"4551042030": (2, 2), "A1674210801": (1, 1)}


def test_an_added_number_is_a_row_until_the_next_upload(listed, market, admin_client):
    tasks = CatalogTask.objects.count()
    for number in ("45510-42030", "45510-42030", "4551042030", "HNQ5014KW"):
        assert "is in the list now" in press(admin_client, listed, "list_add_unlisted", number=number)
    added = listed.rows.order_by("id").values_list("number", "brand", "part__market")[2:]
    assert list(added) == [("45510-42030", "Toyota", "new"), ("HNQ5014KW", "", "new")]
    assert list(counts(listed)) == ["A1674210801"]
    assert CatalogTask.objects.count() == tasks
    assert answers(listed)["HNQ5014KW"]["measured_at"] is None

    file = io.BytesIO()
    write_price_list(file, listed)
    sheet = openpyxl.load_workbook(file)["Added numbers"]
    assert [row[0] for row in sheet.values][1:] == ["45510-42030", "HNQ5014KW"]

    set_watch(listed, every_days=7)
    [turn] = plan_all()
    assert turn.articles.count() == 2
    finish(market)
    assert answers(listed)["HNQ5014KW"]["measured_at"]
    add_numbers(*LIST, into="Склад")
    assert "45510-42030" in counts(listed)


def test_a_number_given_to_a_part_leaves_at_once_in_any_spelling(listed, admin_client):
    disc = listed.rows.get(number=DISC).part
    for _click in range(2):
        press(admin_client, listed, "list_add_to_part", number="A1674210801", part=disc.pk, kind="same")
    assert list(disc.other_numbers.values_list("number", "kind")) == [("A1674210801", "same")]
    assert "A1674210801" not in counts(listed)
    for part in ("x", "9" * 30):
        assert "no such part" in press(admin_client, listed, "list_add_to_part", number="1234567", part=part)
    assert "No listing of this list" in press(admin_client, listed, "list_add_unlisted", number="1234567")
    assert "cannot be used" in press(admin_client, listed, "list_add_unlisted", number="\0")


def test_the_api_lists_and_adds(listed, client, admin_user):
    headers = {"Authorization": f"Bearer {issue(Token(user=admin_user, name='test'))}"}
    url = f"/api/lists/{listed.pk}/unlisted"

    def post(route, **body):
        return client.post(f"{url}/{route}", body, "application/json", headers=headers)

    page = client.get(url, {"limit": 1}, headers=headers).json()
    assert (page["count"], page["next_offset"]) == (3, 1)
    assert page["unlisted_numbers"] == [next(unlisted_json(listed))]
    assert [post("rows", number="A1674210801").status_code for _click in range(2)] == [201, 200]
    assert post("rows", number="1674210801").json()["brand"] == "Mercedes"
    rack = page["unlisted_numbers"][0]["parts"][0]["part_id"]
    assert post("other-numbers", number="HNQ5014KW", part_id=rack, kind="cross").json()["kind"] == "cross"
    assert post("other-numbers", number="HNQ5014KW", part_id=10**30, kind="cross").status_code == 400
    assert list(counts(listed)) == ["45510-42030"]


def test_an_empty_tab_says_why(market, admin_client):
    market.add(RACK, Ad(7_000_000_001, f"Рейка {RACK}", 20000, "Альфа"))
    part_list = add_numbers(RACK).part_list
    assert "Not known yet" in tab(admin_client, part_list)
    finish(market)
    assert "name no number that the list lacks" in tab(admin_client, part_list)
    assert "leaves no part" in tab(admin_client, part_list, q="000")
    mark_stale(ListRow.objects.all())
    assert "so some may yet appear" in tab(admin_client, part_list)
