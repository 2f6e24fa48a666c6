"""The dashboard's side of a live captcha, and the replay of what it sends."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock, call

import pytest
from django.contrib.auth.models import Permission
from django.db.models.functions import Now
from django.test import Client
from django.urls import reverse

from avito_parser.fleet.models import Worker
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.captcha.by_hand import Replay
from avito_parser.parsing.captcha.relay import MOST_EVENTS
from avito_parser.parsing.models import LiveCaptcha
from tests.support.rows import new_worker

DOWN = {"kind": "down", "wait": 0, "x": 10, "y": 20.5}
KEY = {"kind": "key", "wait": 30, "key": "ж"}


@pytest.fixture
def captcha(db):
    relay.show(new_worker(), b"first", 800, 600)
    return LiveCaptcha.objects.get()


def watch(client):
    return client.post(reverse("captcha_watch"))


def send(client, captcha, events):
    return client.post(reverse("captcha_events", args=[captcha.pk]), events, "application/json").status_code


def test_an_operator_sees_works_on_and_skips_a_captcha(admin_client, captcha):
    assert not relay.is_watched()
    relay.redraw(captcha.worker, b"second")
    shown = watch(admin_client).json()["captcha"]
    assert admin_client.get(shown["picture"]).content == b"second"
    assert [send(admin_client, captcha, [event]) for event in (DOWN, KEY)] == [204, 204]
    assert [relay.take_events(captcha.worker) for _ in range(2)] == [[DOWN, KEY], []]
    admin_client.post(shown["skip"])
    assert relay.take_events(captcha.worker) is None
    assert send(admin_client, captcha, [DOWN]) == 404
    assert watch(admin_client).json() == {"captcha": None}


def test_a_dead_workers_captcha_is_not_shown(admin_client, captcha):
    Worker.objects.update(expires_at=Now())
    assert watch(admin_client).json() == {"captcha": None}


def test_bad_events_are_refused(admin_client, captcha):
    pointers = [{"x": 801}, {"y": -1}, {"x": float("nan")}, {"x": "1"}, {"x": True}, {"wait": 10**6}, {"kind": []}]
    keys = ["Control+l", "\0", "\ud800", "", 5]
    bad = [*(DOWN | each for each in pointers), *(KEY | {"key": key} for key in keys), None]
    for body in ("{", b"\xff", DOWN, [DOWN] * (MOST_EVENTS + 1), *([DOWN, each] for each in bad)):
        assert send(admin_client, captcha, body) == 400
    assert LiveCaptcha.objects.get().events == []
    assert [send(admin_client, captcha, [DOWN] * MOST_EVENTS) for _ in range(2)] == [204, 400]


def test_only_a_user_who_may_act_counts(client, captcha, django_user_model, admin_user):
    reader, forger = Client(), Client(enforce_csrf_checks=True)
    user = django_user_model.objects.create_user("reader", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    reader.force_login(user)
    forger.force_login(admin_user)
    assert 'id="captcha"' not in reader.get(reverse("dashboard")).text
    for visitor, status in ((client, 302), (reader, 403), (forger, 403)):
        assert watch(visitor).status_code == status
        for name in ("picture", "events", "skip"):
            assert visitor.post(reverse(f"captcha_{name}", args=[captcha.pk])).status_code == status
    assert not relay.is_watched()
    assert LiveCaptcha.objects.exists()


def test_events_are_replayed_in_order_and_in_time(monkeypatch):
    page, moved_at, waits = AsyncMock(), [], []
    clock = SimpleNamespace(monotonic=lambda: 1000 + sum(waits))
    monkeypatch.setattr("avito_parser.parsing.captcha.by_hand.time", clock)
    monkeypatch.setattr(asyncio, "sleep", AsyncMock(side_effect=waits.append))
    page.mouse.move.side_effect = lambda x, y: moved_at.append(clock.monotonic())
    replay = Replay(page)
    asyncio.run(replay.play([DOWN, DOWN | {"kind": "move", "x": 50, "wait": 600}, KEY, KEY | {"key": "Enter"}]))
    asyncio.run(replay.let_go())
    drag = [call.mouse.move(10, 20.5), call.mouse.down(), call.mouse.move(50, 20.5)]
    assert page.mock_calls == [*drag, call.keyboard.type("ж"), call.keyboard.press("Enter"), call.mouse.up()]
    assert moved_at[1] - moved_at[0] == pytest.approx(0.6)
