"""Mobile proxies, whose address is changed by calling a link. Proxies that share a link are one modem.

The link is a secret, and the seller's answer may repeat it, so neither reaches a log or a problem's text.
"""

import asyncio
import logging
from datetime import timedelta

import httpx
from asgiref.sync import sync_to_async
from django.conf import settings

from avito_parser.common.http import BROWSER_HEADERS
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet import database
from avito_parser.fleet.models import Worker
from avito_parser.proxies.link_answers import problem_in
from avito_parser.proxies.models import Proxy, Sign

logger = logging.getLogger(__name__)

LINK_SECONDS = 30
_LONGEST_ABSENCE = timedelta(seconds=90)
_LONGEST_ANSWER = 2**14


def may_be_away(proxy: Proxy) -> bool:
    """Whether the modem was told to change a moment ago, and has served no page since."""
    called_at = proxy.link_called_at
    if not called_at or (proxy.last_good_at and proxy.last_good_at > called_at):
        return False
    return database.now() - called_at < _LONGEST_ABSENCE


def reread_link(proxy: Proxy) -> None:
    """A worker holds its proxy for hours, and an import may meanwhile add or correct the link."""
    proxy.check_lease()
    proxy.refresh_from_db(fields=["change_link", "link_called_at", "addresses_refused"])


async def change_address(me: Worker, proxy: Proxy) -> bool:
    """False if it is too soon to call the link. If the call fails, the proxy rests."""
    if not await sync_to_async(_take_turn)(me, proxy):
        return False
    problem = await _call(proxy.change_link)
    logger.info("%s: %s", proxy, problem.english or "its address is being changed")
    await sync_to_async(_note_call)(me, proxy, problem)
    return True


def _take_turn(me: Worker, proxy: Proxy) -> bool:
    """Noted beforehand, so that the interval holds even if this worker dies during the call."""
    with me.writing():
        reread_link(proxy)
        modem = Proxy.objects.filter(change_link=proxy.change_link)
        if modem.filter(link_called_at__gt=database.now() - settings.IP_CHANGE_INTERVAL).exists():
            return False
        proxy.write(link_called_at=database.now())
        return True


def _note_call(me: Worker, proxy: Proxy, problem: Problem) -> None:
    with me.writing():
        proxy.write(link_called_at=database.now(), wants_new_address=False)
        if problem:
            # After its rest it first tries the address that it has, which the site may have forgiven.
            proxy.write(last_sign=Sign.LINK_FAILED)
            proxy.postpone(problem)


async def _call(link: str) -> Problem:
    """What went wrong, if anything. It goes from this machine: through the proxy, the change would cut it off."""
    client = httpx.AsyncClient(headers=BROWSER_HEADERS, follow_redirects=True, timeout=None, trust_env=False)
    try:
        async with asyncio.timeout(LINK_SECONDS), client, client.stream("GET", link) as response:
            text = await anext(response.aiter_text(_LONGEST_ANSWER), "")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, TimeoutError):
        return Problem(Code.LINK_SILENT)
    return problem_in(response.status_code, text)
