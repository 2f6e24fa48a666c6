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

from avito_parser.common.text import gettext_noop
from avito_parser.proxies.models import Proxy

OK = gettext_noop("ok")
AT_ONCE = 50
_LONGEST_WAIT_SECONDS = 15
_WRONG_KIND = gettext_noop("it does not answer as this kind of proxy")
_NO_SOCKS_TUNNEL = gettext_noop("it opens no tunnel to the site (SOCKS %s)")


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
            reader, writer = await asyncio.open_connection(proxy.host.strip("[]"), proxy.port, ssl=tls)
            try:
                if proxy.scheme == "socks5":
                    return await _ask_socks5(reader, writer, host, port)
                if proxy.scheme == "socks4":
                    return await _ask_socks4(reader, writer, host, port)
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
        return gettext_noop("it hung up")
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


async def _ask_socks5(reader: StreamReader, writer: StreamWriter, host: str, port: int) -> str:
    writer.write(b"\x05\x01\x00")  # version 5, offering one way in: no password
    version, method = await reader.readexactly(2)
    if version != 5:
        return _WRONG_KIND
    if method:
        return gettext_noop("it wants a password, which Chromium cannot give to SOCKS")
    name = host.encode("idna")
    writer.write(b"\x05\x01\x00\x03" + bytes([len(name)]) + name + port.to_bytes(2))  # connect, by name
    _version, code = await reader.readexactly(2)
    return _NO_SOCKS_TUNNEL % code if code else OK


async def _ask_socks4(reader: StreamReader, writer: StreamWriter, host: str, port: int) -> str:
    # SOCKS4 takes only an address, so the name is looked up here, as Chromium does.
    address = await asyncio.to_thread(socket.gethostbyname, host)
    writer.write(b"\x04\x01" + port.to_bytes(2) + socket.inet_aton(address) + b"\x00")
    version, code = await reader.readexactly(2)
    if version:
        return _WRONG_KIND
    return OK if code == 90 else _NO_SOCKS_TUNNEL % code
