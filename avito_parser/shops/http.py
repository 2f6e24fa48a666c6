"""What all requests to shops share."""

import ssl
from functools import cache

import httpx

from avito_parser.common.http import BROWSER_HEADERS
from avito_parser.proxies.models import Proxy

__all__ = ["BROWSER_HEADERS", "proxy_for_httpx", "tls_context"]


def proxy_for_httpx(proxy: Proxy | None) -> httpx.Proxy | None:
    if not proxy or proxy.is_direct:
        return None
    return httpx.Proxy(proxy.server, auth=(proxy.username, proxy.password) if proxy.username else None)


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, so all sessions share them."""
    return httpx.create_ssl_context()
