"""What a real Chromium makes of each of the sandbox's behaviours."""

import asyncio
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from avito_parser.parsing.addresses import card_url, search_url
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.session import Session
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.proxy import ProxyFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import RETRY_AFTER_SECONDS, Behaviour

B = Behaviour
SEARCHES = {
    None: "catalog",
    B.STREAMED_AFTER_HTML: "catalog",
    B.RESULTS_AFTER_LIST: "catalog",
    B.SKELETON: "catalog",
    B.SCRIPT_REDIRECT: "catalog",
    B.CAPTCHA: "captcha",
    B.PROOF_OF_WORK: "catalog",
    B.IP_NOTICE: "rate_limited",
    B.FORBIDDEN: "blocked",
    B.FORBIDDEN_WITHOUT_BODY: "blocked",
    B.SERVER_ERROR: "server_error",
    B.SERVER_ERROR_WITHOUT_BODY: "server_error",
    B.CUT: "broken",
    B.CUT_WITHOUT_LENGTH: "broken",
    B.HANG: "broken",
    B.ENDLESS_SCRIPT: "broken",
    B.REDESIGN: "unknown",
}
CARDS = {
    B.CARD_ONLY_IN_JSON: "card",
    B.CARD_WITHOUT_VIEWS: "card",
    B.CLOSED: "removed",
    B.GONE: "removed",
    B.CUT_WITHOUT_LENGTH: "broken",
    B.SKELETON: "card",
}

pytestmark = pytest.mark.parametrize("sandbox", ["http", "https"], indirect=True)


@pytest.fixture
def browse(sandbox, settings):
    """Runs `steps(visit)` in a browser on the sandbox's first proxy."""
    settings.AVITO_BASE_URL = sandbox.site.url
    settings.PAGE_INTERVAL, settings.PAGE_TIMEOUT, settings.PAGE_SETTLE = (timedelta(seconds=s) for s in (0, 5, 4))
    real = sandbox.proxies[0]

    async def run(steps, display, password):
        proxy = Proxy(scheme="http", host="127.0.0.1", port=real.server_port, username=real.username, password=password)
        async with async_playwright() as playwright:
            session = Session(playwright, display, proxy)

            async def visit(url):
                await session.get_ready()
                return await session.visit(url)

            return await steps(visit)

    with tempfile.TemporaryDirectory() as scratch, closing(Display(Path(scratch))) as display:
        yield lambda steps, password=real.password: asyncio.run(run(steps, display, password))


def test_each_behaviour_is_read_for_what_it_is_and_spoils_no_later_page(sandbox, browse):
    ads = sandbox.market.stock("1K0615301", good=7)

    async def meet_all(visit):
        met = {}
        for url, behaviours in ((search_url("1K0615301", 1), SEARCHES), (card_url(ads[0].id), CARDS)):
            for behaviour in behaviours:
                sandbox.site.script.once(EVERYTHING, behaviour)
                met[behaviours is CARDS, behaviour] = (await visit(url)).page
        sandbox.site.script.once(EVERYTHING, B.RETRY_AFTER)
        return met, await visit(url)

    pages, asked_to_wait = browse(meet_all)

    assert {behaviour: pages[False, behaviour].state for behaviour in SEARCHES} == SEARCHES
    assert {behaviour: pages[True, behaviour].state for behaviour in CARDS} == CARDS
    assert {tuple(item.id for item in page.items) for page in pages.values()} == {(), tuple(ad.id for ad in ads)}
    assert pages[True, B.CARD_WITHOUT_VIEWS].card.views_total is None
    assert asked_to_wait.retry_after == timedelta(seconds=RETRY_AFTER_SECONDS)


def test_a_refused_password_is_told_from_other_proxy_faults(sandbox, browse):
    url = search_url("1K0615301", 1)

    async def meet_faults(visit):
        states = []
        for sandbox.proxies[0].fault in (ProxyFault.HANG_UP, ProxyFault.BAD_GATEWAY, ProxyFault.FORBIDDEN, None):
            states.append((await visit(url)).page.state)
        return states

    refused = browse(lambda visit: visit(url), password="wrong")
    assert (refused.page.state, refused.status) == ("blocked", 407)
    # Over http a proxy's own error cannot be told from the site's.
    in_between = ["broken", "broken"] if url.startswith("https") else ["server_error", "blocked"]
    assert browse(meet_faults) == ["broken", *in_between, "empty"]
