"""Loading one address until it has become something."""

import asyncio
import re
import time
from collections.abc import Awaitable
from dataclasses import replace

from django.conf import settings
from playwright.async_api import Error, Response

from avito_parser.common.http import retry_after
from avito_parser.common.tables.decoding import decode
from avito_parser.parsing.browser.tab import Tab, drawn_html
from avito_parser.parsing.pages.state import PROOF_OF_WORK, PROXY_PASSWORD_REFUSED, read_page
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.visits import Visit

_POLL_SECONDS = 0.25
_LAST_LOOK_SECONDS = 2
_NETWORK_ERROR = re.compile(r"ERR_[A-Z0-9_]+")
_BODILESS_ERROR = "ERR_HTTP_RESPONSE_CODE_FAILURE"
_PASSWORD_ERRORS = ("ERR_PROXY_AUTH_UNSUPPORTED", "ERR_INVALID_AUTH_CREDENTIALS")


async def load(tab: Tab, url: str) -> Visit:
    return await _guarded(tab, _load(tab, url))


async def look_again(tab: Tab, document: Response | None, wall: Visit) -> Visit:
    """What the page becomes after somebody has worked on its captcha."""
    return await _guarded(tab, _settle(tab, document, wall, passing=PageState.CAPTCHA))


async def _guarded(tab: Tab, reading: Awaitable[Visit]) -> Visit:
    """Never hangs, and never raises for the site's, the proxy's or the browser's faults."""
    try:
        async with asyncio.timeout((settings.PAGE_TIMEOUT + settings.PAGE_SETTLE).total_seconds() + _LAST_LOOK_SECONDS):
            return await reading
    except TimeoutError:
        return _broken("the page timed out")
    except Error as error:
        return _explain(tab, error)


async def _load(tab: Tab, url: str) -> Visit:
    async with asyncio.timeout(settings.PAGE_TIMEOUT.total_seconds()):
        await tab.navigate(url)
        document = tab.document
        first = await _read_as_sent(tab, document)
    if not first.page.unsettled:
        return first
    visit = await _settle(tab, document, first)
    return replace(visit, passed_a_wall=first.status == PROOF_OF_WORK != visit.status)


async def _read_as_sent(tab: Tab, document: Response | None) -> Visit:
    """The server's own HTML shows a cut, which the browser would mend without a word."""
    if document is None:
        return _broken("no document came")
    try:
        html = _text_of(tab.sent or await document.body())
    except Error:
        failure = document.request.failure or ""
        if document.status >= 400:
            return _visit(document, "")
        if failure and "ERR_ABORTED" not in failure:
            return _broken(f"the page was cut short ({failure})")
        return Visit(Page(PageState.BROKEN, "the page left before it was read", unsettled=True))
    return _visit(document, html)


def _text_of(body: bytes) -> str:
    try:
        return body.decode()
    except UnicodeDecodeError:
        return decode(body)


async def _settle(tab: Tab, document: Response | None, visit: Visit, passing: PageState | None = None) -> Visit:
    """Give the page's scripts PAGE_SETTLE to fill it or to lead elsewhere. A `passing` state is waited out."""
    deadline = time.monotonic() + settings.PAGE_SETTLE.total_seconds()
    drawn_before = None
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        if tab.document is not document:
            document = await _arrived(tab)
            visit, drawn_before = await _read_as_sent(tab, document), None
            if not visit.page.unsettled:
                break
        elif drawn := await _read_as_drawn(tab):
            visit = drawn
            # Scripts may draw the results a few at a time, so the same must be seen twice.
            seen = (drawn.page.state, len(drawn.page.items), drawn.page.card and drawn.page.card.description)
            if not drawn.page.unsettled and drawn.page.state is not passing and seen == drawn_before:
                break
            drawn_before = seen
    if tab.page.url.startswith("chrome-error:") and visit.status < 400:
        return _broken("the page led to an address that did not load")
    return visit


async def _arrived(tab: Tab) -> Response | None:
    while tab.document and 300 <= tab.document.status < 400 and not tab.page.url.startswith("chrome-error:"):
        await asyncio.sleep(_POLL_SECONDS)
    return tab.document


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
    return _broken(f"a network error ({code})" if code else "the browser failed")


def _broken(detail: str) -> Visit:
    return Visit(Page(PageState.BROKEN, detail))
