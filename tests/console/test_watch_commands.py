"""Refresh and the watch, by command and by the API."""

import io
import json

import pytest
from django.contrib.auth.models import Group, User
from django.core.management import CommandError, call_command

from avito_parser.articles.models import Batch, Watch
from avito_parser.common.errors import OperatorError
from avito_parser.console.roles import READ_ONLY
from tests.console.test_api import client_of
from tests.support.rows import measure

A, B = "1K0615301", "5Q0615301"


def run(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def send(method, address, **body):
    return method(address, body, content_type="application/json")


def newest_numbers():
    return list(Batch.objects.latest("id").articles.values_list("number", flat=True))


@pytest.fixture
def stock(market):
    return measure(market, "Артикул;Розница", f"{A};100", f"{B};9000", f"{B}A;50", into="Stock").part_list


def test_a_watch_is_set_changed_and_ended(stock):
    told = run("watch", "--list=stock", "--every=1", "--pages-a-day=2")
    assert "does not fit: its answers will get about 2 days old. 4 pages a day would be enough." in told
    assert "Of the stock's money, 100% has an answer under a day old" in told
    assert "watched daily within 2 pages a day" in run("lists")
    told = run("watch", "--list=Stock", "--every=7", f"--filter=q={A}")
    assert told.startswith("Parts: 1.")
    assert "does not fit" not in told
    [facts] = json.loads(run("lists", "--json"))
    assert facts["watch"] == {"every_days": 7, "pages_a_day": None, "filter": f"q={A}", "paused": False}
    for _ in range(2):
        run("watch", "--list=Stock", "--off")
    assert not Watch.objects.exists()


def test_bad_input_is_named_and_changes_nothing(stock):
    for line, cause in [
        ("watch --list=Stock", "--every --off is required"),
        ("watch --list=Stock --every=0", "from 1 to 365"),
        ("watch --list=Stock --every=1.5", "not a whole number"),
        ("watch --list=Stock --every=1 --pages-a-day=0", "from 1 to"),
        ("watch --list=Stock --every=1 --filter=prise=1", "no “prise”"),
        ("watch --list=Stock --off --pages-a-day=5", "takes neither"),
        ("watch --list=Other --every=1", "no list “Other”"),
        ("refresh --list=Stock --pages=0", "from 1 to"),
        ("refresh --list=Stock --filter=q=nothing", "no such part"),
    ]:
        with pytest.raises((CommandError, OperatorError), match=cause):
            run(*line.split())
    assert (Watch.objects.count(), Batch.objects.count()) == (0, 1)


def test_a_refresh_keeps_to_its_filter_and_its_pages(stock):
    run("refresh", "--list=Stock", f"--filter=q={A}", "--pages=5")
    batch = Batch.objects.latest("id")
    assert (batch.kind, batch.page_limit, newest_numbers()) == (Batch.Kind.REFRESH, 5, [A])


def test_the_api_sets_shows_and_ends_a_watch(stock, admin_user):
    api = client_of(admin_user)
    address = f"/api/lists/{stock.pk}/watch"
    assert api.get(address).status_code == 404
    assert send(api.put, address, every_days=0).status_code == 422
    assert send(api.put, address, every_days=1, filter="prise=1").status_code == 400
    watch = send(api.put, address, every_days=1, pages_a_day=2).json()
    assert watch == api.get(address).json()
    assert (watch["parts"], watch["cost"]["fits"], watch["cost"]["larger"]) == (3, False, {"pages_a_day": 4, "days": 1})
    assert watch["freshness"] == {"day": 1, "week": 1, "of_money": True}
    assert api.get(f"/api/lists/{stock.pk}").json()["repeat_days"] == 1

    reader = User.objects.create_user("reader")
    reader.groups.add(Group.objects.get(name=READ_ONLY))
    reading = client_of(reader)
    refused = [
        reading.delete(address),
        send(reading.put, address, every_days=2),
        send(reading.post, f"/api/lists/{stock.pk}/refresh"),
    ]
    assert [each.status_code for each in refused] == [403] * 3
    assert (api.delete(address).status_code, api.get(address).status_code) == (204, 404)


def test_the_api_refreshes_one_part_or_all(stock, admin_user):
    api = client_of(admin_user)
    address = f"/api/lists/{stock.pk}/refresh"
    assert [send(api.post, address, number=number).status_code for number in ("", "5Q0")] == [400, 400]
    made = send(api.post, address, number="5q0 615 301")
    assert (made.status_code, made.json()["kind"], newest_numbers()) == (201, "refresh", [B])
    assert send(api.post, address).status_code == 201
    assert A in newest_numbers()


def test_a_watchs_batches_do_not_bury_the_users_own(stock, admin_user):
    own = Batch.objects.get()
    turn = Batch.objects.create(name="turn", kind=Batch.Kind.WATCH, part_list=stock)
    api = client_of(admin_user)
    for query, shown in [("", [own.pk]), ("?watch=true", [turn.pk, own.pk])]:
        page = api.get(f"/api/batches{query}").json()
        assert ([each["id"] for each in page["batches"]], page["count"]) == (shown, len(shown))
    run("measure_again")
    assert Batch.objects.latest("id").source == own
