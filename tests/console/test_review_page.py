"""The review queue's page."""

import re
from html import unescape

import pytest
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from avito_parser.articles.models import Part, PartList
from avito_parser.reports import seller_record
from avito_parser.reports.marked_text import marked, marks_of
from avito_parser.reports.review import review_queue
from avito_parser.sandbox.demo import stock_demo
from avito_parser.sandbox.market import Ad
from avito_parser.validation.current import current_answers, mark_stale
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import ListingDecision, SellerDecision
from avito_parser.validation.rules.values import Signal
from tests.support.browsing import browse
from tests.support.rows import add_numbers, finish, measure, validate_all

DISC, PUMP, COIL = "5Q0615301", "06H121026", "06H905110"
LIST = (
    "Артикул;Название;Розница;Остаток",
    f"{DISC};Диск тормозной;5250;10",
    f"{PUMP};Помпа;2900;4",
    f"{COIL};Катушка зажигания;2000;1",
)
VAGUE = "В наличии, отправим сегодня."
# The listings in doubt, in the queue's order.
FIRST_DISC, SECOND_DISC, A_PUMP, A_COIL = (7 * 10**9 + place for place in range(1, 5))


@pytest.fixture
def stocked(market):
    parts = {DISC: ("Диск тормозной", 5000), PUMP: ("Помпа", 3000), COIL: ("Катушка зажигания", 2000)}
    for number, (name, price) in parts.items():
        for place, seller in enumerate(("Альфа", "Бета")):
            market.add(number, Ad(8 * 10**9 + price + place, f"{name} {number}", price + 200 * place, seller))
    for listing_id, number, price in [
        (FIRST_DISC, DISC, 4000),
        (SECOND_DISC, DISC, 4500),
        (A_PUMP, PUMP, 2500),
        (A_COIL, COIL, 1700),
    ]:
        market.add(number, Ad(listing_id, f"{parts[number][0]} {number}", price, "Гамма", VAGUE))
    return market


@pytest.fixture
def part_list(stocked):
    return measure(stocked, *LIST).part_list


class Reviewer:
    """Presses the buttons of the screen that it was last given."""

    def __init__(self, client, part_list, query=""):
        self.client = client
        self.response = client.get(reverse("list_review", args=[part_list.pk]) + query)
        assert self.response.status_code == 200

    @property
    def form(self):
        return self.response.text.partition('<form class="screen"')[2].partition("</form>")[0]

    @property
    def text(self):
        return " ".join(unescape(re.sub("<[^>]*>", " ", "<" + self.form)).split())

    @property
    def fields(self):
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.form))

    @property
    def listing(self):
        return int(self.fields.get("listing", 0))

    def post(self, action, **fields):
        address = unescape(re.search('action="([^"]*)"', self.form)[1])
        return self.client.post(address, {**self.fields, "do": action, **fields})

    def press(self, *actions):
        for action in actions:
            assert f'value="{action}"' in self.form
            self.response = self.post(action)
            assert self.response.status_code == 200
        return self


def login(name, *permissions):
    user = User.objects.create(username=name, is_staff=True)
    wanted = ("view_batch", "view_article", *permissions)
    user.user_permissions.set(Permission.objects.filter(codename__in=wanted))
    client = Client()
    client.force_login(user)
    return client


def decided():
    return {each.listing_id: each.market or each.passed for each in ListingDecision.objects.all()}


def figures(answer):
    return answer.lowest, answer.median, answer.sellers, answer.confidence


def test_the_answer_either_way_is_what_each_decision_then_gives(admin_client, stocked):
    # The price floor rejects it until a cheaper listing is confirmed.
    stocked.add(DISC, Ad(9 * 10**9, f"Диск тормозной {DISC}", 2520, "Дельта"))
    reviewer = Reviewer(admin_client, measure(stocked, *LIST).part_list)
    case = reviewer.response.context["case"]
    foreseen = {"confirm": figures(case.if_confirmed()), "reject": figures(case.if_rejected())}
    assert foreseen["confirm"] != foreseen["reject"]
    for action, expected in foreseen.items():
        reviewer.press(action)
        assert figures(current_answers().get(part=case.item.part_id)) == expected
        reviewer.press("undo")


def test_a_screen_tells_of_the_part_the_doubt_the_stake_and_the_seller(admin_client, part_list):
    reviewer = Reviewer(admin_client, part_list)
    for said in (
        "Left: 4 · 12 300 ₽ at stake in all",
        "In stock 10 Your price 5 250 Lowest 5 000 At stake 10 000 ₽",
        "Why it is in doubt: names no maker and is not called original",
        "Lowest 4 000 5 000 Median 5 000 5 100 Sellers 3 2",
        "confirmed 0 0 rejected 0 0 unconfirmed 4",
    ):
        assert said in reviewer.text
    assert "confirmed 1 1 rejected 0 0 unconfirmed 3" in reviewer.press("confirm").text
    # The dearer disc no longer matters.
    assert reviewer.listing == A_PUMP


def test_a_large_sellers_record_says_that_it_is_a_sample(admin_client, part_list, monkeypatch):
    monkeypatch.setattr(seller_record, "_MOST_PARTS_READ", 2)
    monkeypatch.setattr(seller_record, "_MOST_DECISIONS_READ", 1)
    text = Reviewer(admin_client, part_list).press("confirm", "reject").text
    assert "counted only in the 2 parts" in text
    assert "counted only among the last 1" in text


def test_marked_words_stay_text(admin_client, stocked):
    ad = stocked.ads[FIRST_DISC]
    ad.title, ad.seller, ad.description = f"Диск <i>{DISC}</i>", "<u>Гамма", '"><script>x()</script>'
    reviewer = Reviewer(admin_client, measure(stocked, *LIST).part_list)
    assert re.search(f"&lt;i&gt;<mark [^>]*>{DISC}</mark>&lt;/i&gt;", reviewer.form)
    assert not re.search("<(i|u|script)>", reviewer.form + reviewer.press("reject").form)


def test_a_mark_is_on_the_whole_word_however_it_is_spaced():
    marks = marks_of([Signal("used", "title", "бу"), Signal("own_number", "title", "5Q0 615")], "new")
    pieces = marked("будет бу 5Q0*615!", "title", marks)
    assert [(piece.text, piece.mark and piece.mark.tone) for piece in pieces] == [
        ("будет ", None),
        ("бу", "warning"),
        (" ", None),
        ("5Q0*615", "good"),
        ("!", None),
    ]
    assert marked("", "title", marks) == []


def test_a_colleagues_decision_is_neither_overwritten_nor_undone(admin_client, part_list):
    anna = Reviewer(login("anna", "add_overruling"), part_list, f"?q={DISC}")
    boss = Reviewer(admin_client, part_list, f"?q={DISC}")
    assert anna.listing == boss.listing == FIRST_DISC
    anna.press("reject")
    assert "was already rejected by anna" in boss.press("confirm").text
    assert boss.listing == SECOND_DISC
    assert "nothing was undone" in boss.press("undo").text
    assert decided() == {FIRST_DISC: False}

    decide_on_listing(Part.objects.get(number=DISC), FIRST_DISC, True, "boris")
    assert "has been changed since" in anna.press("undo").text
    assert decided() == {FIRST_DISC: True}


def test_a_request_that_is_sent_twice_acts_once(admin_client, part_list):
    reviewer = Reviewer(admin_client, part_list).press("reject", "used")
    for _time in range(2):
        reviewer.post("undo")
    assert decided() == {FIRST_DISC: False}


def test_like_decisions_bring_an_offer_for_the_seller(admin_client, part_list):
    reviewer = Reviewer(admin_client, part_list).press("reject", "reject")
    assert "Block the seller" not in reviewer.text
    assert "Blocking rejects their listings in every list" in reviewer.press("reject").text
    reviewer.press("block")
    assert list(SellerDecision.objects.values_list("standing", flat=True)) == ["block"]
    # No validator has come to the coil yet, but its listing is not asked about.
    assert "being judged again" in reviewer.text
    assert not reviewer.listing
    assert reviewer.press("undo").listing == A_COIL
    assert not SellerDecision.objects.exists()

    reviewer.press("undo", "undo", "undo", "confirm", "confirm", "confirm")
    decide_on_seller("Гамма", "mine", "anna")
    assert "anna has already decided on the seller" in reviewer.press("trust").text
    assert SellerDecision.objects.get().standing == "mine"


@pytest.mark.parametrize(
    ("seller", "permission", "second"),
    [("Пользователь", "add_seller", "reject"), ("Гамма", "", "reject"), ("Гамма", "add_seller", "analog")],
)
def test_no_offer_for_the_nameless_without_the_right_or_after_unlike_decisions(stocked, seller, permission, second):
    for listing_id in (FIRST_DISC, SECOND_DISC, A_PUMP):
        stocked.ads[listing_id].seller = seller
    reviewer = Reviewer(login("anna", "add_overruling", permission), measure(stocked, *LIST).part_list)
    assert "seller-offer" not in reviewer.press("reject", second, "reject").form


def test_an_empty_queue_says_why(admin_client, stocked):
    part_list = add_numbers(*LIST).part_list
    assert "No part of this list has been measured yet" in Reviewer(admin_client, part_list).text
    finish(stocked)
    assert "The filter leaves nothing" in Reviewer(admin_client, part_list, "?q=777777").text

    current_answers().update(review_listings=[], review_prices=[])
    mark_stale(current_answers())
    assert "not known yet: parts are being judged again" in Reviewer(admin_client, part_list).text
    validate_all()

    reviewer = Reviewer(admin_client, part_list).press(*["skip"] * 4)
    assert "You have skipped all that are left: 4" in reviewer.text
    assert "Nothing to review No unconfirmed" in reviewer.press("bring_back", *["confirm"] * 3).text
    add_numbers(*LIST, "1K0819031;Радиатор;100;1", into=part_list.name)
    assert "Nothing to review so far Parts with no answer yet" in Reviewer(admin_client, part_list).text


def test_a_reader_looks_through_the_queue_and_changes_nothing(part_list):
    reviewer = Reviewer(login("reader"), part_list)
    assert 'value="confirm"' not in reviewer.form
    with CaptureQueriesContext(connection) as queries:
        assert reviewer.press("skip").listing == SECOND_DISC
    writes = [each["sql"] for each in queries if re.search("^(INSERT|UPDATE|DELETE)|_lock|FOR .*UPDATE", each["sql"])]
    assert all("django_session" in sql for sql in writes)
    for action in ("confirm", "used", "block"):
        assert reviewer.post(action, seller_of=FIRST_DISC).status_code == 403
    assert not decided()


def test_a_step_that_fails_decides_nothing(admin_client, part_list, monkeypatch):
    reviewer = Reviewer(admin_client, part_list)
    assert reviewer.post("burn").status_code == 400
    assert reviewer.post("confirm", listing="9" * 30).status_code == 400
    assert "Nothing was decided" in reviewer.post("confirm", listing=A_PUMP).text
    monkeypatch.setattr("avito_parser.console.views.review.next_screen", lambda *_any: 1 / 0)
    admin_client.raise_request_exception = False
    assert reviewer.post("confirm").status_code == 500
    assert not decided()


def test_the_demo_has_listings_to_review(market):
    header, *lines = stock_demo(market).splitlines()
    measure(market, header, *lines[1:12:5])
    assert review_queue(PartList.objects.get()).count() >= 3


def test_two_people_work_the_queue_by_keyboard(live_server, admin_client, part_list):
    address = live_server.url + reverse("list_review", args=[part_list.pk])
    annas_login = login("anna", "add_overruling").cookies["sessionid"].value

    def shows(page, listing_id):
        expect(page.locator(f"[aria-busy=false] [data-listing='{listing_id}']")).to_be_visible()

    def press(page, key, then):
        page.keyboard.press(key)
        shows(page, then)

    def walk(boss):
        sent = []
        boss.on("request", lambda request: request.method == "POST" and sent.append(request))
        boss.goto(address)
        shows(boss, FIRST_DISC)
        boss.keyboard.press("Control+c")
        boss.locator("#filter [name=q]").press("c")
        boss.locator("#filter [name=q]").blur()
        assert not sent

        boss.route("**/step/", lambda route: route.abort(), times=1)
        press(boss, "c", FIRST_DISC)
        expect(boss.get_by_text("The program did not answer, so")).to_be_visible()

        # Pressed twice, and then held.
        boss.keyboard.press("r")
        boss.keyboard.down("r")
        shows(boss, SECOND_DISC)
        boss.keyboard.down("r")
        boss.keyboard.up("r")
        expect(boss.get_by_text("The program did not answer, so")).to_be_hidden()
        # The key S in a Russian layout.
        boss.locator("body").dispatch_event("keydown", {"key": "ы", "code": "KeyS"})
        shows(boss, A_PUMP)
        assert len(sent) == 3
        press(boss, "z", SECOND_DISC)

        phone = boss.context.browser.new_context(locale="en-GB", viewport={"width": 390, "height": 740})
        phone.add_cookies([{"name": "sessionid", "value": annas_login, "url": live_server.url}])
        anna = phone.new_page()
        anna.goto(address)
        # The disc is on the other screen.
        shows(anna, A_PUMP)
        expect(anna.locator(".advert h3")).to_be_in_viewport(ratio=1)
        stock, *_, at_stake = anna.locator(".target dd").all()
        assert stock.bounding_box()["y"] == at_stake.bounding_box()["y"]
        expect(anna.get_by_role("button", name="Confirm")).to_be_in_viewport(ratio=1)
        press(anna, "u", A_COIL)
        press(anna, "c", SECOND_DISC)
        anna.keyboard.press("a")
        expect(anna.get_by_role("heading", name="Nothing to review")).to_be_visible()

        boss.keyboard.press("c")
        expect(boss.get_by_role("status")).to_contain_text("was already moved to the market “analog” by anna")
        boss.wait_for_selector("#review[aria-busy=false]")
        press(boss, "z", FIRST_DISC)

    browse(live_server.url, admin_client, walk)
    assert decided() == {SECOND_DISC: "analog", A_PUMP: "used", A_COIL: True}
