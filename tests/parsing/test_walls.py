"""Captchas, their handlers and kept cookies, with the real commands and a real Chromium."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from avito_parser.fleet.models import Worker
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.models import LiveCaptcha
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from tests.support.installation import wait_for
from tests.support.rows import add_items

STAND_IN = {"PYTHONPATH": str(Path(__file__).parents[1] / "support/stand_in")}
LIBRARY = {**STAND_IN, "CAPTCHA_HANDLER": "avito-library"}
START = ("start", "--until-done", "--no-web", "--no-ai", "--workers=1")


@pytest.fixture
def walled(sandbox):
    sandbox.site.script.always(EVERYTHING, Behaviour.CAPTCHA)
    return sandbox


def queue_cards(sandbox, count):
    add_items(*(ad.id for ad in sandbox.market.stock("AB123", count)))


def behaviours(sandbox):
    return [hit.behaviour for hit in sandbox.site.hits]


def work_until(product, condition, **settings):
    worker = product.spawn("run_browser_worker", **settings)
    wait_for(lambda: worker.poll() is not None or condition(), seconds=60)
    assert worker.poll() is None
    worker.terminate()
    assert worker.wait(20) == 0


def proxy_has(**counts):
    return lambda: Proxy.objects.filter(**counts).exists()


def test_a_passed_session_is_kept_until_it_stops_working(attached, walled):
    import_proxies(walled.proxies[0].line.encode())
    queue_cards(walled, 3)
    work_until(attached, proxy_has(pages=3), **LIBRARY)
    assert behaviours(walled) == [Behaviour.CAPTCHA, None, None, None]
    assert {hit.source for hit in walled.site.hits} == {walled.proxies[0].source}
    assert [cookie["name"] for cookie in Proxy.objects.get(walls=1).cookies] == ["pass"]

    def second_session_is_over():
        if proxy_has(pages=5)() and walled.site.passes:
            assert behaviours(walled)[4:] == [None, None]
            walled.site.passes.clear()
            queue_cards(walled, 1)
        return proxy_has(walls=2)()

    # A new worker with no handler has only the cookies to get in with.
    queue_cards(walled, 2)
    work_until(attached, second_session_is_over, CAPTCHA_HANDLER="none")
    proxy = Proxy.objects.get()
    assert (proxy.pages, proxy.cookies, proxy.blocked_at) == (5, [], None)


def test_a_handler_also_works_without_a_proxy(attached, walled):
    import_proxies(b"direct")
    queue_cards(walled, 1)
    work_until(attached, proxy_has(walls=1), **LIBRARY)
    assert Proxy.objects.get().pages == 1


def test_a_handler_that_hangs_raises_or_lies_costs_no_worker_and_no_proxy(attached, walled):
    import_proxies(walled.proxy_list.encode())
    queue_cards(walled, 4)
    settings = {"STAND_IN_FAULTS": "hang raise lie", "CAPTCHA_TIMEOUT": "4", "PAGE_SETTLE": "2"}
    work_until(attached, proxy_has(pages__gt=0), **LIBRARY, **settings)
    assert "ran out of time" in attached.output
    assert "failed with RuntimeError" in attached.output
    assert Proxy.objects.filter(pages=0, walls=1, cookies=[]).count() >= 3
    assert not Proxy.objects.exclude(blocked_at=None)


def watch_until(condition):
    return wait_for(lambda: relay.note_watcher() or condition(), seconds=60)


def next_captcha(after=0):
    return watch_until(LiveCaptcha.objects.filter(pk__gt=after).first).pk


def drag_the_slider(captcha):
    moves = [("down", 60, 110), ("up", 60, 110), ("down", 50, 340), ("move", 250, 340), ("up", 250, 340)]
    relay.add_events(captcha, [{"kind": kind, "x": x, "y": y, "wait": 200} for kind, x, y in moves])


@pytest.mark.parametrize("handler", ["avito-library", "operator"])
def test_a_captcha_that_reloads_twice_ends_in_the_page_and_its_session_is_kept(attached, sandbox, handler):
    sandbox.site.script.always(EVERYTHING, Behaviour.CAPTCHA_RELOADING_TWICE)
    import_proxies(sandbox.proxies[0].line.encode())
    queue_cards(sandbox, 2)
    attached.spawn("run_browser_worker", **STAND_IN, CAPTCHA_HANDLER=handler, PAGE_SETTLE="0.5")
    if handler == "operator":
        drag_the_slider(next_captcha())
    watch_until(proxy_has(pages=2))
    assert behaviours(sandbox) == [Behaviour.CAPTCHA_RELOADING_TWICE, Behaviour.CAPTCHA_SOLVED, None, None]
    assert "pass" in [cookie["name"] for cookie in Proxy.objects.get(walls=1).cookies]


def test_a_worker_waits_only_while_somebody_watches(attached, walled):
    import_proxies(walled.proxies[0].line.encode())
    queue_cards(walled, 1)
    worker = attached.spawn("run_browser_worker", CAPTCHA_HANDLER="operator")
    wait_for(proxy_has(walls=1), 60)
    assert len(walled.site.hits) == 1
    assert not LiveCaptcha.objects.exists()

    skipped = next_captcha()
    LiveCaptcha.objects.all().delete()
    left = next_captcha(after=skipped)
    wait_for(lambda: not LiveCaptcha.objects.exists(), 15)

    next_captcha(after=left)
    worker.terminate()
    watch_until(lambda: worker.poll() is not None)
    assert worker.returncode == 0
    assert not LiveCaptcha.objects.exists()
    assert "handler" not in attached.output


def test_no_captcha_is_left_after_a_timeout_or_a_death(attached, walled):
    import_proxies(walled.proxies[0].line.encode())
    queue_cards(walled, 1)
    settings = {"CAPTCHA_HANDLER": "operator", "CAPTCHA_TIMEOUT": "3", "HEARTBEAT_TIMEOUT": "6"}
    worker = attached.spawn("run_browser_worker", **settings)
    first = next_captcha()
    watch_until(lambda: not LiveCaptcha.objects.filter(pk=first).exists())
    next_captcha(after=first)
    assert "ran out of time" in attached.output
    worker.kill()
    wait_for(lambda: not relay.waiting().exists(), 15)
    Worker.objects.expired().dismiss()
    assert not LiveCaptcha.objects.exists()


@pytest.mark.skipif(find_spec("avito_library") is not None, reason="the real library is installed")
def test_a_missing_library_stops_start(attached):
    refusal = attached.run(*START, status=1, CAPTCHA_HANDLER="avito-library").stderr
    assert "cannot be loaded" in refusal
    assert "requirements-local.txt" in refusal


def test_remote_storage_is_refused(attached):
    assert "STORAGE_MODE" in attached.run(*START, status=1, STAND_IN_STORAGE="postgres", **LIBRARY).stderr


def test_doctor_names_the_handler(attached):
    assert "Captchas go to avito-library" in attached.run("doctor", **LIBRARY).stdout
    assert (attached.folder / "library-imported").exists()


def test_with_no_handler_the_operator_is_warned_and_the_library_is_left_alone(attached):
    settings = {**STAND_IN, "CAPTCHA_HANDLER": "none"}
    warning = "With CAPTCHA_HANDLER=none no captcha is passed unattended"
    assert warning in attached.run("doctor", **settings).stdout
    started = attached.run(*START, **settings)
    assert warning in started.stdout + started.stderr
    assert not (attached.folder / "library-imported").exists()
