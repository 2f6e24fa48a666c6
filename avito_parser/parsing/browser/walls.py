"""Giving a captcha to the handler, and seeing what the page is afterwards."""

import asyncio
import logging
from contextlib import suppress
from typing import Any, cast

from django.conf import settings
from playwright.async_api import APIRequestContext, Error, Page, Playwright

from avito_parser.parsing.browser.chromium import open_requests
from avito_parser.parsing.browser.loading import look_again
from avito_parser.parsing.browser.tab import Tab
from avito_parser.parsing.captcha import Handler
from avito_parser.parsing.visits import Visit
from avito_parser.proxies.models import Proxy

logger = logging.getLogger(__name__)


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
