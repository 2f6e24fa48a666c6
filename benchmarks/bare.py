"""The baselines for the browser worker: Playwright alone, and avito-library's readers on top of it."""

import asyncio
import base64
import importlib
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from playwright.async_api import Page, Response, async_playwright

from avito_parser.parsing.browser.chromium import FLAGS, fill_screen, start_browser
from avito_parser.parsing.browser.display import Display
from avito_parser.sandbox.proxy import SandboxProxy
from avito_parser.sandbox.server import Handler

Reader = Callable[[Page, Response | None], Awaitable[object]]

# What our own readers give.
_SEARCH_FIELDS = ["item_id", "title", "price", "snippet", "location", "promoted", "published"]
_SELLER_FIELDS = ["seller_name", "seller_id", "seller_rating", "seller_reviews"]
_CARD_FIELDS = [
    "item_id",
    "title",
    "price",
    "seller",
    "description",
    "location",
    "published_at",
    "characteristics",
    "views_total",
]


class OpenProxy(SandboxProxy):
    """It asks for no password: given one, Playwright turns its cache off, which would flatter the worker."""

    def answer(self, request: Handler) -> None:
        credentials = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        request.headers["Proxy-Authorization"] = f"Basic {credentials}"
        super().answer(request)


def seconds_per_page(proxy: OpenProxy, urls: Sequence[str], warm_up: int, read: Reader | None = None) -> float:
    """With the worker's flags, window and kind of proxy, but spared the images more cheaply than it can be."""
    with tempfile.TemporaryDirectory() as scratch, closing(Display(Path(scratch))) as display:
        return asyncio.run(_visit_all(display, proxy, urls, warm_up, read))


async def _visit_all(
    display: Display, proxy: OpenProxy, urls: Sequence[str], warm_up: int, read: Reader | None
) -> float:
    async with async_playwright() as playwright:
        flags = [*FLAGS, "--blink-settings=imagesEnabled=false"]
        browser = await start_browser(playwright, display, flags)
        page = await browser.new_page(proxy={"server": f"127.0.0.1:{proxy.server_port}"}, no_viewport=True)
        await fill_screen(page)
        for index, url in enumerate(urls):
            if index == warm_up:
                started = time.monotonic()
            response = await page.goto(url, wait_until="domcontentloaded")
            if read:
                await read(page, response)
        return (time.monotonic() - started) / (len(urls) - warm_up)


def library_reader(kind: str) -> Reader | None:
    """None unless avito-library can be imported. It is not part of the project."""
    if not find_spec("avito_library"):
        return None
    library = importlib.import_module("avito_library")
    if kind == "search":
        return lambda page, response: library.parse_single_page(page, fields=_SEARCH_FIELDS + _SELLER_FIELDS)
    return lambda page, response: library.parse_card(page, response, fields=_CARD_FIELDS)
