"""Loading one address until it has become something."""

import asyncio
import re
import time
from collections.abc import Awaitable
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from playwright.async_api import Error, Response

from avito_parser.common.http import retry_after
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.parsing.browser.tab import Tab, drawn_html
from avito_parser.parsing.pages.state import PROXY_PASSWORD_REFUSED, WALL_STATUSES, read_page
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.visits import Visit

# For each of the browser check, a proof of work and the loading stub, however often it reloads.
WALL_WAIT = timedelta(seconds=30)
# A solved captcha reloads in 300 ms, and may show its form for 3 s more.
_FIRST_RELOAD_WAIT = timedelta(seconds=2)
_SECOND_RELOAD_WAIT = timedelta(seconds=6)
_POLL_SECONDS = 0.25
_LAST_LOOK_SECONDS = 2
_NETWORK_ERROR = re.compile(r"ERR_[A-Z0-9_]+")
_BODILESS_ERROR = "ERR_HTTP_RESPONSE_CODE_FAILURE"
_PASSWORD_ERRORS = ("ERR_PROXY_AUTH_UNSUPPORTED", "ERR_INVALID_AUTH_CREDENTIALS")
_WALLS = (PageState.CAPTCHA, PageState.RATE_LIMITED)
_NOT_THROUGH = (*_WALLS, PageState.BLOCKED, PageState.BROKEN)
_SAYS_NOTHING_NEW = (PageState.RATE_LIMITED, PageState.UNKNOWN, PageState.BROKEN)


def longest_load() -> timedelta:
    """With a whole chain of walls. The look after a captcha may take as long."""
    return settings.PAGE_TIMEOUT + settings.PAGE_SETTLE + 3 * WALL_WAIT + 2 * _SECOND_RELOAD_WAIT


async def load(tab: Tab, url: str) -> Visit:
    return await _guarded(tab, _load(tab, url))


async def look_again(tab: Tab, document: Response | None, wall: Visit, believed: bool = True) -> Visit:
    """What the page becomes after somebody has worked on its captcha. One who gave up may still have solved it."""
    first_wait = max(_SECOND_RELOAD_WAIT, settings.PAGE_SETTLE) if believed else _FIRST_RELOAD_WAIT
    return await _guarded(tab, _Watch(tab, document, wall, captcha_wait=first_wait).settle())


async def _guarded(tab: Tab, reading: Awaitable[Visit]) -> Visit:
    """Never hangs, and never raises for the site's, the proxy's or the browser's faults."""
    try:
        async with asyncio.timeout(longest_load().total_seconds()):
            return await reading
    except TimeoutError:
        return _broken(Problem(Code.PAGE_TIMED_OUT))
    except Error as error:
        return _explain(tab, error)


async def _load(tab: Tab, url: str) -> Visit:
    async with asyncio.timeout(settings.PAGE_TIMEOUT.total_seconds()):
        await tab.navigate(url)
        document = await _arrived(tab)
        first = await _read_as_sent(tab, document)
    return await _Watch(tab, document, first).settle()


class _Watch:
    """Follows a page while its scripts fill it or lead elsewhere. With `captcha_wait`, a captcha is waited out too."""

    def __init__(
        self, tab: Tab, document: Response | None, visit: Visit, captcha_wait: timedelta | None = None
    ) -> None:
        self._tab = tab
        self._document = self._first_document = document
        self._visit = visit
        self._captcha_wait = captcha_wait
        self._deadlines: dict[str, float] = {}
        self._met_a_wall = False
        self._drawn_before: object = None
        self._may_be_drawing = False

    async def settle(self) -> Visit:
        while (left := self._seconds_left()) > 0:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                # A look waits for a page that is busy, or on its way.
                async with asyncio.timeout(left + max(settings.PAGE_TIMEOUT.total_seconds(), _LAST_LOOK_SECONDS)):
                    await self._look()
            except TimeoutError:
                if self._visit.page.is_clearing and self._tab.document is self._document:
                    break
                raise
            if self._has_gone_astray():
                return _broken(Problem(Code.PAGE_LED_ASTRAY))
        met = self._met_a_wall or self._tab.met_a_wall
        return replace(self._visit, passed_a_wall=met and self._visit.page.state not in _NOT_THROUGH)

    def _seconds_left(self) -> float:
        """Each kind of wait has its own clock, which starts when that kind is first seen."""
        if wall := self._wall_to_wait_for():
            self._met_a_wall = True
            self._deadlines.pop("page", None)
        elif not self._visit.page.unsettled and not self._may_be_drawing:
            return 0
        kind, wait = wall or ("page", settings.PAGE_SETTLE)
        now = time.monotonic()
        return self._deadlines.setdefault(kind, now + wait.total_seconds()) - now

    def _wall_to_wait_for(self) -> tuple[str, timedelta] | None:
        if self._visit.page.is_clearing:
            return self._visit.page.detail.english, WALL_WAIT
        # Once it is solved, the form may go and leave only the wall's title.
        if self._visit.page.state not in _WALLS or not self._captcha_wait:
            return None
        if self._document is self._first_document:
            return "captcha", self._captcha_wait
        return "captcha once more", max(self._captcha_wait, _SECOND_RELOAD_WAIT)

    async def _look(self) -> None:
        if self._tab.document is self._document and (drawn := await _read_as_drawn(self._tab)):
            self._note_drawn(drawn)
        elif self._tab.document is not self._document:
            self._document = await _arrived(self._tab)
            self._visit = await _read_as_sent(self._tab, self._document)
            self._drawn_before, self._may_be_drawing = None, False

    def _note_drawn(self, drawn: Visit) -> None:
        page = drawn.page
        # A wall's script may wipe the signs by which it was known.
        if self._visit.page.is_clearing and page.state in _SAYS_NOTHING_NEW:
            return
        # Scripts may draw the results a few at a time, so the same must be seen twice.
        seen = (page.state, len(page.items), page.card and page.card.description)
        self._visit, self._may_be_drawing, self._drawn_before = drawn, seen != self._drawn_before, seen

    def _has_gone_astray(self) -> bool:
        """Chromium also shows its error page for an error status with no body, and that status stands."""
        is_current = self._tab.document is self._document
        return is_current and _shows_an_error(self._tab) and (self._visit.status < 400 or self._was_a_wall())

    def _was_a_wall(self) -> bool:
        return self._visit.page.is_clearing and bool(self._visit.html)


async def _read_as_sent(tab: Tab, document: Response | None) -> Visit:
    """The server's own HTML shows a cut, which the browser would mend without a word."""
    if document is None:
        return _broken(Problem(Code.NO_DOCUMENT))
    try:
        visit = _visit(document, (await tab.body_of(document)).decode(errors="replace"))
    except Error:
        visit = _without_body(document)
    # A wall that has already given way is not the last word.
    if document.status in WALL_STATUSES and tab.document is not document:
        return replace(visit, page=replace(read_page("", document.status), unsettled=True))
    return visit


def _without_body(document: Response) -> Visit:
    failure = document.request.failure or ""
    if document.status >= 400 or document.status in WALL_STATUSES:
        return _visit(document, "")
    if failure and "ERR_ABORTED" not in failure:
        return _broken(Problem(Code.PAGE_CUT_BY_NETWORK, failure.removeprefix("net::")))
    return Visit(Page(PageState.BROKEN, Problem(Code.PAGE_LEFT), unsettled=True))


async def _arrived(tab: Tab) -> Response | None:
    while tab.document and _redirects(tab.document) and not _shows_an_error(tab):
        await asyncio.sleep(_POLL_SECONDS)
    return tab.document


def _redirects(document: Response) -> bool:
    return 300 <= document.status < 400 and "location" in document.headers


def _shows_an_error(tab: Tab) -> bool:
    return tab.page.url.startswith("chrome-error:")


async def _read_as_drawn(tab: Tab) -> Visit | None:
    document = tab.document
    try:
        html = await drawn_html(tab.page)
    except Error as error:
        if "navigat" in error.message:
            return None
        raise
    return _visit(document, html) if html and document and document is tab.document else None


def _visit(document: Response, html: str) -> Visit:
    wait = retry_after(document.headers.get("retry-after", ""))
    return Visit(read_page(html, document.status), document.status, wait, html)


def _explain(tab: Tab, error: Error) -> Visit:
    found = _NETWORK_ERROR.search(error.message)
    code = found[0] if found else ""
    if tab.password_refused or code in _PASSWORD_ERRORS:
        return Visit(read_page("", PROXY_PASSWORD_REFUSED), PROXY_PASSWORD_REFUSED)
    if code == _BODILESS_ERROR and tab.document:
        return _visit(tab.document, "")
    if code:
        return _broken(Problem(Code.NETWORK_ERROR, code))
    return _broken(Problem(Code.BROWSER_FAILED))


def _broken(detail: Problem) -> Visit:
    return Visit(Page(PageState.BROKEN, detail))
