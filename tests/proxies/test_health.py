"""What each answer means for a proxy, with the test saying what comes."""

from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from django.db.models.functions import Now

from avito_parser.batches.progress import why_nothing_moves
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.parsing.models import ObjectTask
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.modems import change_address
from avito_parser.proxies.pool import claim_proxy
from avito_parser.sandbox import walls
from avito_parser.sandbox.modem import SandboxModem
from avito_parser.sandbox.server import EVERYTHING
from tests.support.rows import Hand, add_items, add_proxies, make_due, new_worker, visit_of

FORBIDDEN, NOTICE, UNPAID = visit_of("", 403), visit_of(walls.IP_NOTICE, 429), visit_of("", 407)
CAPTCHA, SILENCE = visit_of(walls.CAPTCHA, 429), visit_of("")
PASSED, FRESH = [{"name": "passed"}], [{"name": "fresh"}]


@pytest.fixture
def hand(market):
    add_items(*(ad.id for ad in market.stock("1K0615301", good=20)))
    add_proxies()
    return Hand(market)


@pytest.fixture
def modem(hand):
    server = SandboxModem([])
    Proxy.objects.update(change_link=server.link)
    yield server
    server.close()


def statuses():
    return list(Proxy.objects.with_status().order_by("id").values_list("status", flat=True))


def meet(hand, *visits):
    for visit in visits:
        make_due(ObjectTask)
        hand.meet(visit or hand.true_page())


def call_link(hand):
    return async_to_sync(change_address)(hand.worker, hand.proxy)


@pytest.mark.parametrize(
    ("first", "second", "status", "cookies"),
    [
        (FORBIDDEN, FORBIDDEN, "blocked", []),
        (FORBIDDEN, CAPTCHA, "resting", PASSED),
        (FORBIDDEN, NOTICE, "resting", PASSED),
        (NOTICE, FORBIDDEN, "resting", PASSED),
    ],
)
def test_a_refused_session_is_tried_without_its_cookies_and_keeps_them(hand, first, second, status, cookies):
    Proxy.objects.update(cookies=PASSED)
    assert hand.meet(first).is_held
    assert (statuses(), bool(hand.proxy.cookies_doubted)) == (["in_use"], True)
    hand.meet(second)
    assert (statuses(), Proxy.objects.get().cookies) == ([status], cookies)


def test_the_try_without_cookies_waits_for_retry_after_and_outlives_a_timeout(hand):
    Proxy.objects.update(cookies=PASSED)
    hand.meet(visit_of(walls.IP_NOTICE, 429, retry_after=timedelta(hours=1)))
    assert not hand.take()
    make_due(Proxy)
    meet(hand, SILENCE)
    make_due(Proxy)
    assert hand.take() and hand.proxy.cookies_doubted
    hand.meet(visit_of(hand.true_page().html, cookies=FRESH))
    assert Proxy.objects.values_list("cookies", "cookies_doubted").get() == (FRESH, "")


def test_a_lapsed_account_blocks_no_proxy_and_resume_goes_on(hand):
    add_proxies(2)
    meet(hand, None)
    for _ in range(3):
        meet(hand, UNPAID, UNPAID, UNPAID)
        assert statuses() == ["resting"] * 3
        assert "account may have lapsed" in why_nothing_moves()
        call_command("resume")
    meet(hand, None)
    assert why_nothing_moves() is None


@pytest.mark.parametrize(("other_has_lapsed", "status"), [(False, "blocked"), (True, "resting")])
def test_a_wrong_password_is_blocked_once_others_have_served_since(hand, market, other_has_lapsed, status):
    add_proxies()
    other = Hand(market)
    assert hand.take() and other.take()
    hand.meet(UNPAID)
    meet(other, None, *[UNPAID] * other_has_lapsed)
    Proxy.objects.filter(pk=hand.proxy.pk).update(ready_at=Now())
    hand.meet(UNPAID)
    assert statuses()[0] == status


def test_a_modem_gets_new_addresses_and_rests_when_several_are_refused(hand, modem, settings):
    settings.IP_CHANGE_INTERVAL = timedelta(0)
    for _ in range(3):
        meet(hand, FORBIDDEN)
        assert (statuses(), hand.proxy.wants_new_address, call_link(hand)) == (["in_use"], True, True)
        meet(hand, SILENCE, visit_of("", 502))
    meet(hand, NOTICE)
    assert (statuses(), len(modem.calls)) == (["resting"], 3)


def test_rows_that_share_a_link_are_one_modem(hand, modem):
    add_proxies()
    Proxy.objects.update(change_link=modem.link)
    meet(hand, FORBIDDEN)
    assert call_link(hand)
    assert claim_proxy(new_worker()) is None
    hand.proxy.postpone(Problem(Code.CAPTCHA))
    assert claim_proxy(new_worker()) is None
    make_due(Proxy)
    meet(hand, FORBIDDEN)
    assert (hand.proxy, call_link(hand), len(modem.calls)) == (Proxy.objects.last(), False, 1)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ((200, '{"status": "err", "message": "Already change IP, please wait"}'), "in_use"),
        ((204, ""), "in_use"),
        ((200, "[1]"), "in_use"),
        ((200, '{"status": "ERR", "message": "Wrong key KEY"}'), "resting"),
        ((200, "Error: wrong key KEY"), "resting"),
        ((403, "KEY"), "resting"),
    ],
)
def test_the_links_answer_is_understood_and_never_repeated(hand, modem, caplog, reply, status):
    caplog.set_level("INFO")
    modem.script.once(EVERYTHING, (reply[0], reply[1].replace("KEY", modem.key)))
    meet(hand, FORBIDDEN)
    call_link(hand)
    assert statuses() == [status]
    assert ("link does not work" in why_nothing_moves()) == (status == "resting")
    assert modem.key not in caplog.text + Proxy.objects.get().problem.english
