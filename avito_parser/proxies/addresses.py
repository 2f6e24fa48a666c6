"""A proxy's address, in the ways that sellers write it. No error repeats the text, which may hold a password."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue

DIRECT = "direct"
_SCHEMES = {"http": "http", "https": "https", "socks5": "socks5", "socks5h": "socks5", "socks4": "socks4"}
_SCHEME = re.compile(r"([A-Za-z0-9]+)://(.*)")
_PLACE = r"(?P<host>\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][A-Za-z0-9._-]{0,252}):(?P<port>[0-9]{1,6})"
_USER = r"(?P<username>[^:\s]{1,255}):(?P<password>\S{0,255})"
_FORMS = [
    re.compile(form)
    for form in (f"{_PLACE}/?", f"{_USER}@{_PLACE}/?", f"{_PLACE}:{_USER}", f"{_PLACE}@{_USER}", f"{_USER}:{_PLACE}")
]


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    host: str = ""
    port: int = 0
    username: str = ""
    password: str = field(default="", repr=False)


def parse_address(text: str) -> Address:
    if text.lower() == DIRECT:
        return Address(DIRECT)
    url = _SCHEME.fullmatch(text)
    scheme, rest = url.groups() if url else ("http", text)
    matches = [match for form in _FORMS if (match := form.fullmatch(rest))]
    if not matches:
        raise BadValue(_("write it as host:port, host:port:user:password, user:password@host:port or a URL"))
    # With a password of digits, user:password reads as host:port too. The real host has dots.
    parts = next((match for match in matches if "." in match["host"]), matches[0]).groupdict()
    if url and "@" in rest:
        parts = {name: unquote(value) for name, value in parts.items()}
    return checked_address(scheme, **parts)


def checked_address(scheme: str, host: str, port: str, username: str = "", password: str = "") -> Address:
    known_scheme = _SCHEMES.get(scheme.lower())
    if not known_scheme:
        raise BadValue(_("the kind of proxy must be http, https, socks4 or socks5"))
    if not re.fullmatch(_PLACE, f"{host}:{port}") or not _is_host(host):
        raise BadValue(_("its host or port is not valid"))
    if not 0 < int(port) < 2**16:
        raise BadValue(_("the port must be from 1 to 65535"))
    if not (username + password).isprintable():
        raise BadValue(_("its user or password holds a control character"))
    if known_scheme.startswith("socks") and username:
        raise BadValue(_("Chromium cannot use SOCKS with a password: ask the seller for the HTTP port"))
    return Address(known_scheme, host.lower(), int(port), username, password)


def _is_host(host: str) -> bool:
    if not re.fullmatch(r"[\d.]+|\[.*\]", host):
        return ".." not in host
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True
