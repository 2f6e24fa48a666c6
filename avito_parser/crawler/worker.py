"""The browser worker: take a proxy, take a task, open the page, act on what it is."""

import asyncio
import logging
import time
from datetime import timedelta
from functools import partial

from asgiref.sync import sync_to_async
from django.conf import settings
from playwright.async_api import Playwright

from avito_parser.common import disk
from avito_parser.crawler.jobs import claim_job
from avito_parser.fleet.membership import DATABASE_ERRORS, IDLE_SECONDS, Membership
from avito_parser.fleet.models import Leased, LeaseLost, Worker
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.loading import longest_load
from avito_parser.parsing.browser.session import LAUNCH_SECONDS, Session
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.captcha.handlers import HandlerFinder
from avito_parser.parsing.kept_pages import keep_page
from avito_parser.parsing.models import Probe, TaskStatus
from avito_parser.parsing.outcomes import Job, act_on
from avito_parser.parsing.probing import claim_probe, end_stranded_probe, note_visit, probe_url
from avito_parser.parsing.queue import return_tasks
from avito_parser.parsing.visits import Visit
from avito_parser.proxies import modems
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.pool import claim_proxy

logger = logging.getLogger(__name__)

_PROBE_LOOK_SECONDS = 3


class BrowserWorker:
    def __init__(
        self,
        playwright: Playwright,
        display: Display,
        membership: Membership,
        find_handler: HandlerFinder,
        probes_only: bool = False,
    ) -> None:
        self._playwright = playwright
        self._display = display
        self._membership = membership
        self._find_handler = find_handler
        self._session: Session | None = None
        self._job: Job | None = None
        self._probes_only = probes_only
        self._probe: Probe | None = None
        self._next_look_at = 0.0

    async def run(self, stopping: asyncio.Event) -> None:
        me: Worker | None = None
        try:
            while not stopping.is_set():
                self._membership.promise_return(_longest_step())
                try:
                    me = me or await self._start_over()
                    busy = await self._step(me)
                except (LeaseLost, *DATABASE_ERRORS) as error:
                    logger.warning("Starting over: %s", error)
                    me, busy = None, False
                if not busy:
                    await asyncio.sleep(IDLE_SECONDS)
        finally:
            await self._close_session()

    async def _step(self, me: Worker) -> bool:
        """Load one page. False if there is nothing to do."""
        session = self._session = self._session or await self._open_session(me)
        if not session:
            return False
        if session.proxy.wants_new_address:
            # Its open connections would keep the old address.
            await session.close()
            busy = await modems.change_address(me, session.proxy)
            if not busy:
                await self._stand_aside(me)
        elif await self._has_probe(me):
            busy = await self._load_for_probe(me, session)
        else:
            busy = await self._load_for_job(me, session)
        if not session.proxy.is_held:
            await self._close_session()
        return busy

    async def _load_for_job(self, me: Worker, session: Session) -> bool:
        if not (self._job or self._probes_only or disk.is_full()):
            self._job = await self._claim(me)
        if not (job := self._job):
            await session.idle()
            return False
        visit = await _visit(session, job.url, job.task)
        await sync_to_async(_record)(me, visit, job, session.proxy)
        if job.task.outcome == TaskStatus.FAILED:
            keep_page(job.task.label, visit.html, await session.screenshot())
        if not job.task.is_held:
            self._job = None
        return visit.was_answered

    async def _claim(self, me: Worker) -> Job | None:
        return await sync_to_async(claim_job)(me)

    async def _has_probe(self, me: Worker) -> bool:
        if not (self._probe or self._job) and time.monotonic() > self._next_look_at:
            self._next_look_at = time.monotonic() + _PROBE_LOOK_SECONDS
            self._probe = await sync_to_async(claim_probe)(me)
        return self._probe is not None

    async def _load_for_probe(self, me: Worker, session: Session) -> bool:
        probe = self._probe
        assert probe
        visit = await _visit(session, probe_url(probe), probe)
        screenshot = await session.screenshot()
        await sync_to_async(_record_probe)(me, visit, screenshot, probe, session.proxy)
        if not probe.is_held:
            self._probe = None
        return visit.was_answered

    async def _open_session(self, me: Worker) -> Session | None:
        if proxy := await sync_to_async(claim_proxy)(me):
            return Session(self._playwright, self._display, proxy, partial(self._find_handler, me))
        await self._stand_aside(me)
        return None

    async def _close_session(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _stand_aside(self, me: Worker) -> None:
        """This worker can load nothing for now, so nothing is left waiting for it."""
        if self._job or self._probe:
            await sync_to_async(return_tasks)(me)
            self._job = self._probe = None
        await sync_to_async(end_stranded_probe)(me)

    async def _start_over(self) -> Worker:
        """Trust only the database about what is held: give any task back, and keep the browser if the proxy is ours."""
        me = await sync_to_async(self._membership.join)()
        self._job = self._probe = None
        await sync_to_async(return_tasks)(me)
        await sync_to_async(relay.withdraw)(me)
        proxy = await Proxy.objects.filter(worker=me).afirst()
        if self._session and proxy == self._session.proxy:
            self._session.proxy = proxy
        else:
            await self._close_session()
            await Proxy.objects.filter(worker=me).aupdate(worker=None)
        return me


async def _visit(session: Session, url: str, held: Leased) -> Visit:
    await session.get_ready()
    await sync_to_async(_check_leases)(held, session.proxy)
    visit = await session.visit(url)
    logger.info("%s through %s: %s", url, session.proxy, visit.page.detail.english or visit.page.state)
    return visit


def _check_leases(*held: Leased) -> None:
    for row in held:
        row.check_lease()


def _record_probe(me: Worker, visit: Visit, screenshot: bytes, probe: Probe, proxy: Proxy) -> None:
    with me.writing():
        if label := note_visit(probe, visit, proxy):
            keep_page(label, visit.html, screenshot)


def _record(me: Worker, visit: Visit, job: Job, proxy: Proxy) -> None:
    with me.writing():
        act_on(visit, job, proxy)
        if job.task.is_held and current_pause():
            job.task.release()


def _longest_step() -> timedelta:
    """Every wait in a step has a limit of its own. This is their sum, for when one of those fails."""
    load = settings.PAGE_INTERVAL + longest_load()
    return 4 * load + settings.CAPTCHA_TIMEOUT + timedelta(seconds=3 * LAUNCH_SECONDS + modems.LINK_SECONDS)
