"""Trying proxies without risking them: each opens a tunnel to the site, and nothing is sent through it.

No result repeats a proxy's own words, which could hold its user or password.
"""

import asyncio
import base64
import re
import socket
import ssl
from asyncio import StreamReader, StreamWriter
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models.functions import Now
from python_socks import ProxyConnectionError, ProxyError, ProxyType
from python_socks.async_.asyncio import Proxy as Socks

from avito_parser.common.text import gettext_noop
from avito_parser.proxies.models import Proxy

OK = gettext_noop("ok")
AT_ONCE = 50
_LONGEST_WAIT_SECONDS = 15
_WRONG_KIND = gettext_noop("it does not answer as this kind of proxy")
_HUNG_UP = gettext_noop("it hung up")


def check_proxies(proxies: Iterable[Proxy]) -> list[Proxy]:
    """Those that were tried, each with its `check_result`. Nothing else about a proxy changes."""
    tried = [proxy for proxy in proxies if not why_skipped(proxy)]
    for proxy, result in zip(tried, asyncio.run(_check_all(tried)), strict=True):
        proxy.check_result = result
        Proxy.objects.filter(pk=proxy.pk).update(checked_at=Now(), check_result=result)
    return tried


def why_skipped(proxy: Proxy, *, proven_too: bool = True) -> str:
    """Empty for a proxy that is to be tried."""
    if proxy.blocked_at:
        return gettext_noop("it is blocked")
    if proxy.is_direct:
        return gettext_noop("it is this machine's own connection")
    return "" if proven_too or not proxy.is_proven else "it has served pages: add --all to try it"


async def _check_all(proxies: list[Proxy]) -> list[str]:
    room, tls = asyncio.Semaphore(AT_ONCE), ssl.create_default_context()

    async def in_turn(proxy: Proxy) -> str:
        async with room:
            return await _check(proxy, tls if proxy.scheme == "https" else None)

    return await asyncio.gather(*map(in_turn, proxies))


async def _check(proxy: Proxy, tls: ssl.SSLContext | None) -> str:
    seconds = min(settings.PAGE_TIMEOUT.total_seconds(), _LONGEST_WAIT_SECONDS)
    site = urlsplit(settings.AVITO_BASE_URL)
    host, port = site.hostname or "", site.port or (443 if site.scheme == "https" else 80)
    try:
        async with asyncio.timeout(seconds):
            if proxy.scheme.startswith("socks"):
                return await _ask_socks(host, port, proxy)
            reader, writer = await asyncio.open_connection(proxy.host.strip("[]"), proxy.port, ssl=tls)
            try:
                return await _ask_http(reader, writer, host, port, proxy)
            finally:
                writer.transport.abort()
    except TimeoutError:
        return gettext_noop("no answer within %s s") % f"{seconds:g}"
    except ssl.SSLCertVerificationError:
        return gettext_noop("its certificate is not trusted")
    except ssl.SSLError:
        return ": ".join([gettext_noop("it does not speak TLS"), gettext_noop("try it as http")])
    except (socket.gaierror, UnicodeError):
        return gettext_noop("the host name is not found")
    except (asyncio.IncompleteReadError, ConnectionResetError):
        return _HUNG_UP
    except asyncio.LimitOverrunError:
        return _WRONG_KIND
    except OSError:
        return gettext_noop("it cannot be connected to")


async def _ask_http(reader: StreamReader, writer: StreamWriter, host: str, port: int, proxy: Proxy) -> str:
    target = f"[{host}]:{port}" if ":" in host else f"{host.encode('idna').decode()}:{port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.username:
        credentials = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
        lines.append(f"Proxy-Authorization: Basic {credentials}")
    writer.write("\r\n".join([*lines, "", ""]).encode())
    answer = re.match(rb"HTTP/1\.[01] +(\d{3})", await reader.readuntil(b"\n"))
    if not answer:
        return _WRONG_KIND
    status = int(answer[1])
    if status == 407 and proxy.username:
        return gettext_noop("it refuses the password (%s)") % status
    if status == 407:
        return gettext_noop("it wants a password (%s)") % status
    return OK if 200 <= status < 300 else gettext_noop("it opens no tunnel to the site (%s)") % status


async def _ask_socks(host: str, port: int, proxy: Proxy) -> str:
    # As with Chromium, no password is offered, and for SOCKS4 the site's name is looked up here.
    socks = Socks(ProxyType[proxy.scheme.upper()], proxy.host.strip("[]"), proxy.port)
    try:
        (await socks.connect(host, port)).close()
    except ProxyConnectionError as error:
        raise error.__cause__ or error from None
    except ProxyError as error:
        if error.error_code:
            return gettext_noop("it opens no tunnel to the site (SOCKS %s)") % int(error.error_code)
        if "authentication method" in str(error):
            return gettext_noop("it wants a password, which Chromium cannot give to SOCKS")
        return _HUNG_UP if "closed" in str(error) else _WRONG_KIND
    return OK
