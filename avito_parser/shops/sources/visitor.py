"""A polite visit to one host: its robots.txt, its pace and its redirects."""

import asyncio
import gzip
import socket
import time
import zlib
from contextlib import suppress
from http.cookiejar import CookieJar
from io import BytesIO
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import httpx
from django.conf import settings
from protego import Protego

from avito_parser.common.http import BROWSER_HEADERS
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem, ProblemError
from avito_parser.proxies.http import tls_context

_NAT64 = ip_network("64:ff9b::/96")
_MB = 2**20
_CONNECT_SECONDS = 10
ROBOT_NAME = "avito-parser"
_MOST_REDIRECTS = 8
_PAGE_MB = 20


class SourceFailed(ProblemError):
    """The source cannot be read any further."""


class Reply(NamedTuple):
    url: str
    status: int
    charset: str | None


class Visitor:
    def __init__(self, home: str, seconds: float) -> None:
        self._home = httpx.URL(home)
        self._ends_at = time.monotonic() + seconds
        self._cookies = CookieJar()
        self._robots: dict[httpx.URL, Protego] = {}
        self._pause = settings.SHOP_INTERVAL.total_seconds()
        self._last_at = float("-inf")

    def get(self, url: str, into: IO[bytes], *, is_feed: bool = False) -> Reply:
        reply = self._follow(httpx.URL(url), into, is_feed=is_feed, obey_robots=True)
        if not httpx.codes.is_success(reply.status):
            raise _bad_status(reply)
        return reply

    def _follow(self, url: httpx.URL, into: IO[bytes], *, is_feed: bool, obey_robots: bool) -> Reply:
        for _hop in range(_MOST_REDIRECTS):
            if not on_same_host(url, self._home):
                raise SourceFailed(Problem(Code.SOURCE_OTHER_HOST, url))
            if obey_robots and not self._rules(url).can_fetch(str(url), ROBOT_NAME):
                raise SourceFailed(Problem(Code.SOURCE_FORBIDDEN, url))
            response = self._request(url, into, is_feed)
            if not response.has_redirect_location:
                return Reply(str(url), response.status_code, response.charset_encoding)
            url = url.join(response.headers["Location"])
        raise SourceFailed(Problem(Code.SOURCE_REDIRECTS, url))

    def _request(self, url: httpx.URL, into: IO[bytes], is_feed: bool) -> httpx.Response:
        starts_at = max(time.monotonic(), self._last_at + self._pause)
        seconds, most_mb = self._ends_at - starts_at, settings.SOURCE_MAX_MB
        if seconds <= 0:
            raise SourceFailed(Problem(Code.RUN_OUT_OF_TIME, url))
        if not is_feed:
            seconds, most_mb = min(seconds, settings.PAGE_TIMEOUT.total_seconds()), min(most_mb, _PAGE_MB)
        time.sleep(max(starts_at - time.monotonic(), 0))
        response = download(url, into, self._cookies, most_mb, seconds)
        self._last_at = time.monotonic()
        return response

    def _rules(self, url: httpx.URL) -> Protego:
        address = url.join("/robots.txt")
        if address not in self._robots:
            body = BytesIO()
            reply = self._follow(address, body, is_feed=False, obey_robots=False)
            # A missing file allows everything, but one that cannot be had now allows nothing.
            if reply.status >= 500 or reply.status == 429:
                raise _bad_status(reply)
            rules = self._robots[address] = Protego.parse(body.read(2**19).decode("utf-8-sig", "replace"))
            self._pause = max(self._pause, rules.crawl_delay(ROBOT_NAME) or 0)
        return self._robots[address]


def _bad_status(reply: Reply) -> SourceFailed:
    return SourceFailed(Problem(Code.SOURCE_STATUS, reply.url, reply.status))


def download(url: httpx.URL, into: IO[bytes], cookies: CookieJar, most_mb: int, seconds: float) -> httpx.Response:
    """Only a successful reply's body is written. Redirects are not followed."""
    with TemporaryFile() as raw:
        try:
            response = asyncio.run(asyncio.wait_for(_get(url, raw, cookies, most_mb), seconds))
            _unpack(raw, into, most_mb)
        except TimeoutError:
            raise SourceFailed(Problem(Code.SOURCE_TIMED_OUT, url)) from None
        except (httpx.HTTPError, httpx.InvalidURL, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise SourceFailed(Problem(Code.SOURCE_UNREADABLE, url, type(error).__name__)) from None
    return response


async def _get(url: httpx.URL, into: IO[bytes], cookies: CookieJar, most_mb: int) -> httpx.Response:
    headers = {**BROWSER_HEADERS, "Accept-Encoding": "gzip"}
    timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
    async with httpx.AsyncClient(
        headers=headers,
        cookies=cookies,
        transport=_ToCheckedAddress(verify=tls_context()),
        trust_env=False,
        timeout=timeout,
    ) as client:
        response = await client.send(client.build_request("GET", url), stream=True)
        if response.is_success:
            # Raw, because httpx would inflate a chunk whole, however large it came out.
            async for chunk in response.aiter_raw():
                _write(into, chunk, most_mb)
        await response.aclose()
    return response


class _ToCheckedAddress(httpx.AsyncHTTPTransport):
    """The client above it goes on seeing the host's name, by which cookies are kept."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, extensions = request.url, {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        *others, last = [
            httpx.Request(request.method, url.copy_with(host=address), headers=request.headers, extensions=extensions)
            for address in await checked_addresses(url)
        ]
        for each in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await super().handle_async_request(each)
        return await super().handle_async_request(last)


def _unpack(raw: IO[bytes], into: IO[bytes], most_mb: int) -> None:
    """Told by its first bytes, so that a feed kept as a .gz file is read too."""
    raw.seek(0)
    is_packed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    content = gzip.GzipFile(fileobj=raw, mode="rb") if is_packed else raw
    while chunk := content.read(_MB):
        _write(into, chunk, most_mb)
    into.seek(0)


def _write(file: IO[bytes], chunk: bytes, most_mb: int) -> None:
    if file.tell() + len(chunk) > most_mb * _MB:
        raise SourceFailed(Problem(Code.SOURCE_TOO_LARGE, most_mb))
    file.write(chunk)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        inner = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if not inner and address.is_site_local:
            return False
        address = inner or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def on_same_host(url: httpx.URL, home: httpx.URL) -> bool:
    """Shops redirect between http and https, and to or from "www.", so those count as the same."""
    same_name = url.host.removeprefix("www.") == home.host.removeprefix("www.")
    return url.scheme in ("http", "https") and same_name and url.port in (home.port, None)


async def checked_addresses(url: httpx.URL) -> list[str]:
    """Connect to these and not to the name, which may resolve differently a moment later."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise SourceFailed(Problem(Code.SOURCE_HOST_NOT_FOUND, f"“{url.host}”")) from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not (settings.ALLOW_PRIVATE_SOURCES or all(map(is_public, addresses))):
        raise SourceFailed(Problem(Code.SOURCE_PRIVATE, f"“{url.host}”"))
    return addresses
