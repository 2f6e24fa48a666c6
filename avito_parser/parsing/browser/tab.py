"""A browser page that answers the proxy's password, refuses images, and knows which document it shows."""

import asyncio
import base64
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

from asgiref.sync import sync_to_async
from django.conf import settings
from playwright.async_api import BrowserContext, CDPSession, Error, Frame, Page, Response

from avito_parser.fleet.membership import DATABASE_ERRORS
from avito_parser.fleet.models import LeaseLost
from avito_parser.parsing.pages.state import WALL_STATUSES
from avito_parser.proxies.models import Proxy

_UNWANTED = ("Image", "Font", "Media")
# The browser check gets its cookie with this image.
_CHECK_IMAGE = "/web/1/u"
_SHOWING_SECONDS = 5


class Tab:
    """Playwright could do both, but it would turn the HTTP cache off, which costs over a megabyte a page."""

    def __init__(self, page: Page, session: CDPSession, proxy: Proxy) -> None:
        self.page = page
        self.document: Response | None = None
        # The latest good document or wall as the server sent it.
        self.sent: bytes | None = None
        self.requested_at = 0.0
        self.password_refused = False
        self.refused_images = False
        # Whether any document since the last `navigate` came with a wall's status.
        self.met_a_wall = False
        self._at_a_wall = False
        self._copying: asyncio.Task[None] | None = None
        self._is_shown = asyncio.Event()
        self._is_shown.set()
        self._shows_images = False
        self._crashed = False
        self._frame_id = ""
        self._session = session
        self._proxy = proxy
        self._challenged: set[str] = set()

    @classmethod
    async def open(cls, context: BrowserContext, proxy: Proxy) -> Self:
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page), proxy)
        page.on("response", tab._note_document)
        page.on("framenavigated", tab._note_shown)
        page.on("popup", _close_popup)
        page.on("crash", tab._note_crash)
        tab._session.on("Fetch.requestPaused", tab._follow_document)
        tab._session.on("Fetch.authRequired", tab._authenticate)
        # Once a document has brought the password, Chromium remembers it for all other requests.
        patterns = [{"resourceType": "Document", "requestStage": stage} for stage in ("Request", "Response")]
        tab._frame_id = (await tab._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await tab._session.send("Fetch.enable", {"handleAuthRequests": True, "patterns": patterns})
        await tab._filter_images()
        return tab

    @property
    def is_dead(self) -> bool:
        return self._crashed or self.page.is_closed()

    @contextmanager
    def showing_images(self) -> Iterator[None]:
        self._shows_images = True
        try:
            yield
        finally:
            self._shows_images = False

    async def go_blank(self) -> None:
        await self.navigate("about:blank")

    async def collect_garbage(self) -> None:
        """Left to itself, Chromium keeps hundreds of megabytes of pages that it no longer shows."""
        await self._session.send("HeapProfiler.collectGarbage")

    async def navigate(self, url: str) -> None:
        # The last document was read on its way here. Shown only now, it would cut this navigation off.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_shown.wait(), _SHOWING_SECONDS)
        self.document, self.sent, self.requested_at = None, None, time.monotonic()
        self.password_refused = self.refused_images = self.met_a_wall = self._at_a_wall = False
        self._challenged.clear()
        await self.page.goto(url, wait_until="commit", timeout=0)

    async def body_of(self, document: Response) -> bytes:
        # Playwright gives no body for a 302, and none while a proof of work keeps the page busy.
        if self._at_a_wall and self._copying:
            await asyncio.shield(self._copying)
        return self.sent or await document.body()

    def _note_shown(self, frame: Frame) -> None:
        if not frame.parent_frame:
            self._is_shown.set()

    def _note_crash(self, _page: Page) -> None:
        self._crashed = True

    def _note_document(self, response: Response) -> None:
        request = response.request
        if request.resource_type != "document" or request.service_worker or request.frame.parent_frame:
            return
        self.document = response
        if not request.redirected_from:
            # A cold browser sends its request well after being told to, and the pace counts from the sending.
            age = time.time() - (request.timing["startTime"] + request.timing["requestStart"]) / 1000
            self.requested_at = max(self.requested_at, time.monotonic() - max(age, 0))

    async def _filter_images(self) -> None:
        """For the whole browser: another site's frame has a process of its own, which the page's session misses."""
        browser = self.page.context.browser
        assert browser
        session = await browser.new_browser_cdp_session()
        session.on("Fetch.requestPaused", partial(self._filter_image, session))
        self.page.on("close", lambda _page: _detach(session))
        await session.send("Fetch.enable", {"patterns": [{"resourceType": kind} for kind in _UNWANTED]})

    async def _filter_image(self, session: CDPSession, event: dict[str, Any]) -> None:
        if self._is_needed(event["request"]["url"]):
            await _answer(session, "Fetch.continueRequest", event)
        else:
            self.refused_images = True
            await _answer(session, "Fetch.failRequest", event, errorReason="BlockedByClient")

    async def _follow_document(self, event: dict[str, Any]) -> None:
        if event["frameId"] != self._frame_id:
            await _answer(self._session, "Fetch.continueRequest", event)
        elif "responseStatusCode" in event:
            self._note_status(event)
            self._copying = asyncio.create_task(self._take_body(event))
            # Chromium lets the page go on once it has the whole body, and need not wait until our copy has arrived.
            await asyncio.gather(self._copying, _answer(self._session, "Fetch.continueRequest", event))
        elif await _lease_has_ended(self._proxy):
            await _answer(self._session, "Fetch.failRequest", event, errorReason="Aborted")
        else:
            await _answer(self._session, "Fetch.continueRequest", event)

    def _is_needed(self, url: str) -> bool:
        return self._shows_images or self._at_a_wall or urlsplit(url).path == _CHECK_IMAGE

    def _note_status(self, event: dict[str, Any]) -> None:
        """The page has not got it yet. By Playwright's own event, a wall may already have asked for its images."""
        status = event["responseStatusCode"]
        located = any(header["name"].lower() == "location" for header in event.get("responseHeaders", ()))
        self._at_a_wall = status in WALL_STATUSES and not (located and status < 400)
        self.met_a_wall |= self._at_a_wall
        self.sent, self.refused_images = None, False
        self._is_shown.clear()

    async def _take_body(self, event: dict[str, Any]) -> None:
        """On its way to the page. Asked for later, it would wait until the page had been parsed and its scripts run."""
        with suppress(Error):
            if event["responseStatusCode"] == 200 or self._at_a_wall:
                taken = await self._session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
                self.sent = base64.b64decode(taken["body"]) if taken["base64Encoded"] else taken["body"].encode()

    async def _authenticate(self, event: dict[str, Any]) -> None:
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy" and not await _lease_has_ended(self._proxy):
            if event["requestId"] in self._challenged or not self._proxy.username:
                self.password_refused = True
            else:
                self._challenged.add(event["requestId"])
                answer = {
                    "response": "ProvideCredentials",
                    "username": self._proxy.username,
                    "password": self._proxy.password,
                }
        await _answer(self._session, "Fetch.continueWithAuth", event, authChallengeResponse=answer)


async def _lease_has_ended(proxy: Proxy) -> bool:
    """Asked before each request goes out. It may have waited on a frozen worker while another loaded the same page."""
    while proxy.is_held:
        asked_at = time.monotonic()
        try:
            await sync_to_async(proxy.check_lease)()
        except (LeaseLost, *DATABASE_ERRORS):
            return True
        # The worker may have been frozen just now, with the answer in hand.
        if time.monotonic() - asked_at < settings.HEARTBEAT_TIMEOUT.total_seconds() / 2:
            break
    return False


async def _answer(session: CDPSession, method: str, event: dict[str, Any], **params: Any) -> None:
    # The page may have moved on or closed since it asked.
    with suppress(Error):
        await session.send(method, {"requestId": event["requestId"], **params})


async def _detach(session: CDPSession) -> None:
    with suppress(Error):
        await session.detach()


async def drawn_html(page: Page) -> str:
    """Empty while the document is still being parsed."""
    return await page.evaluate("document.readyState === 'loading' ? '' : document.documentElement.outerHTML")


async def _close_popup(popup: Page) -> None:
    with suppress(Error):
        await popup.close()
