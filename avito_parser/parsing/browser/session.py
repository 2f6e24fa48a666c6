"""The Chromium that serves one proxy."""

import asyncio
import os
import time
from contextlib import suppress

from django.conf import settings
from playwright.async_api import Browser, BrowserContext, Error, Playwright, ProxySettings

from avito_parser.parsing.browser.chromium import FLAGS, NOWHERE, find_chromium, site_is_local
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.loading import load
from avito_parser.parsing.browser.tab import Tab
from avito_parser.parsing.outcomes import Visit
from avito_parser.parsing.pages.values import PageState
from avito_parser.proxies.models import Proxy

_PATIENCE_SECONDS = 5


class Session:
    """Lasts as long as the lease on the proxy. Chromium starts with the first page."""

    def __init__(self, playwright: Playwright, display: Display, proxy: Proxy) -> None:
        self.proxy = proxy
        self._playwright = playwright
        self._display = display
        self._browser: Browser | None = None
        self._tab: Tab | None = None
        # The proxy's last holder may have used it a moment ago.
        self._last_request_at = time.monotonic()

    async def get_ready(self) -> None:
        """Have a tab open, and wait for the proxy's turn."""
        if not (self._browser and self._browser.is_connected()):
            self._browser, self._tab = await self._launch(), None
        if self._tab is None:
            contexts = self._browser.contexts
            self._tab = await Tab.open(contexts[0] if contexts else await self._new_context(self._browser), self.proxy)
        await asyncio.sleep(self._last_request_at + settings.PAGE_INTERVAL.total_seconds() - time.monotonic())

    async def visit(self, url: str) -> Visit:
        assert self._tab
        visit = await load(self._tab, url)
        self._last_request_at = self._tab.requested_at
        # After a failed navigation the next one in the same tab fails too.
        if visit.page.state is PageState.BROKEN or not visit.html:
            await self._close_tab()
        return visit

    async def screenshot(self) -> bytes:
        with suppress(Error):
            if self._tab:
                return await self._tab.page.screenshot(timeout=_PATIENCE_SECONDS * 1000)
        return b""

    async def close(self) -> None:
        if self._browser:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._browser.close(), _PATIENCE_SECONDS)
        self._browser = self._tab = None

    async def _close_tab(self) -> None:
        tab, self._tab = self._tab, None
        try:
            if tab:
                await asyncio.wait_for(tab.page.close(), _PATIENCE_SECONDS)
        except (Error, TimeoutError):
            await self.close()

    async def _launch(self) -> Browser:
        self._display.ensure_running()
        # The browser runs other people's scripts, so it is given none of our secrets.
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "XAUTHORITY") if name in os.environ}
        return await self._playwright.chromium.launch(
            executable_path=find_chromium(),
            headless=False,
            args=FLAGS,
            env={**inherited, **self._display.environment},
            handle_sigint=False,
            handle_sigterm=False,
        )

    async def _new_context(self, browser: Browser) -> BrowserContext:
        route: ProxySettings = (
            {"server": NOWHERE, "bypass": "*"}
            if self.proxy.is_direct
            else {"server": self.proxy.server, "bypass": NOWHERE}
        )
        return await browser.new_context(
            proxy=route, ignore_https_errors=site_is_local(), accept_downloads=False, no_viewport=True
        )
