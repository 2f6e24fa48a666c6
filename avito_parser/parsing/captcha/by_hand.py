"""The handler that shows a captcha to whoever watches the dashboard."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from asgiref.sync import sync_to_async
from playwright.async_api import Error, Page

from avito_parser.fleet.models import Worker
from avito_parser.parsing.browser.tab import drawn_html
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.captcha.relay import NAMED_KEYS, Event
from avito_parser.parsing.pages.state import read_page
from avito_parser.parsing.pages.values import PageState

# Events come in bunches. Playing this far behind the operator keeps the gaps between bunches out of a drag.
_LAG_SECONDS = 0.3
_RELEASE_SECONDS = 1
_FRAME_SECONDS = 0.15
_POLL_SECONDS = 0.05
_SCREENSHOT_MS = 3000


class Replay:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._due = 0.0
        self._pressed = False

    async def play(self, events: list[Event]) -> None:
        if events and (start := time.monotonic() - events[0]["wait"] / 1000) > self._due + _LAG_SECONDS:
            self._due = start + _LAG_SECONDS
        for event in events:
            self._due += event["wait"] / 1000
            await asyncio.sleep(self._due - time.monotonic())
            await self._perform(event)

    async def let_go(self) -> None:
        """The operator may have left in the middle of a drag."""
        if self._pressed:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._page.mouse.up(), _RELEASE_SECONDS)

    async def _perform(self, event: Event) -> None:
        keyboard, mouse = self._page.keyboard, self._page.mouse
        if event["kind"] == "key":
            await (keyboard.press(event["key"]) if event["key"] in NAMED_KEYS else keyboard.type(event["key"]))
            return
        await mouse.move(event["x"], event["y"])
        if event["kind"] != "move":
            self._pressed = event["kind"] == "down"
            await (mouse.down() if self._pressed else mouse.up())


async def find_operator(worker: Worker) -> Callable[[Page], Awaitable[bool]] | None:
    return partial(pass_by_hand, worker) if await sync_to_async(relay.is_watched)() else None


async def pass_by_hand(worker: Worker, page: Page) -> bool:
    replay = Replay(page)
    tasks: list[asyncio.Task[bool]] = []
    try:
        width, height = await page.evaluate("[innerWidth, innerHeight]")
        await sync_to_async(relay.show)(worker, await _picture(page), width, height)
        # Apart, so that taking a picture does not hold up a drag.
        tasks += map(asyncio.create_task, (_draw_until_gone(worker, page), _play_until_left(worker, replay)))
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return any(task.result() for task in done)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await sync_to_async(relay.withdraw)(worker)
        await replay.let_go()


async def _draw_until_gone(worker: Worker, page: Page) -> bool:
    shown = b""
    while True:
        await asyncio.sleep(_FRAME_SECONDS)
        try:
            if await _is_gone(page):
                return True
            picture = await _picture(page)
        except Error as error:
            # Otherwise the page is only between two documents.
            if page.is_closed() or "crashed" in error.message:
                raise
            continue
        if picture != shown:
            await sync_to_async(relay.redraw)(worker, shown := picture)


async def _play_until_left(worker: Worker, replay: Replay) -> bool:
    while (events := await sync_to_async(relay.take_events)(worker)) is not None:
        await (replay.play(events) if events else asyncio.sleep(_POLL_SECONDS))
    return False


async def _is_gone(page: Page) -> bool:
    html = await drawn_html(page)
    return bool(html) and read_page(html).state is not PageState.CAPTCHA


async def _picture(page: Page) -> bytes:
    return await page.screenshot(type="jpeg", quality=70, scale="css", caret="initial", timeout=_SCREENSHOT_MS)
