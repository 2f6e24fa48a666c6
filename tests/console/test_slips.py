"""Cancelling, sending twice, read-only colleagues, and entries that cannot work."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse

from avito_parser.articles.models import Batch, Brand
from avito_parser.batches.watches import set_watch, watch_of
from avito_parser.common.errors import OperatorError
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.console.models import Token
from avito_parser.console.templatetags.figures import money, tenths
from avito_parser.parsing.models import CatalogTask
from avito_parser.reports.watching import plan_all
from avito_parser.shops.models import ParsingSource, ShopJob
from avito_parser.validation.decisions import decide_on_seller
from avito_parser.validation.models import SellerDecision, StopWord
from tests.support.clock import let_days_pass
from tests.support.rows import Hand, add_numbers, add_proxies, measure

NUMBER = "5Q0615301"


def test_cancelling_a_turn_keeps_the_lists_watch_and_the_rest_can_be_finished(market, admin_client):
    first = measure(market, NUMBER, "06H121026")
    set_watch(first.part_list, 7)
    let_days_pass(8)
    [run] = plan_all()
    assert "The watch goes on" in admin_client.get(reverse("report", args=[run.pk])).text
    assert "Watched every 7 d" in admin_client.get(reverse("repeats")).text
    hand = Hand(market)
    hand.meet(hand.true_page())
    for action in ("cancel", "rest"):
        admin_client.post(reverse("act", args=[run.pk]), {"action": action})
    assert watch_of(first.part_list).every_days == 7
    assert [each.number for each in Batch.objects.last().articles.all()] == ["06H121026"]


def test_a_watch_is_ended_from_the_repeats(db, admin_client):
    batch = add_numbers(NUMBER)
    set_watch(batch.part_list, 1)
    page = admin_client.post(reverse("stop_repeat", args=["list", batch.part_list_id]), follow=True)
    assert "Nothing repeats" in page.text


def test_a_form_sent_twice_is_acted_on_once(db, admin_client, admin_user):
    def twice(address, data):
        return [admin_client.post(address, data) for _ in range(2)]

    form = admin_client.post(reverse("upload"), {"text": NUMBER}).context["form"].initial
    one, other = twice(reverse("queue"), {**form, "priority": 0, "cards": "all", "cheapest": ""})
    assert (one.url, Batch.objects.count()) == (other.url, 1)
    twice(reverse("act", args=[Batch.objects.get().pk]), {"action": "again"})
    twice(reverse("shop_searches"), {"text": NUMBER, "repeat_days": 1})
    twice(reverse("admin:console_token_add"), {"user": admin_user.pk, "name": "x"})
    assert (Batch.objects.count(), ShopJob.objects.count(), Token.objects.count()) == (2, 1, 1)


def test_a_colleague_is_added_in_one_step_and_meets_no_refusal_and_no_key(market, admin_client):
    def add(password):
        admin_client.post(
            reverse("admin:auth_user_add"), {"username": "anna", "password1": password, "password2": password}
        )

    add("12345678")
    assert not User.objects.filter(username="anna").exists()
    add("long and rare words")
    market.stock(NUMBER, good=3)
    measure(market, NUMBER, "???", shop_days=3)
    ParsingSource.objects.create(name="feed", url="https://shop.example/k/secret-key?key=secret-key", active=False)
    client = Client()
    client.post(reverse("admin:login"), {"username": "anna", "password": "long and rare words"})
    seen, waiting = set(), {"/"}
    while waiting:
        page = client.get(address := waiting.pop(), follow=True)
        assert page.status_code == 200, address
        if "html" in page["Content-Type"]:
            assert "secret-key" not in page.text
            assert "/login/" not in page.request["PATH_INFO"]
            assert not re.findall(
                r'method="post" action="(?!/admin/logout|/i18n)[^"]+"[^>]*>(?:(?!</form>).)*<button', page.text, re.S
            ), address
            links = {re.sub(r"\d+", "0", link): link for link in re.findall(r'<a [^>]*href="(/[^"?#]*)', page.text)}
            waiting |= {link for kind, link in links.items() if kind not in seen}
            seen |= links.keys()
    assert "/admin/shops/parsingsource/0/change/" in seen


@pytest.mark.parametrize(
    "entry",
    [
        *(StopWord(text=text) for text in ("бу, разборка", "*", "а*", "*ный", "!!!")),
        *(Brand(names=names) for names in ("Febi, Swag", "Febi//")),
    ],
    ids=str,
)
def test_an_entry_that_cannot_work_is_refused(entry):
    with pytest.raises(ValidationError):
        entry.clean()


def test_every_built_in_entry_can_be_saved_again(db):
    for entry in (*StopWord.objects.all(), *Brand.objects.all()):
        assert entry.clean() is None


def test_a_profiles_address_is_understood(db):
    decide_on_seller("https://www.avito.ru/brands/i123456/all?src=search", "block", "me")
    assert SellerDecision.objects.get().name == "i123456"


@pytest.mark.parametrize("name", ["https://www.avito.ru/moskva", "Пользователь"])
def test_what_names_no_one_seller_is_refused(db, name):
    with pytest.raises(OperatorError):
        decide_on_seller(name, "block", "me")


def test_a_tasks_problem_is_in_russian_in_the_admin(db, admin_client):
    add_numbers(NUMBER)
    add_proxies()
    Hand().take().fail(Problem(Code.SEARCH_SHORT, 3, 40))
    tasks = reverse("admin:parsing_catalogtask_changelist")
    for address in (
        tasks,
        f"{tasks}{CatalogTask.objects.get().pk}/change/",
        reverse("admin:articles_article_changelist"),
    ):
        page = admin_client.get(address, headers={"Accept-Language": "ru"}).text
        assert "the search gave only" not in page
        assert "из 40" in page


def test_the_screen_rounds_as_the_workbook_does():
    assert (money(1250.5), money(-0.5), money(1250), tenths(0.25)) == ("1\u00a0250.50", "−0.50", "1\u00a0250", "0.3")
