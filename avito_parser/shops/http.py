"""What all requests to shops share."""

import ssl
from functools import cache

import httpx

from avito_parser.proxies.models import Proxy

BROWSER_HEADERS = {
    "User-Agent": (
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
    ),
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "ru-RU,ru;q=0.9,en;q=0.8",
}


def proxy_for_httpx(proxy: Proxy | None) -> httpx.Proxy | None:
    if not proxy or proxy.is_direct:
        return None
    return httpx.Proxy(proxy.server, auth=(proxy.username, proxy.password) if proxy.username else None)


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, so all sessions share them."""
    return httpx.create_ssl_context()
