"""One request: to a checked address, bounded in size and in time."""

import asyncio
import gzip
import zlib
from http.cookiejar import CookieJar
from tempfile import TemporaryFile
from typing import IO

import httpx
from django.utils.translation import gettext as _

from avito_parser.common.http import BROWSER_HEADERS
from avito_parser.shops.http import tls_context
from avito_parser.shops.sources.addresses import SourceFailed, checked_addresses

_MB = 2**20
_CONNECT_SECONDS = 10


def download(url: httpx.URL, into: IO[bytes], cookies: CookieJar, most_mb: int, seconds: float) -> httpx.Response:
    """Only a successful reply's body is written. Redirects are not followed."""
    with TemporaryFile() as raw:
        try:
            response = asyncio.run(asyncio.wait_for(_get(url, raw, cookies, most_mb), seconds))
            _unpack(raw, into, most_mb)
        except TimeoutError:
            raise SourceFailed(_("%(url)s did not answer in time.") % {"url": url}) from None
        except (httpx.HTTPError, httpx.InvalidURL, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise SourceFailed(
                _("%(url)s could not be read (%(error)s).") % {"url": url, "error": type(error).__name__}
            ) from None
    return response


async def _get(url: httpx.URL, into: IO[bytes], cookies: CookieJar, most_mb: int) -> httpx.Response:
    headers = {**BROWSER_HEADERS, "Host": url.netloc.decode(), "Accept-Encoding": "gzip"}
    timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
    async with httpx.AsyncClient(
        headers=headers, cookies=cookies, verify=tls_context(), trust_env=False, timeout=timeout
    ) as client:
        response = await _open(client, url)
        if response.is_success:
            # Raw, because httpx would inflate a chunk whole, however large it came out.
            async for chunk in response.aiter_raw():
                _write(into, chunk, most_mb)
        await response.aclose()
    return response


async def _open(client: httpx.AsyncClient, url: httpx.URL) -> httpx.Response:
    *others, last = [
        client.build_request("GET", url.copy_with(host=address), extensions={"sni_hostname": url.raw_host.decode()})
        for address in await checked_addresses(url)
    ]
    for request in others:
        try:
            return await client.send(request, stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            continue
    return await client.send(last, stream=True)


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
        raise SourceFailed(_("The reply is larger than %(size)d MB.") % {"size": most_mb})
    file.write(chunk)
