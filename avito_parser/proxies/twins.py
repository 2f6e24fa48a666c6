"""Twins: proxies with one address and user, but different passwords.

One may be the other's correction. They may also both be right, since some sellers name the session in the password.
"""

from collections import defaultdict
from collections.abc import Container

from avito_parser.proxies.addresses import Address
from avito_parser.proxies.models import Proxy


class Twins:
    """The pool's proxies that a file may be correcting: those that it does not list. A blocked one stays as it is."""

    def __init__(self, known: dict[Address, Proxy], listed: Container[Address]) -> None:
        self._unlisted: dict[tuple[str, int, str], list[Proxy]] = defaultdict(list)
        for address, proxy in known.items():
            if address not in listed and not proxy.blocked_at:
                self._unlisted[proxy.host, proxy.port, proxy.username].append(proxy)
        refused = {_login(proxy) for proxy in known.values() if proxy.refuses_password}
        accepted = {_login(proxy) for proxy in known.values() if proxy.is_proven}
        self._wrong_logins = refused - accepted

    def take_those_of(self, address: Address) -> list[Proxy]:
        """Each is given once. One that was imported with no user at all is a twin too."""
        twins = []
        for username in (address.username, ""):
            twins += self._unlisted.pop((address.host, address.port, username), [])
        return [twin for twin in twins if twin.password != address.password]

    def has_wrong_password(self, twin: Proxy) -> bool:
        """It has never worked, and was refused. A list shares its password, so some were refused for the others."""
        if twin.is_proven:
            return False
        return twin.refuses_password or (bool(twin.password) and _login(twin) in self._wrong_logins)


def _login(proxy: Proxy) -> tuple[str, str]:
    return proxy.username, proxy.password
