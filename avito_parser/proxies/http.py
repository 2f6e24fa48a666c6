"""What all requests through the pool share, other than the browsers'."""

import ssl
from functools import cache

import httpx

from avito_parser.proxies.models import Proxy


def proxy_for_httpx(proxy: Proxy | None) -> httpx.Proxy | None:
    if not proxy or proxy.is_direct:
        return None
    return httpx.Proxy(proxy.server, auth=(proxy.username, proxy.password) if proxy.username else None)


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, so all sessions share them."""
    return httpx.create_ssl_context()
