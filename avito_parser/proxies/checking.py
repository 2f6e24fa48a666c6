"""Trying proxies without risking them: each opens a tunnel to the site, and nothing is sent through it.

No result repeats a proxy's own words, which could hold its user or password.
"""

import socket
import ssl
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models.functions import Now
from python_socks import ProxyConnectionError, ProxyError, ProxyType
from python_socks.sync.v2 import Proxy as Client

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.proxies.models import Proxy

OK = Problem(Code.CHECK_OK)
AT_ONCE = 50
_LONGEST_WAIT_SECONDS = 15
_HTTP_STATUSES = range(100, 1000)
_SUCCESSES = range(200, 300)
_WRONG_KIND = Problem(Code.CHECK_WRONG_KIND)
_HUNG_UP = Problem(Code.CHECK_HUNG_UP)


def check_proxies(proxies: Iterable[Proxy]) -> list[Proxy]:
    """Tries the proxies, and returns those that were tried, each with its `check_result`. Nothing else changes."""
    tried = [proxy for proxy in proxies if not why_skipped(proxy)]
    check = partial(_check, tls=ssl.create_default_context())
    with ThreadPoolExecutor(AT_ONCE) as threads:
        results = list(threads.map(check, tried))
    for proxy, result in zip(tried, results, strict=True):
        proxy.check_result = result
        Proxy.objects.filter(pk=proxy.pk).update(checked_at=Now(), check_result=result)
    return tried


def why_skipped(proxy: Proxy, *, proven_too: bool = True) -> Problem:
    """Why a proxy is not to be tried, if it is not."""
    if proxy.blocked_at:
        return Problem(Code.SKIPPED_BLOCKED)
    if proxy.is_direct:
        return Problem(Code.SKIPPED_DIRECT)
    if proxy.is_proven and not proven_too:
        return Problem(Code.SKIPPED_PROVEN)
    return NO_PROBLEM


def _check(proxy: Proxy, tls: ssl.SSLContext) -> Problem:
    """OK, or what is wrong with the proxy."""
    seconds = min(settings.PAGE_TIMEOUT.total_seconds(), _LONGEST_WAIT_SECONDS)
    try:
        _open_tunnel(proxy, tls, seconds)
    except ProxyError as error:
        if proxy.scheme.startswith("socks"):
            return _socks_refusal(error)
        return _http_refusal(error, proxy)
    except TimeoutError:
        return Problem(Code.CHECK_TIMED_OUT, f"{seconds:g}")
    except (ConnectionResetError, ssl.SSLEOFError):
        return _HUNG_UP
    except ssl.SSLCertVerificationError:
        return Problem(Code.CHECK_BAD_CERTIFICATE)
    except ssl.SSLError:
        return Problem(Code.CHECK_NO_TLS)
    except (socket.gaierror, UnicodeError):
        return Problem(Code.CHECK_HOST_NOT_FOUND)
    except OSError:
        return Problem(Code.CHECK_NO_CONNECTION)
    return OK


def _open_tunnel(proxy: Proxy, tls: ssl.SSLContext, seconds: float) -> None:
    """Opens a tunnel to the site, and closes it."""
    site = urlsplit(settings.AVITO_BASE_URL)
    host = (site.hostname or "").encode("idna").decode()
    usual_port = 443 if site.scheme == "https" else 80
    try:
        tunnel = _client(proxy, tls).connect(host, site.port or usual_port, timeout=seconds)
    except ProxyConnectionError as error:
        # Only the cause tells an unknown host from a silent one or a closed port.
        raise error.__cause__ or error from None
    tunnel.close()


def _client(proxy: Proxy, tls: ssl.SSLContext) -> Client:
    host = proxy.host.strip("[]")
    if proxy.scheme.startswith("socks"):
        # As with Chromium, no password is offered, and for SOCKS4 the site's name is looked up here.
        return Client(ProxyType[proxy.scheme.upper()], host, proxy.port)
    # The library sends Latin-1 and refuses a colon in the user. This makes it send what Chromium does, in UTF-8.
    credentials = f"{proxy.username}:{proxy.password}".encode().decode("latin-1")
    username, password = credentials.split(":", maxsplit=1)
    proxy_tls = tls if proxy.scheme == "https" else None
    return Client(ProxyType.HTTP, host, proxy.port, username, password, proxy_ssl=proxy_tls)


def _http_refusal(error: ProxyError, proxy: Proxy) -> Problem:
    """The result for an HTTP proxy whose answer was not 200."""
    status = error.error_code
    # The library's words for an empty answer.
    if str(error) == "Invalid proxy response":
        return _HUNG_UP
    if status not in _HTTP_STATUSES:
        return _WRONG_KIND
    if status in _SUCCESSES:
        return OK
    if status != HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return Problem(Code.CHECK_NO_TUNNEL, status)
    if proxy.username:
        return Problem(Code.CHECK_PASSWORD_REFUSED, status)
    return Problem(Code.CHECK_PASSWORD_WANTED, status)


def _socks_refusal(error: ProxyError) -> Problem:
    if error.error_code:
        return Problem(Code.CHECK_NO_SOCKS_TUNNEL, int(error.error_code))
    if "authentication method" in str(error):
        return Problem(Code.CHECK_SOCKS_PASSWORD)
    if "closed" in str(error):
        return _HUNG_UP
    return _WRONG_KIND
