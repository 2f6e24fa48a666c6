"""A part's lasting page, finding it, and the page of decisions."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.urls import reverse

from avito_parser.articles.models import Part
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.remeasuring import judge_again, read_cards_again
from avito_parser.console.roles import READ_ONLY
from avito_parser.console.templatetags.parts import part_url
from avito_parser.parsing.models import Seller
from avito_parser.reports.rows import report_rows
from avito_parser.validation.models import ListingDecision, SellerDecision
from tests.lists.test_current_answers import HEADER, NUMBER, figures, offer
from tests.support.rows import add_numbers, finish, measure, validate_all

NOW = f"/parts/{NUMBER}/vag/"


def overrule(client, ad, verdict, query=""):
    address = reverse("overrule", args=[Part.objects.get(number_key=NUMBER).pk, ad.id]) + query
    return client.post(address, {"verdict": verdict}, follow=True)


def test_a_decision_on_a_record_leads_to_now_and_leaves_the_record(admin_client, market):
    ads = offer(market, 1000, 1100, 1200, 1300)
    batch = measure(market, HEADER, f"{NUMBER};Audi;700;1050")
    record = f"/parts/{batch.articles.get().pk}/"
    assert "recorded it" in admin_client.get(record).text

    for _press in range(2):
        page = overrule(admin_client, ads[0], "reject", f"?list={batch.part_list_id}")
    assert page.redirect_chain == [(f"{NOW}?list={batch.part_list_id}#listing-{ads[0].id}", 302)]
    assert (page.context["part"].lowest, page.context["part"].cost) == (1100, 700)
    assert "taken to mean: фильтр" in page.text
    recorded = admin_client.get(record)
    assert recorded.context["part"].lowest == 1000
    assert "Your decision now" in recorded.text
    assert overrule(admin_client, ads[0], "undo").context["part"].lowest == 1000


def test_a_decision_needs_a_verdict_and_a_listing_of_the_part(admin_client, market):
    [ad], [foreign] = offer(market, 1000), offer(market, 500, number="5Q0615301")
    measure(market, NUMBER, "5Q0615301")
    assert overrule(admin_client, ad, "").status_code == 400
    assert overrule(admin_client, foreign, "pass").status_code == 404


def test_the_history_has_a_point_for_each_search_and_cards_give_no_price(admin_client, market, settings):
    settings.CARD_MAX_AGE = timedelta(0)
    ads = offer(market, 1000, 1100, 1200)
    measure(market, NUMBER, into="Stock")
    ads[0].price = 900
    batch = measure(market, HEADER, f"{NUMBER};VAG;700;1050", into="Stock")
    for again in (judge_again, read_cards_again):
        again(batch, batch.articles.all())
        finish(market)
    page = admin_client.get(f"/parts/{NUMBER}/-/")
    assert [point["lowest"] for point in page.context["history"]] == [1000, 900, None]
    assert all(f"/parts/{point['article_id']}/" in page.text for point in page.context["records"])


def test_a_part_that_has_left_every_list_keeps_its_page(admin_client, market):
    ads = offer(market, 1000, 1100, 1200, 1300)
    measure(market, HEADER, f"{NUMBER};VAG;700;1050", into="Stock")
    later = measure(market, NUMBER, into="Stock")
    add_numbers("5Q0615301", into="Stock")
    page = overrule(admin_client, ads[0], "reject")
    assert (page.context["part"].lowest, len(page.context["listings"])) == (1100, 4)
    assert "on no list now" in page.text

    delete_batch(later)
    validate_all()
    assert admin_client.get(NOW).context["part"].lowest == 1100


def test_a_part_that_was_never_measured_says_so_on_a_list_or_off_it(admin_client):
    add_numbers(HEADER, f"{NUMBER};VAG;700;1050", into="Stock")
    assert "offers are unknown" in admin_client.get(NOW).text
    add_numbers("5Q0615301", into="Stock")
    assert "Not measured" in admin_client.get(NOW).text


@pytest.mark.parametrize("brand", ["", "Land Rover/Jaguar", "Лада", "..", "50% ?#", "noname"])
def test_a_row_leads_to_its_own_part_with_no_query(admin_client, django_assert_num_queries, brand):
    add_numbers("Артикул;Бренд", "A0004203000;Zorvex", "A0004203000;Vydumka")
    part_list = add_numbers("Артикул;Бренд", f"a 000 420 30 00;{brand}").part_list
    row = report_rows(part_list).get()
    with django_assert_num_queries(0):
        address = part_url(row)
    for each in (address, part_url(row.part)):
        assert admin_client.get(each).context["lasting"] == row.part


def test_a_part_is_found_by_any_spelling_or_by_words(admin_client):
    add_numbers("Артикул;Бренд;Наименование", f"{NUMBER};Audi;Диск тормозной", "A0004203000;Mercedes;Тормозные колодки")

    def found(text):
        page = admin_client.get("/find/", {"q": text})
        return page.get("Location") or [part.number for part in page.context["shown"]]

    for text in ("1к0 615-301", "0615 301", "ДИСК торм", f"Volkswagen {NUMBER}"):
        assert found(text) == NOW
    assert found("000 420 30 00") == "/parts/0004203000/mercedes/"
    assert found("тормозн") == ["A0004203000", NUMBER]
    assert found("") == found("%\0") == found("помпа") == []
    assert "No part that you have uploaded" in admin_client.get("/parts/777/vag/", follow=True).text


def test_every_decision_is_listed_by_name_and_can_be_undone(admin_client, market):
    ads = offer(market, 1000, 1100, 1200, 1300, 1400)
    part_list = measure(market, NUMBER).part_list
    overrule(admin_client, ads[0], "reject")
    seller = Seller.objects.exclude(profile="").get(name=ads[1].seller)
    address = f"https://www.avito.ru/brands/{seller.profile}?src=search"
    page = admin_client.post(reverse("decide_seller"), {"seller": address, "standing": "block"}, follow=True).text
    assert all(text in page for text in (seller.name, ads[0].title, "judged again: 1."))
    validate_all()
    assert figures(part_list)["lowest"] == 1200

    undo = reverse("undo_decision", args=[ListingDecision.objects.get().pk])
    for _press in range(2):
        admin_client.post(reverse("decide_seller"), {"seller": seller.profile, "standing": "undo"})
        assert admin_client.post(undo).status_code == 302
    validate_all()
    assert (figures(part_list)["lowest"], figures(part_list)["sellers"]) == (1000, 5)


def test_an_address_that_is_no_profile_is_refused_and_kept_in_the_form(admin_client):
    page = admin_client.post(reverse("decide_seller"), {"seller": "https://www.avito.ru/moskva", "standing": "mine"})
    assert "/brands/ or /user/" in page.text
    assert 'value="https://www.avito.ru/moskva"' in page.text
    assert not SellerDecision.objects.exists()


def test_a_reader_sees_the_pages_and_can_decide_nothing(client, market):
    [ad] = offer(market, 1000)
    measure(market, HEADER, f"{NUMBER};VAG;700;1050")
    reader = User.objects.create_user("reader", is_staff=True)
    reader.groups.add(Group.objects.get(name=READ_ONLY))
    client.force_login(reader)
    for address in (NOW, "/decisions/", "/find/"):
        page = client.get(address)
        assert (page.status_code, 'name="verdict"' in page.text, 'name="standing"' in page.text) == (200, False, False)
    posts = (reverse("decide_seller"), reverse("undo_decision", args=[1]))
    assert {overrule(client, ad, "reject").status_code, *(client.post(each).status_code for each in posts)} == {403}
