"""Requests to one shop: a session for each proxy, a pace, and rests for the proxies that it refuses."""

import asyncio
import time
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.utils import timezone
from socksio import SOCKSError

from avito_parser.common.http import BROWSER_HEADERS, retry_after
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem, ProblemError
from avito_parser.proxies.health import is_refusal, rest_after
from avito_parser.proxies.http import proxy_for_httpx, tls_context
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import ShopRest
from avito_parser.shops.pages.values import ShopPage, ShopState
from avito_parser.shops.search.shop import PageMissing, SearchFailed, Shop

REQUESTS_PER_PROXY = 2
_ATTEMPTS = 5
_REDIRECTS = 5
_LARGEST_PAGE = 20 * 2**20
_LONGEST_HOLD_SECONDS = 30
# httpx lets a SOCKS library's errors through as they are.
_PROXY_ERRORS = (httpx.ProxyError, httpx.ConnectError, SOCKSError)
_WALLS = {ShopState.CAPTCHA: Problem(Code.SHOP_CAPTCHA), ShopState.BLOCKED: Problem(Code.SHOP_WALL)}


class AllResting(Exception):
    """No proxy can be used soon. The query stays pending."""


class GivesWay(Exception):
    """The page hung, or was refused with no other proxy ready, so other numbers go first. The query stays pending."""


class _Refused(ProblemError):
    def __init__(
        self, problem: Problem, wait: timedelta = timedelta(0), *, by_proxy: bool = False, by_server: bool = False
    ) -> None:
        super().__init__(problem)
        self.wait, self.by_proxy, self.by_server = wait, by_proxy, by_server


class _Hung(_Refused):
    """No whole page came in time."""


@dataclass
class _Session:
    proxy: Proxy | None
    client: httpx.AsyncClient
    ready_at: float = 0
    refusals: int = 0
    in_flight: int = 0
    used_at: float = 0


class ShopClient:
    def __init__(self, shop: Shop, proxies: list[Proxy | None], rests: list[ShopRest]) -> None:
        self._shop = shop
        self._sessions = [_Session(proxy, self._open(proxy)) for proxy in proxies]
        self._next_request_at = 0.0
        resting = {rest.proxy_id: rest for rest in rests}
        for session in self._sessions:
            if rest := resting.get(session.proxy.pk if session.proxy else None):
                session.ready_at = time.monotonic() + (rest.until - timezone.now()).total_seconds()
                session.refusals = rest.refusals

    async def fetch(self, address: str, tries: dict[str, int] | None = None) -> ShopPage:
        """`tries` holds the refusals of each address. Whoever keeps it from turn to turn gets GivesWay, not a wait."""
        counts = {} if tries is None else tries
        while True:
            session = await self._take_session()
            try:
                page = await self._read(session, address)
            except _Refused as refusal:
                await self._note_refusal(session, refusal, address, counts)
                if tries is not None and isinstance(refusal, _Hung):
                    raise GivesWay from None
            else:
                await self._recover(session)
                return page
            finally:
                session.in_flight -= 1
            if tries is not None and all(each.ready_at > time.monotonic() for each in self._sessions):
                raise GivesWay

    async def _note_refusal(self, session: _Session, refusal: _Refused, address: str, counts: dict[str, int]) -> None:
        before = counts.get(address, 0)
        # Finding that a proxy is dead costs the number no try.
        counts[address] = before + (session.refusals > 0 or not refusal.by_proxy)
        # A page that hangs or answers 5xx again is its own trouble, so the proxy's rest does not grow.
        session.refusals = max(1, session.refusals + (not (before and refusal.by_server)))
        await self._rest(session, refusal)
        if counts[address] >= _ATTEMPTS:
            ending = Problem(Code.LAST_TRY, _ATTEMPTS)
            raise SearchFailed(Problem(Code.BOTH, refusal.problem, ending)) from None

    async def aclose(self) -> None:
        await asyncio.gather(*(session.client.aclose() for session in self._sessions))

    def _open(self, proxy: Proxy | None) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            http2=True,
            proxy=proxy_for_httpx(proxy),
            verify=tls_context(),
            headers=BROWSER_HEADERS,
            cookies=dict(self._shop.cookies),
            timeout=None,
            trust_env=False,
        )

    async def _take_session(self) -> _Session:
        """Waits for the host's turn and a free proxy: an untroubled one first, and then the one used longest ago."""
        while True:
            now = time.monotonic()
            if min(session.ready_at for session in self._sessions) > now + _LONGEST_HOLD_SECONDS:
                raise AllResting
            free = [each for each in self._sessions if each.ready_at <= now and each.in_flight < REQUESTS_PER_PROXY]
            if free and now >= self._next_request_at:
                session = min(free, key=lambda each: (each.in_flight, each.refusals > 0, each.used_at))
                session.in_flight, session.used_at = session.in_flight + 1, now
                self._next_request_at = now + settings.SHOP_INTERVAL.total_seconds()
                return session
            await asyncio.sleep(max(self._next_request_at - now, 0.02))

    async def _read(self, session: _Session, address: str) -> ShopPage:
        try:
            async with asyncio.timeout(settings.PAGE_TIMEOUT.total_seconds()):
                response, html = await self._get(session, address)
        except (httpx.HTTPError, httpx.InvalidURL, OSError, SOCKSError) as error:
            problem = Problem(Code.NETWORK_ERROR, type(error).__name__)
            if isinstance(error, TimeoutError):
                raise _Hung(problem, by_server=True) from None
            raise _Refused(problem, by_proxy=isinstance(error, _PROXY_ERRORS)) from None
        status = response.status_code
        if is_refusal(status):
            wait = retry_after(response.headers.get("retry-after", ""))
            raise _Refused(Problem(Code.STATUS, status), wait, by_proxy=status == 407, by_server=status >= 500)
        page = self._shop.read(html, str(response.url))
        if page.state in _WALLS:
            raise _Refused(_WALLS[page.state])
        if page.state is ShopState.UNKNOWN:
            failure = PageMissing if status == 404 else SearchFailed
            raise failure(Problem(Code.UNKNOWN_PAGE, status))
        return page

    async def _get(self, session: _Session, address: str) -> tuple[httpx.Response, str]:
        for _ in range(_REDIRECTS):
            async with session.client.stream("GET", self._on_own_host(address)) as response:
                if not response.next_request:
                    return response, await _text_within_cap(response)
                address = str(response.next_request.url)
        raise SearchFailed(Problem(Code.TOO_MANY_REDIRECTS))

    def _on_own_host(self, address: str) -> str:
        """Whatever host a link or a redirect names, only the shop's is ever asked."""
        base, parts = urlsplit(self._shop.base_url()), urlsplit(address)
        return parts._replace(scheme=base.scheme, netloc=base.netloc, fragment="").geturl()

    async def _rest(self, session: _Session, refusal: _Refused) -> None:
        wait = rest_after(session.refusals, refusal.wait)
        session.ready_at = max(session.ready_at, time.monotonic() + wait.total_seconds())
        until = timezone.now() + timedelta(seconds=session.ready_at - time.monotonic())
        if not session.proxy or await Proxy.objects.filter(pk=session.proxy.pk).aexists():
            values = {"until": until, "refusals": session.refusals, "problem": refusal.problem}
            await ShopRest.objects.aupdate_or_create(values, shop=self._shop.name, proxy=session.proxy)

    async def _recover(self, session: _Session) -> None:
        if session.refusals and session.ready_at <= time.monotonic():
            session.refusals = 0
            await ShopRest.objects.filter(shop=self._shop.name, proxy=session.proxy).adelete()


async def _text_within_cap(response: httpx.Response) -> str:
    pieces, size = [], 0
    async for piece in response.aiter_text():
        pieces.append(piece)
        if (size := size + len(piece)) > _LARGEST_PAGE:
            raise SearchFailed(Problem(Code.PAGE_TOO_LARGE))
    return "".join(pieces)
