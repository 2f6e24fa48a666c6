"""Which addresses a source may lead to."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

_NAT64 = ip_network("64:ff9b::/96")


class SourceFailed(Exception):
    """Its text is for the operator."""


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
        raise SourceFailed(_("The host %(host)s is not found.") % {"host": url.host}) from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not (settings.ALLOW_PRIVATE_SOURCES or all(map(is_public, addresses))):
        raise SourceFailed(
            _("%(host)s is a private address. Set ALLOW_PRIVATE_SOURCES=on to read it.") % {"host": url.host}
        )
    return addresses
