"""A change-IP link's answers, and a link that is corrected while a worker holds its proxy."""

from contextlib import closing

import pytest
from asgiref.sync import async_to_sync

from avito_parser.common.problems import NO_PROBLEM
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.link_answers import problem_in
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.modems import change_address
from avito_parser.sandbox.modem import SandboxModem
from tests.support.rows import Hand, add_items, visit_of

PROXY = "127.0.0.1:9:bob:pass"


@pytest.mark.parametrize(
    "body",
    [
        '{"error": "no such modem"}',
        '{"error": {"id": 7}}',
        '{"errors": ["later"], "status": "ok"}',
        '{"status": "fail"}',
        '\ufeff{"Status": "FAILED"}',
        '{"status": false}',
        '{"success": 0}',
        '{"ok": false}',
        '{"result": "error"}',
        '{"code": 429}',
        '{"message": "Invalid key"}',
        '"error"',
        "Wrong key",
        "Слишком частые запросы",
        "<!DOCTYPE html><title>Вход</title>",
        "\n<html><body>Личный кабинет</body></html>",
    ],
)
def test_a_failure_under_status_200_is_a_failure(body):
    assert problem_in(200, body)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "OK",
        "203.0.113.7",
        "Changed, no errors",
        '{"status": "OK", "code": 200, "new_ip": "203.0.113.7"}',
        '{"success": true, "error": null, "errors": []}',
        '{"error": false, "message": "done"}',
        '{"code": 0, "result": {"roaming": false}}',
        "<html>Already change IP, please wait</html>",
    ],
)
def test_a_success_is_not_taken_for_a_failure(body):
    assert not problem_in(200, body)


@pytest.fixture
def modem():
    with closing(SandboxModem([])) as server:
        yield server


@pytest.fixture
def hand(market):
    add_items(*(ad.id for ad in market.stock("1K0615301", good=3)))
    return Hand(market)


def call_link(hand):
    return async_to_sync(change_address)(hand.worker, hand.proxy)


def test_a_worker_calls_the_corrected_link(hand, modem):
    import_proxies(f"{PROXY}[{modem.url}/change?key=wrong]".encode())
    hand.meet(visit_of("", 403))
    import_proxies(f"{PROXY}[{modem.link}]".encode())
    assert call_link(hand)
    assert (hand.proxy.is_held, Proxy.objects.get().problem) == (True, NO_PROBLEM)


def test_a_corrected_link_ends_the_rest_that_the_wrong_one_caused(hand, modem):
    import_proxies(f"{PROXY}[{modem.url}/change?key=wrong]".encode())
    hand.meet(visit_of("", 403))
    call_link(hand)
    assert Proxy.objects.get().last_sign == "link_failed"
    import_proxies(f"{PROXY}[{modem.link}]".encode())
    hand.meet(visit_of("", 403))
    assert call_link(hand)
    assert hand.proxy.is_held


def test_a_link_that_is_added_to_a_held_proxy_saves_it_from_a_block(hand, modem):
    import_proxies(PROXY.encode())
    assert hand.take()
    import_proxies(f"{PROXY}[{modem.link}]".encode())
    hand.meet(visit_of("", 403))
    assert Proxy.objects.values_list("blocked_at", "wants_new_address").get() == (None, True)
