"""A polite visit to one host: its robots.txt, its pace and its redirects."""

import time
from http.cookiejar import CookieJar
from io import BytesIO
from typing import IO, NamedTuple

import httpx
from django.conf import settings
from django.utils.translation import gettext as _
from protego import Protego

from avito_parser.shops.sources.addresses import SourceFailed, on_same_host
from avito_parser.shops.sources.download import download

ROBOT_NAME = "avito-parser"
_MOST_REDIRECTS = 8
_PAGE_MB = 20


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
                raise SourceFailed(_("%(url)s is not on the source's host.") % {"url": url})
            if obey_robots and not self._rules(url).can_fetch(str(url), ROBOT_NAME):
                raise SourceFailed(_("robots.txt forbids %(url)s.") % {"url": url})
            response = self._request(url, into, is_feed)
            if not response.has_redirect_location:
                return Reply(str(url), response.status_code, response.charset_encoding)
            url = url.join(response.headers["Location"])
        raise SourceFailed(_("%(url)s redirects without end.") % {"url": url})

    def _request(self, url: httpx.URL, into: IO[bytes], is_feed: bool) -> httpx.Response:
        starts_at = max(time.monotonic(), self._last_at + self._pause)
        seconds, most_mb = self._ends_at - starts_at, settings.SOURCE_MAX_MB
        if seconds <= 0:
            raise SourceFailed(_("The run's time was up before %(url)s.") % {"url": url})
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
    return SourceFailed(_("%(url)s answered with status %(status)d.") % {"url": reply.url, "status": reply.status})
