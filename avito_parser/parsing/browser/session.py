"""The Chromium that serves one proxy."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast
from urllib.parse import urlsplit

from django.conf import settings
from playwright.async_api import APIRequestContext, BrowserContext, Error, Page, Playwright

from avito_parser.common.errors import OperatorError
from avito_parser.parsing.browser.chromium import fill_screen, kill_browsers, launch, open_requests
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.loading import load, look_again
from avito_parser.parsing.browser.tab import Tab
from avito_parser.parsing.captcha.handlers import Handler
from avito_parser.parsing.pages.values import PageState
from avito_parser.parsing.visits import Visit
from avito_parser.proxies.models import Proxy, Sign

logger = logging.getLogger(__name__)
LAUNCH_SECONDS = 60
_PATIENCE_SECONDS = 5
# A tab's memory grows with what it has shown, and some of it only a new tab gives back.
_HTML_PER_TAB = 30 * 2**20
_PAGES_PER_TAB = 200
_HTML_PER_COLLECTION = 6 * 2**20
_LINGER_SECONDS = 10


class Session:
    """Lasts as long as the lease on the proxy. Chromium starts with the first page."""

    def __init__(
        self,
        playwright: Playwright,
        display: Display,
        proxy: Proxy,
        find_handler: Callable[[], Awaitable[Handler | None]] | None = None,
    ) -> None:
        self.proxy = proxy
        self._playwright = playwright
        self._display = display
        self._find_handler = find_handler
        self._context: BrowserContext | None = None
        self._tab: Tab | None = None
        self._doubted = False
        self._wear = 0.0
        self._litter = 0
        # The proxy's last holder may have used it a moment ago.
        self._last_request_at = time.monotonic()

    async def get_ready(self) -> None:
        """Have a tab open, and wait for the proxy's turn."""
        # The browser starts with or without the proxy's cookies. Once a fresh session has worked, they are its own.
        doubted, self._doubted = self._doubted, bool(self.proxy.cookies_doubted)
        if doubted != self._doubted and self.proxy.last_sign != Sign.PAGE:
            await self.close()
        if self._tab and self._tab.is_dead:
            await self._close_tab()
        if self._wear >= 1 or not self._tab:
            await self._renew_tab()
        elif self._litter > _HTML_PER_COLLECTION:
            self._litter = 0
            await self._ask_tab(Tab.collect_garbage)
        await self._wait_turn()

    async def visit(self, url: str) -> Visit:
        tab = self._tab
        assert tab
        visit = await self._load(tab, url)
        if visit.page.state is PageState.CAPTCHA and self._find_handler and (handler := await self._find_handler()):
            visit = await self._meet_captcha(tab, url, visit, handler)
        # A passed wall may lead somewhere else than to the page that was asked for.
        if visit.passed_a_wall and visit.page.state is PageState.UNKNOWN:
            visit = replace(await self._load(tab, url), passed_a_wall=True)
        self._wear += max(len(visit.html) / _HTML_PER_TAB, 1 / _PAGES_PER_TAB)
        self._litter += len(visit.html)
        # After a failed navigation the next one in the same tab fails too. A wall left open would go on reloading.
        if visit.page.state is PageState.BROKEN or visit.page.is_clearing or not visit.html:
            await self._close_tab()
        return replace(visit, cookies=await self._site_cookies())

    async def idle(self) -> None:
        """Leave the last page after a while, or its scripts would spend a core and paid traffic for nothing."""
        lingered = time.monotonic() - self._last_request_at > _LINGER_SECONDS
        if lingered and self._tab and self._tab.document:
            await self._ask_tab(Tab.go_blank)

    async def screenshot(self) -> bytes:
        with suppress(Error):
            if self._tab:
                return await self._tab.page.screenshot(timeout=_PATIENCE_SECONDS * 1000)
        return b""

    async def close(self) -> None:
        context, self._context, self._tab = self._context, None, None
        try:
            if context and context.browser:
                await asyncio.wait_for(context.browser.close(), _PATIENCE_SECONDS)
        except (Error, TimeoutError):
            kill_browsers()

    async def _load(self, tab: Tab, url: str) -> Visit:
        await self._wait_turn()
        visit = await load(tab, url)
        self._last_request_at = tab.requested_at
        return visit

    async def _wait_turn(self) -> None:
        await asyncio.sleep(self._last_request_at + settings.PAGE_INTERVAL.total_seconds() - time.monotonic())

    async def _meet_captcha(self, tab: Tab, url: str, visit: Visit, handler: Handler) -> Visit:
        with tab.showing_images():
            if tab.refused_images:
                visit = await self._load(tab, url)
            if visit.page.state is PageState.CAPTCHA:
                visit = await try_to_pass(tab, with_downloads(handler, self._playwright, self.proxy), visit)
        self._last_request_at = tab.requested_at
        return visit

    async def _site_cookies(self) -> list[Any] | None:
        site = (urlsplit(settings.AVITO_BASE_URL).hostname or "").removeprefix("www.")
        with suppress(Error, TimeoutError):
            if self._context:
                cookies = await asyncio.wait_for(self._context.cookies(), _PATIENCE_SECONDS)
                return [cookie for cookie in cookies if f".{cookie['domain']}".endswith(f".{site}")]
        return None

    async def _open_tab(self) -> None:
        """The browser may have died since the last page, so a failure gets one more try in a new one."""
        for last_try in (False, True):
            try:
                async with asyncio.timeout(LAUNCH_SECONDS):
                    self._context = self._context or await launch(self._playwright, self._display, self.proxy)
                    self._tab, self._wear, self._litter = await Tab.open(self._context, self.proxy), 0, 0
                    if self._display.is_own:
                        await fill_screen(self._tab.page)
                    return
            except (Error, TimeoutError) as error:
                self._context = self._tab = None
                kill_browsers()
                if last_try:
                    raise OperatorError(f"Chromium does not start. Run `doctor`. {error}") from error

    async def _renew_tab(self) -> None:
        """The new one opens first: with its last tab, Chromium would close the window too."""
        old = self._tab
        await self._open_tab()
        if old:
            await _closes(old)

    async def _ask_tab(self, chore: Callable[[Tab], Awaitable[None]]) -> None:
        try:
            if self._tab:
                await asyncio.wait_for(chore(self._tab), _PATIENCE_SECONDS)
        except (Error, TimeoutError):
            await self._renew_tab()

    async def _close_tab(self) -> None:
        tab, self._tab = self._tab, None
        if tab and not await _closes(tab):
            await self.close()


async def _closes(tab: Tab) -> bool:
    try:
        await asyncio.wait_for(tab.page.close(), _PATIENCE_SECONDS)
    except (Error, TimeoutError):
        return False
    return True


class _HandlersPage:
    """The page, but with another `request`: a solver downloads the puzzle's pictures through it."""

    def __init__(self, page: Page, request: APIRequestContext) -> None:
        self._page = page
        self.request = request

    def __getattr__(self, name: str) -> Any:
        return getattr(self._page, name)


def with_downloads(handler: Handler, playwright: Playwright, proxy: Proxy) -> Handler:
    """The same handler, able to download through the proxy."""

    async def handle(page: Page) -> bool:
        request = await open_requests(playwright, page, proxy)
        try:
            return await handler(cast(Page, _HandlersPage(page, request)))
        finally:
            with suppress(Error):
                await request.dispose()

    return handle


async def try_to_pass(tab: Tab, handler: Handler, wall: Visit) -> Visit:
    document, believed = tab.document, False
    try:
        async with asyncio.timeout(settings.CAPTCHA_TIMEOUT.total_seconds()):
            believed = await handler(tab.page)
    except TimeoutError:
        logger.warning("The captcha handler ran out of time.")
    except Exception as error:  # noqa: BLE001 - a handler is somebody else's code, and must not take the worker down
        logger.warning("The captcha handler failed with %s.", type(error).__name__)
    return await look_again(tab, document, wall, believed)
