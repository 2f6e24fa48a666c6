"""The dashboard names the true cause, offers what mends it, and claims nothing that it does not know."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models.functions import Now
from django.urls import reverse
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from avito_parser.batches.notices import take_news
from avito_parser.fleet.models import Worker
from avito_parser.fleet.pauses import current_pause, pause_by_operator
from avito_parser.parsing.models import ObjectTask, Probe
from avito_parser.parsing.probing import FIELDS
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox import markup
from tests.support.browsing import browse
from tests.support.rows import Hand, add_items, add_numbers, add_proxies, make_due, visit_of


@pytest.fixture
def hand(market, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    add_items(*(ad.id for ad in market.stock("1K0615301", good=12)))
    return Hand(market)


def headline(client):
    return LexborHTMLParser(client.get("/").text).css_first("#headline")


def buttons(client):
    """The main one is marked with a *."""
    found = headline(client).css(".button")
    return ["*" * ("primary" in each.attributes["class"]) + each.text() for each in found]


def meet_until_stopped(hand, visit):
    while not current_pause() and hand.take():
        hand.meet(visit)
        make_due(ObjectTask)


def test_a_407_is_a_wrong_password_unless_the_proxy_has_worked(hand, admin_client):
    add_proxies()
    hand.meet(visit_of("", 407))
    assert "password is probably wrong" in headline(admin_client).text()
    assert buttons(admin_client)[0] == "*Import the proxies again"
    make_due(Proxy)
    hand.meet(hand.true_page())
    hand.meet(visit_of("", 407))
    assert "may have lapsed" in headline(admin_client).text()
    assert buttons(admin_client)[0] == "*Resume"


@pytest.mark.parametrize(("proxies", "offered"), [(2, ["*Add proxies", "Pause"]), (5, ["*Add proxies"])])
def test_a_pool_that_is_all_blocked_is_not_called_empty(hand, admin_client, settings, capsys, proxies, offered):
    settings.NOTIFY_LANGUAGE = "en"
    add_proxies(proxies)
    meet_until_stopped(hand, visit_of("", 403))
    call_command("status")
    for said in (headline(admin_client).text(), capsys.readouterr().out, "\n".join(take_news())):
        assert said.count("Avito has blocked the proxies") == 1
    assert buttons(admin_client) == offered


def test_after_the_breakers_pause_a_probe_comes_before_resuming(hand, admin_client):
    add_proxies(7)
    meet_until_stopped(hand, visit_of("", 403))
    assert "blocking the proxies. Left: 2." in headline(admin_client).text()
    assert buttons(admin_client) == ["*Probe the site", "Add proxies", "Resume"]
    assert "blocked for good" in headline(admin_client).css_first("[name=resume]").attributes["data-confirm"]

    visits = [{"page": page, "problem": "", "fields": dict.fromkeys(names, 1)} for page, names in FIELDS.items()]
    Probe.objects.create(number="1K0615301", visits=visits, finished_at=Now())
    assert buttons(admin_client) == ["*Resume"]


def test_a_pause_for_unreadable_pages_does_not_blame_the_proxies(hand, admin_client):
    add_proxies()
    meet_until_stopped(hand, visit_of(markup.document("?")))
    assert "could not be read" in headline(admin_client).text()
    assert buttons(admin_client) == ["*Probe the site", "Resume"]


@pytest.mark.parametrize(
    "stop",
    [
        pause_by_operator,
        lambda: Worker.objects.update(heartbeat_at=Now() - timedelta(minutes=1)),
        lambda: Proxy.objects.update(last_good_at=Now() - timedelta(minutes=1)),
        lambda: Proxy.objects.update(worker=None, blocked_at=Now()),
    ],
    ids=["paused", "workers killed", "no page of late", "proxies blocked"],
)
def test_work_that_has_stopped_has_no_pace_and_no_time_left(hand, admin_client, stop):
    claims = ("Work is going on", "Pages a minute", "Time left")
    add_proxies()
    hand.meet(hand.true_page())
    assert all(claim in admin_client.get("/").text for claim in claims)
    stop()
    assert not any(claim in admin_client.get("/").text for claim in claims)


def test_a_batch_that_waits_behind_another_has_no_time_left(hand, admin_client):
    add_proxies()
    hand.meet(hand.true_page())
    behind = add_numbers("5Q0615301", priority=-1)
    assert "Time left" not in admin_client.get("/", {"batch": behind.pk}).text


def test_an_open_page_says_when_the_program_is_gone_and_when_it_is_back(hand, admin_client, live_server):
    add_proxies()
    hand.meet(hand.true_page())
    shop_job = add_numbers("5Q0615301", shop_days=5).shop_job
    probe = Probe.objects.create(number="1K0615301")
    claims = {
        reverse("shop_search", args=[shop_job.pk]): "In progress",
        reverse("probe", args=[probe.pk]): "It is under way",
        "/": "Work is going on",
    }

    def walk(page):
        page.clock.install()
        for path, words in claims.items():
            page.goto(path)
            claim, notice = page.get_by_text(words), page.locator("#lost-contact")
            for is_gone in (True, False):
                page.context.set_offline(is_gone)
                page.clock.fast_forward(2000)
                expect(notice).to_be_visible(visible=is_gone, timeout=20000)
                expect(claim).to_be_visible(visible=not is_gone)
        page.context.clear_cookies()
        page.clock.fast_forward(2000)
        page.wait_for_url("**/login/**")

    browse(live_server.url, admin_client, walk)
