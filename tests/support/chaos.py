"""Running one batch while things are killed, frozen and broken, and checking that it made no difference."""

import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat

import psutil
import psycopg

from avito_parser.launch.postgres import EmbeddedPostgres
from avito_parser.sandbox.llm import LLMFault
from avito_parser.sandbox.modem import SandboxModem
from avito_parser.sandbox.proxy import ProxyFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import PASSABLE_WALLS, Behaviour
from tests.support.installation import wait_for

LEASE_SECONDS = 6
SETTINGS = {
    "HEARTBEAT_TIMEOUT": str(LEASE_SECONDS),
    "PAGE_TIMEOUT": "8",
    "PAGE_SETTLE": "3",
    "CAPTCHA_HANDLER": "none",
    "STALL_TIMEOUT": "400",
    "IP_CHANGE_INTERVAL": "1",
}
_SITE_FAULTS = (
    "SERVER_ERROR SERVER_ERROR_WITHOUT_BODY IP_NOTICE CAPTCHA PROOF_OF_WORK CUT CUT_WITHOUT_LENGTH ENDLESS_SCRIPT "
    "BROWSER_CHECK SPENDS_SESSION SPENDS_SESSION_WITH_NOTICE"
)
# What depends on the clock, or on how many requests to the model were lost.
_UNSTEADY = (
    "created_at",
    "published_at",
    "seen_at",
    "measured_at",
    "demand_from",
    "movement_from",
    "tokens_read",
    "tokens_written",
)
_WAS_FINISHED = {
    int: "SELECT 1 FROM parsing_objecttask WHERE listing_id = %s AND outcome <> ''",
    tuple: "SELECT 1 FROM parsing_catalogtask JOIN articles_article USING (search_id)"
    " WHERE normalized = %s AND checkpoint >= %s",
}
_PLANNER_WAITS = """
    SELECT 1 FROM pg_locks waiting JOIN pg_locks held USING (pid)
    WHERE waiting.relation = 'parsing_catalogtask'::regclass AND NOT waiting.granted
        AND held.relation = 'articles_batch'::regclass AND held.mode = 'RowExclusiveLock'
"""
_ALL_MEASURED = "SELECT count(*) >= %s AND bool_and(state IN ('COMPLETED', 'NO_RESULTS')) FROM articles_article"
_EMPTY_TURNS = "SELECT count(*) FROM articles_batch WHERE id NOT IN (SELECT batch_id FROM articles_article)"


def stock(market, count):
    """Searches of one and of several pages, empty ones, shared listings and removed cards."""
    numbers = [f"5Q0{index:06}" for index in range(count)]
    for index, number in enumerate(numbers):
        if index % 7 == 6:
            continue
        ads = market.stock(number, good=4, used=70 if index % 3 == 0 else 2, veiled=1)
        shared = next(ad for ad in ads if not ad.rejected_by)
        shared.title, shared.removed = "Фильтр масляный", index % 4 == 0
        if index % 7 in (1, 3):
            market.add(numbers[index - 1], shared)
    return numbers


def calm_export(product, sandbox, numbers):
    _submit(product, sandbox, numbers)
    product.finish(workers=2, timeout=1800)
    sandbox.site.hits.clear()
    return timeless(product.export())


def timeless(value):
    if isinstance(value, dict):
        return {name: timeless(each) for name, each in value.items() if name not in _UNSTEADY}
    return list(map(timeless, value)) if isinstance(value, list) else value


def _submit(product, sandbox, numbers, modems=()):
    product.upload("import_articles", numbers)
    links = (f"[{modem.link}]" if modem else "" for modem in chain(modems, repeat(None)))
    product.upload("import_proxies", [proxy.line + link for proxy, link in zip(sandbox.proxies, links, strict=False)])


def _connect(product):
    database = EmbeddedPostgres(product.data_dir).connection_settings()
    return psycopg.connect(host=database["HOST"], user=database["USER"], dbname=database["NAME"], autocommit=True)


def kill_the_planner(product, sandbox, numbers):
    """Kills `start` halfway through planning a watch's wave, and starts it again until the watch is idle.

    Returns how often each number was queued, and how many turns were left without a part.
    """
    product.upload("import_articles", numbers, "--list=Stock")
    product.upload("import_proxies", [proxy.line for proxy in sandbox.proxies])
    # The list stays, with no part measured.
    product.run("delete_batch", 1, "--yes")
    product.run("watch", "--list=Stock", "--every=7")
    with _connect(product) as holder, _connect(product) as observer:
        with holder.transaction():
            # The planner has written its batch by the time it waits to write the tasks.
            holder.execute("LOCK TABLE parsing_catalogtask IN SHARE MODE")
            supervisor = product.spawn("start", "--no-web", "--workers=0", **SETTINGS)
            wait_for(lambda: observer.execute(_PLANNER_WAITS).fetchone())
            supervisor.kill()
            supervisor.wait()
        product.spawn("start", "--no-web", "--workers=2", **SETTINGS)
        # A lost part never ends, and shows in the counts.
        with suppress(AssertionError):
            wait_for(lambda: observer.execute(_ALL_MEASURED, [len(numbers)]).fetchone()[0], 300)
        queued = Counter(number for (number,) in observer.execute("SELECT number FROM articles_article"))
        return queued, observer.execute(_EMPTY_TURNS).fetchone()[0]


@dataclass
class Aftermath:
    export: dict
    blocked_proxies: int
    processes_left: list
    folders_left: list
    finished_pages_loaded_again: list
    pages_in_flight_lost: int
    faults: Counter = field(default_factory=Counter)


class Chaos:
    def __init__(self, product, sandbox, seed, workers=2):
        self.product, self.sandbox, self.workers = product, sandbox, workers
        self.pick = random.Random(seed)
        self.postgres = EmbeddedPostgres(product.data_dir)
        self.dealt = Counter()
        # Every third proxy is an ordinary one, which a wrong decision would block.
        self.modems = [SandboxModem([each]) if index % 3 < 2 else None for index, each in enumerate(sandbox.proxies)]
        self._loaded_again = []
        self._refused = set()
        self._timers = []
        # Each returns whether it hit. Those that wait in a server's script are counted there, at the end.
        self._kinds = {
            "kill a worker": lambda: self._signal("run_browser_worker", signal.SIGKILL),
            "kill a validator": lambda: self._signal("run_validator", signal.SIGKILL),
            "kill a browser": lambda: self._signal("--remote-debugging-pipe", signal.SIGKILL),
            "kill a display": lambda: self._signal("Xvfb", signal.SIGKILL),
            "kill the supervisor": self._kill_supervisor,
            "freeze a worker past its lease": self._freeze,
            "restart PostgreSQL": self._restart_postgres,
            "hang a proxy": self._hang_proxy,
            "let the account lapse": self._lapse,
            "refuse a modem's address": self._refuse_address,
            "break a change-IP link": lambda: self._refuse_address(link_fails=True),
            "fail the LLM": lambda: sandbox.llm.script.once(EVERYTHING, LLMFault.SERVER_ERROR),
            **{
                f"serve {name.lower()}": lambda name=name: self._serve(Behaviour[name]) for name in _SITE_FAULTS.split()
            },
        }

    def run(self, numbers, rounds):
        """Each round deals every kind of fault once, in a seeded order, while there is still work."""
        _submit(self.product, self.sandbox, numbers, self.modems)
        self.sandbox.site.gives_sessions = True
        self.sandbox.site.on_request = self._check_not_finished
        self._start()
        for _ in range(rounds):
            for kind in self.pick.sample(sorted(self._kinds), len(self._kinds)):
                if self._wait_for_a_page() and self._kinds[kind]():
                    self.dealt[kind] += 1
        assert self.supervisor.wait(1800) == 0
        for timer in self._timers:
            timer.join()
        for modem in filter(None, self.modems):
            modem.close()
        return self._aftermath()

    def _start(self):
        flags = ["--until-done", "--no-web", f"--workers={self.workers}"]
        self.supervisor = self.product.spawn("start", *flags, **SETTINGS)

    def _wait_for_a_page(self):
        """So that each fault strikes a fleet that is at work. False once the batch is over."""
        seen = len(self.sandbox.site.hits)
        wait_for(lambda: len(self.sandbox.site.hits) > seen or self.supervisor.poll() is not None, 400)
        time.sleep(self.pick.uniform(0, 0.2))
        return self.supervisor.poll() is None

    def _check_not_finished(self, key):
        with suppress(psycopg.OperationalError), _connect(self.product) as connection:
            if connection.execute(_WAS_FINISHED[type(key)], key if isinstance(key, tuple) else [key]).fetchone():
                self._loaded_again.append(key)

    def _signal(self, word, number):
        def victims():
            found = []
            for process in self.product.processes():
                with suppress(psutil.Error):
                    line = " ".join(process.cmdline())
                    found += [process] * (word in line and "--type=" not in line)
            return found

        victim = self.pick.choice(wait_for(victims, 200))
        with suppress(psutil.NoSuchProcess):
            victim.send_signal(number)
            return victim
        return None

    def _kill_supervisor(self):
        self.supervisor.kill()
        was_alive = self.supervisor.wait() == -signal.SIGKILL
        self._start()
        return was_alive

    def _freeze(self):
        if victim := self._signal("run_browser_worker", signal.SIGSTOP):
            self._later(LEASE_SECONDS + 3, victim.resume)
        return victim

    def _restart_postgres(self):
        # The supervisor starts it again.
        if server := self.postgres.server():
            server.send_signal(self.pick.choice([signal.SIGINT, signal.SIGQUIT]))
        return server

    def _hang_proxy(self):
        return self._spoil(self._latest(self.sandbox.proxies), ProxyFault.HANG)

    def _lapse(self):
        return self._spoil(self.sandbox.proxies, ProxyFault.UNPAID)

    def _spoil(self, proxies, fault):
        """Until it has met a request, or for five seconds."""

        def met():
            return sum(proxy.faults_met[fault] for proxy in proxies)

        before = met()
        for proxy in proxies:
            proxy.fault = fault
        with suppress(AssertionError):
            wait_for(lambda: met() > before, 5)
        for proxy in proxies:
            proxy.fault = None
        return met() > before

    def _refuse_address(self, link_fails=False):
        modems = {proxy: modem for proxy, modem in zip(self.sandbox.proxies, self.modems, strict=True) if modem}
        for proxy in self._latest(modems):
            self.sandbox.site.script.always(proxy.source, Behaviour.FORBIDDEN)
            self._refused.add(proxy.source)
            if link_fails:
                modems[proxy].script.once(EVERYTHING, (200, '{"status": "err", "message": "Try later"}'))

    def _latest(self, proxies):
        """Of these, the one that the site saw last, if it still has that address."""
        by_source = {proxy.source: proxy for proxy in proxies}
        return next(
            ([by_source[hit.source]] for hit in reversed(self.sandbox.site.hits) if hit.source in by_source), []
        )

    def _met_in_scripts(self):
        site = self.sandbox.site
        forbidden = {hit.source for hit in site.hits if hit.behaviour is Behaviour.FORBIDDEN}
        met = {
            "fail the LLM": self.sandbox.llm.script.taken,
            "break a change-IP link": sum(modem.script.taken for modem in self.modems if modem),
            "refuse a modem's address": len(self._refused & forbidden),
        }
        return Counter(
            {f"serve {name.lower()}": site.faults_met[Behaviour[name]] for name in _SITE_FAULTS.split()} | met
        )

    def _serve(self, behaviour):
        # A browser that holds a pass would never see a wall.
        if behaviour in PASSABLE_WALLS:
            self.sandbox.site.passes.clear()
        self.sandbox.site.script.once(EVERYTHING, behaviour)

    def _later(self, seconds, action):
        def attempt():
            with suppress(psutil.NoSuchProcess):
                action()

        self._timers.append(threading.Timer(seconds, attempt))
        self._timers[-1].start()

    def _aftermath(self):
        with suppress(AssertionError):
            wait_for(lambda: not self.product.processes(), 15)
        left = self.product.processes()
        good_loads = Counter(hit.key for hit in self.sandbox.site.hits if not hit.behaviour)
        return Aftermath(
            timeless(self.product.export()),
            self.product.status()["proxies"]["blocked"],
            left,
            list(self.product.folder.glob("avito-worker-*")),
            self._loaded_again,
            good_loads.total() - len(good_loads),
            self.dealt + self._met_in_scripts(),
        )
