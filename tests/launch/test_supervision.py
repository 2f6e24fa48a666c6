import logging
import signal
import subprocess
import sys
from collections import Counter
from contextlib import closing

import psutil
import pytest

from avito_parser.fleet.models import Worker
from avito_parser.launch import running
from avito_parser.launch.children import Child
from avito_parser.parsing.models import ObjectTask
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import Behaviour
from tests.support.installation import MANAGE, Installation, wait_for
from tests.support.rows import add_items

START = ["start", "--no-web", "--no-ai", "--workers=1"]


@pytest.fixture
def stuck_page(attached, sandbox):
    """One card, whose first request is never answered. Gives a function that waits for that request."""
    add_items(sandbox.market.stock("1K0615301", good=1)[0].id)
    attached.upload("import_proxies", [sandbox.proxies[0].line])
    sandbox.site.script.once(EVERYTHING, Behaviour.HANG)
    attached.env["PAGE_TIMEOUT"] = "300"
    return lambda: wait_for(lambda: sandbox.site.hits) and psutil.Process(Worker.objects.get(kind="browser").pid)


def is_done():
    return ObjectTask.objects.get().status == "completed"


def test_a_dead_workers_task_and_proxy_are_freed_at_once_and_a_second_start_is_refused(attached, stuck_page):
    attached.spawn(*START, HEARTBEAT_TIMEOUT="3600")
    worker = stuck_page()
    assert "already running" in attached.run(*START, status=1).stderr
    assert "2" in attached.run("health").stdout
    its_own = worker.children(recursive=True)
    worker.kill()
    wait_for(is_done)
    assert not set(its_own) & set(attached.processes())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_nothing_outlives_the_supervisor_and_all_is_handed_back(attached, stuck_page, number):
    supervisor = attached.spawn(*START)
    stuck_page()
    supervisor.send_signal(number)
    wait_for(lambda: not attached.processes(), 30)
    assert list(attached.folder.glob("avito-worker-*")) == []
    assert (ObjectTask.objects.get().status, Proxy.objects.get().worker) == ("pending", None)
    assert "0 alive" in attached.run("health", status=1).stderr


def test_a_frozen_worker_is_replaced(attached, stuck_page):
    attached.spawn(*START, HEARTBEAT_TIMEOUT="3")
    frozen = stuck_page()
    frozen.suspend()
    wait_for(is_done)
    assert not frozen.is_running()


def test_a_lease_expires_with_no_supervisor(attached, stuck_page):
    attached.spawn("run_browser_worker", HEARTBEAT_TIMEOUT="3")
    stuck_page().kill()
    attached.spawn("run_browser_worker", HEARTBEAT_TIMEOUT="3")
    wait_for(is_done)
    assert Worker.objects.count() == 1


def test_a_beating_heart_does_not_hide_stuck_work(attached):
    stuck = (
        "import time, datetime; from avito_parser.fleet.membership import Membership\n"
        "me = Membership('browser'); me.join(); me.promise_return(datetime.timedelta(seconds=1)); time.sleep(60)"
    )
    environment = attached.env | {"HEARTBEAT_TIMEOUT": "1"}
    ended = subprocess.run([*MANAGE, "shell", "-c", stuck], env=environment, capture_output=True, text=True)
    assert ended.returncode != 0
    assert "stuck" in ended.stderr


def test_a_crash_loop_slows_down(db, monkeypatch):
    clock, starts, child = [0.0], set(), Child(["1"])
    monkeypatch.setattr("avito_parser.launch.children.SELF", [sys.executable, "-c", "exit(1)"])
    monkeypatch.setattr("avito_parser.launch.children.monotonic", lambda: clock[0])
    for clock[0] in range(300):
        child.tend(set())
        if child.process:
            starts.add(child.process.pid)
            child.process.wait()
    assert 5 < len(starts) < 12


def test_a_second_machine_joins_and_the_limit_holds_across_both(attached, sandbox):
    add_items(*(ad.id for ad in sandbox.market.stock("1K0615301", good=6)))
    attached.upload("import_proxies", [sandbox.proxy_list])
    attached.run("pause")
    seen = []
    sandbox.site.delay = 0.3
    with closing(Installation({name: attached.env[name] for name in ("DATABASE_URL", "AVITO_BASE_URL")})) as second:
        for machine in (attached, second):
            machine.spawn(*START, MAX_OBJECT_WORKERS="1")
        wait_for(lambda: Proxy.objects.exclude(worker=None).count() == 2)
        attached.run("resume")
        wait_for(
            lambda: (
                seen.append(Counter(ObjectTask.objects.values_list("status", flat=True))) or seen[-1]["completed"] == 6
            )
        )
        assert not (second.data_dir / "postgres").exists()
    assert (max(statuses["processing"] for statuses in seen), len(sandbox.site.hits)) == (1, 6)


def test_a_paused_fleet_ends_until_done_with_status_3(attached, stuck_page):
    attached.run("pause")
    assert "the operator paused it" in attached.finish("--no-ai", workers=0, status=3).stderr


def test_the_log_stays_within_its_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "FILE_BYTES", 1000)
    handlers = [running.SharedRotatingHandler(tmp_path / "shared.log") for _ in range(2)]
    for index in range(500):
        handlers[index % 2].emit(logging.makeLogRecord({"msg": f"line {index}"}))
    texts = [path.read_text() for path in tmp_path.iterdir()]
    assert sum(map(len, texts)) < 2100
    assert "line 498\n" in "".join(texts)
