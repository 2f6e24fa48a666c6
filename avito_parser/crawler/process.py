"""The process around a browser worker: its scratch folder, display, Playwright and signals."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial

from playwright.async_api import Playwright, async_playwright

from avito_parser.crawler.worker import BrowserWorker
from avito_parser.fleet.membership import Membership
from avito_parser.fleet.models import Worker
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.scratch import scratch_folder
from avito_parser.parsing.captcha.handlers import load_handler

# On a stop, the page in flight gets this long to arrive, so that it need not be paid for twice.
_GRACE_SECONDS = 4


def run_browser_worker(display_name: str = "", make_worker: Callable[..., BrowserWorker] = BrowserWorker) -> None:
    find_handler = load_handler()
    # Every page passes through Playwright's Node process, which would otherwise let them pile up. A small heap
    # makes it tidy early.
    os.environ.setdefault("NODE_OPTIONS", "--max-old-space-size=256 --max-semi-space-size=2")
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        display = stack.enter_context(closing(Display(scratch, display_name)))
        membership = stack.enter_context(Membership(Worker.Kind.BROWSER, display.name))
        parts = {"display": display, "membership": membership, "find_handler": find_handler}
        asyncio.run(_work_until_signalled(partial(make_worker, **parts)))


async def _work_until_signalled(make_worker: Callable[[Playwright], BrowserWorker]) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    async with async_playwright() as playwright:
        work = asyncio.create_task(make_worker(playwright).run(stopping))

        def stop() -> None:
            if not stopping.is_set():
                stopping.set()
                loop.call_later(_GRACE_SECONDS, work.cancel)

        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop)
        with suppress(asyncio.CancelledError):
            await work
