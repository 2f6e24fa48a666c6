"""What a real Chromium makes of each of the sandbox's behaviours."""

import asyncio
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from avito_parser.parsing.addresses import card_url, search_url
from avito_parser.parsing.browser import loading
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.session import Session
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox import walls
from avito_parser.sandbox.proxy import ProxyFault
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.sandbox.site import RETRY_AFTER_SECONDS, Behaviour

B = Behaviour
SEARCHES = {
    None: "catalog",
    B.STREAMED_AFTER_HTML: "catalog",
    B.RESULTS_AFTER_LIST: "catalog",
    B.DATES_ONLY_IN_JSON: "catalog",
    B.SKELETON: "catalog",
    B.SCRIPT_REDIRECT: "catalog",
    B.CAPTCHA: "captcha",
    B.HCAPTCHA: "captcha",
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
    B.CONDITION_ONLY_IN_JSON: "card",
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

    async def run(steps, display, password, handler):
        proxy = Proxy(scheme="http", host="127.0.0.1", port=real.server_port, username=real.username, password=password)

        async def find_handler():
            return handler

        async with async_playwright() as playwright:
            session = Session(playwright, display, proxy, find_handler)

            async def visit(url):
                await session.get_ready()
                return await session.visit(url)

            return await steps(visit)

    with tempfile.TemporaryDirectory() as scratch, closing(Display(Path(scratch))) as display:
        yield lambda steps, password=real.password, handler=None: asyncio.run(run(steps, display, password, handler))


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
    assert pages[True, B.CONDITION_ONLY_IN_JSON].card.characteristics["Состояние"] == "Новое"
    assert all(item.published_at for item in pages[False, B.DATES_ONLY_IN_JSON].items)
    assert asked_to_wait.retry_after == timedelta(seconds=RETRY_AFTER_SECONDS)


def test_a_wall_that_clears_by_itself_ends_in_the_page_and_other_walls_do_not(sandbox, browse, settings, monkeypatch):
    site, url = sandbox.site, card_url(sandbox.market.stock("1K0615301", good=1)[0].id)
    site.slow_proof_seconds, site.check_rounds = 2.5, 2

    async def meet(visit, behaviour):
        site.passes.clear()
        site.script.always(EVERYTHING, behaviour)
        met = await visit(url)
        return met.page.state, met.passed_a_wall

    async def meet_all(visit):
        assert await meet(visit, None) == ("card", False)
        settings.PAGE_TIMEOUT, settings.PAGE_SETTLE = timedelta(seconds=2), timedelta(0)
        assert await meet(visit, B.BARE_404) == ("unknown", False)
        for wall in (B.BROWSER_CHECK, B.BROWSER_CHECK_AS_302, B.SECURITY_CHECK, B.LOADING_STUB):
            assert await meet(visit, wall) == ("card", True), wall
            again = await visit(url)
            assert (again.page.state, again.passed_a_wall) == ("card", False), wall
            # A card that is left straight for a wall may get a late image through, as if it were the wall's.
            assert await meet(visit, B.BARE_404) == ("unknown", False)
        assert not [path for path in site.assets if "photo" in path]

        monkeypatch.setattr(loading, "WALL_WAIT", timedelta(hours=1))
        assert await asyncio.wait_for(meet(visit, B.IP_NOTICE), 60) == ("rate_limited", False)
        monkeypatch.setattr(loading, "WALL_WAIT", timedelta(seconds=1.2))
        site.check_rounds = 1000
        assert await meet(visit, B.BROWSER_CHECK_AS_302) == ("rate_limited", False)
        site.slow_proof_seconds = 1000
        assert await meet(visit, B.LOADING_STUB) == ("rate_limited", False)

    browse(meet_all)


def test_a_chain_of_walls_is_passed_even_if_the_handler_says_at_once_that_it_failed(sandbox, browse, settings):
    settings.PAGE_SETTLE = timedelta(0)
    sandbox.site.script.always(EVERYTHING, B.CHAIN_OF_WALLS)

    async def solve_and_deny_it(page):
        await page.click("button[name=submit]")
        await page.wait_for_function("puzzle.naturalWidth")
        await page.mouse.move(50, 340)
        await page.mouse.down()
        await page.mouse.move(250, 340)
        await page.mouse.up()
        return False

    met = browse(lambda visit: visit(search_url("1K0615301", 1)), handler=solve_and_deny_it)

    assert (met.page.state, met.passed_a_wall) == ("empty", True)
    assert "pass" in [cookie["name"] for cookie in met.cookies]
    walls = [B.BROWSER_CHECK, B.CHAIN_OF_WALLS, B.CAPTCHA_RELOADING_TWICE, B.CAPTCHA_SOLVED, None]
    assert list(dict.fromkeys(hit.behaviour for hit in sandbox.site.hits)) == walls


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


def test_a_page_that_a_wall_led_to_does_not_cut_off_the_next_load(sandbox, browse, monkeypatch):
    """Its HTML is read on its way to the tab, which is here too busy to show it at once."""
    stall = "addEventListener('pagehide', () => { for (const end = Date.now() + 900; Date.now() < end;); });"
    wall = walls.proof_of_work(0.05).replace("<script>", f"<script>{stall}")
    monkeypatch.setattr(walls, "proof_of_work", lambda seconds: wall)
    sandbox.market.stock("1K0615301", good=1)

    async def meet_both(visit):
        pages = []
        for behaviour in [B.SLOW_PROOF_OF_WORK, B.IP_NOTICE] * 4:
            sandbox.site.script.once(EVERYTHING, behaviour)
            pages.append((await visit(search_url("1K0615301", 1))).page)
        return pages

    pages = browse(meet_both)

    assert [page.state for page in pages] == ["catalog", "rate_limited"] * 4, [page.detail for page in pages]
