"""The process around a browser worker: its scratch folder, display, Playwright and signals."""

import asyncio
import os
import signal
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from playwright.async_api import async_playwright

from avito_parser.fleet.membership import Membership
from avito_parser.fleet.models import Worker
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.worker import BrowserWorker

# On a stop, the page in flight gets this long to arrive, so that it need not be paid for twice.
_GRACE_SECONDS = 4


def run_browser_worker(display_name: str = "") -> None:
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="avito-worker-", ignore_cleanup_errors=True))
        # Playwright and Chromium put their profile there.
        os.environ["TMPDIR"] = scratch
        display = stack.enter_context(closing(Display(Path(scratch), display_name)))
        membership = Membership(Worker.Kind.BROWSER, display.name)
        stack.callback(membership.leave)
        asyncio.run(_work_until_signalled(display, membership))


async def _work_until_signalled(display: Display, membership: Membership) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    async with async_playwright() as playwright:
        work = asyncio.create_task(BrowserWorker(playwright, display, membership).run(stopping))

        def stop() -> None:
            if not stopping.is_set():
                stopping.set()
                loop.call_later(_GRACE_SECONDS, work.cancel)

        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop)
        with suppress(asyncio.CancelledError):
            await work
