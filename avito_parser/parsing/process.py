"""The process around a browser worker: its scratch folder, display, Playwright and signals."""

import asyncio
import signal
from contextlib import ExitStack, closing, suppress

from playwright.async_api import async_playwright

from avito_parser.fleet.membership import Membership
from avito_parser.fleet.models import Worker
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.scratch import scratch_folder
from avito_parser.parsing.captcha import Handler, load_handler
from avito_parser.parsing.worker import BrowserWorker

# On a stop, the page in flight gets this long to arrive, so that it need not be paid for twice.
_GRACE_SECONDS = 4


def run_browser_worker(display_name: str = "") -> None:
    handler = load_handler()
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        display = stack.enter_context(closing(Display(scratch, display_name)))
        membership = Membership(Worker.Kind.BROWSER, display.name)
        stack.callback(membership.leave)
        asyncio.run(_work_until_signalled(display, membership, handler))


async def _work_until_signalled(display: Display, membership: Membership, handler: Handler | None) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    async with async_playwright() as playwright:
        work = asyncio.create_task(BrowserWorker(playwright, display, membership, handler).run(stopping))

        def stop() -> None:
            if not stopping.is_set():
                stopping.set()
                loop.call_later(_GRACE_SECONDS, work.cancel)

        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop)
        with suppress(asyncio.CancelledError):
            await work
