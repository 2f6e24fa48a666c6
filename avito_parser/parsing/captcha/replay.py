"""Playing an operator's events on a page, spaced as they were made."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Error, Page

from avito_parser.parsing.captcha.events import NAMED_KEYS, Event

# Events come in bunches. Playing this far behind the operator keeps the gaps between bunches out of a drag.
_LAG_SECONDS = 0.3
_RELEASE_SECONDS = 1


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
