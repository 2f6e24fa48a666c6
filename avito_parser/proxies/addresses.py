"""A proxy's address, in the ways that sellers write it. No error repeats the text, which may hold a password."""

import ipaddress
import re
from dataclasses import asdict, dataclass, field
from urllib.parse import unquote

from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue

DIRECT = "direct"
_SCHEME_WORD = r"http ?\(s\)|http/s\b|https?|socks(?: ?4/5| ?5h?| ?4)?"
# One protocol or several, as in "HTTP(S)/SOCKS5".
SCHEME_WORDS = rf"(?i:(?:{_SCHEME_WORD})(?: ?[/,+&] ?(?:{_SCHEME_WORD})){{0,3}})"
_SCHEME = re.compile(r"([A-Za-z0-9()]+)://(.*)")
# "proxy.example:8080" or "[::1]:8080".
_PLACE = r"(?P<host>\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][A-Za-z0-9._-]{0,252}):(?P<port>[0-9]{1,6})"
_USER = r"(?P<username>[^:\s]{1,255}):(?P<password>\S{0,255})"
_URL_FORM = re.compile(f"{_USER}@{_PLACE}/?")
_FORMS = [
    re.compile(f"{_PLACE}/?"),
    _URL_FORM,
    re.compile(f"{_PLACE}:{_USER}"),
    re.compile(f"{_PLACE}@{_USER}"),
    re.compile(f"{_USER}:{_PLACE}"),
]
# A % that does not open the escape of a printable character.
_BARE_PERCENT = re.compile("%(?![2-9A-Fa-f][0-9A-Fa-f])")
_LONGEST_CREDENTIAL = 255


class NotAnAddress(BadValue):
    """The text has none of the forms, as against having one with a wrong part."""


@dataclass(frozen=True, slots=True)
class Address:
    """Where a proxy is, and how to sign in to it. The direct connection has only the scheme DIRECT."""

    scheme: str
    host: str = ""
    port: int = 0
    username: str = ""
    password: str = field(default="", repr=False)


def parse_address(text: str) -> Address:
    """The address in a text that holds nothing else."""
    if text.lower() == DIRECT:
        return Address(DIRECT)
    scheme = "http"
    url = _SCHEME.fullmatch(text)
    if url:
        scheme, text = url.groups()
    matches = []
    for form in _FORMS:
        if match := form.fullmatch(text):
            matches.append(match)
    if not matches:
        raise no_address()
    best = max(matches, key=_likelihood)
    parts = best.groupdict()
    if url and best.re is _URL_FORM:
        parts = {name: _unescaped(value) for name, value in parts.items()}
    return checked_address(scheme, **parts)


def _likelihood(match: re.Match[str]) -> tuple[bool, bool]:
    """A sort key for the readings of one text.

    With a password of digits, user:password reads as host:port too. The real host is an IP address, or has dots.
    """
    host = match["host"]
    return _is_ip_address(host), "." in host


def no_address() -> NotAnAddress:
    return NotAnAddress(_("write it as host:port, host:port:user:password, user:password@host:port or a URL"))


def with_parts(address: Address, **parts: str) -> Address:
    """The address with those of the parts that are not empty."""
    if not address.host:
        return address
    fields = asdict(address)
    fields["port"] = str(address.port)
    for name, value in parts.items():
        if value:
            fields[name] = value
    return checked_address(**fields)


def checked_address(scheme: str, host: str, port: str, username: str = "", password: str = "") -> Address:
    """An address of these parts. Raises BadValue for one that Chromium could not use."""
    known_scheme = _known_scheme(scheme.lower())
    if not re.fullmatch(_PLACE, f"{host}:{port}") or not _is_host(host):
        raise BadValue(_("its host or port is not valid"))
    if not 0 < int(port) < 2**16:
        raise BadValue(_("the port must be from 1 to 65535"))
    if not (username + password).isprintable():
        raise BadValue(_("its user or password holds a control character"))
    if max(len(username), len(password)) > _LONGEST_CREDENTIAL:
        raise BadValue(_("its user or password is longer than %d characters") % _LONGEST_CREDENTIAL)
    if password and not username:
        raise BadValue(_("it has a password but no user"))
    if known_scheme.startswith("socks") and username:
        raise BadValue(_("Chromium cannot use SOCKS with a password: ask the seller for the HTTP port"))
    return Address(known_scheme, host.lower(), int(port), username, password)


def _known_scheme(words: str) -> str:
    """The one scheme to use for a seller's words.

    To a seller "HTTP(S)" is a plain proxy that carries https too. Of several kinds, only HTTP takes a password.
    """
    if not re.fullmatch(SCHEME_WORDS, words):
        raise BadValue(_("the kind of proxy must be http, https, socks4 or socks5"))
    if words == "https":
        return "https"
    if "http" in words:
        return "http"
    if "4" in words and "5" not in words:
        return "socks4"
    return "socks5"


def _unescaped(value: str) -> str:
    """A part of a URL without its escapes. Sellers often leave a password unescaped, so a % may stand for itself."""
    if _BARE_PERCENT.search(value):
        return value
    try:
        return unquote(value, errors="strict")
    except UnicodeDecodeError:
        return value


def _is_host(host: str) -> bool:
    looks_like_an_ip_address = re.fullmatch(r"[\d.]+|\[.*\]", host)
    if looks_like_an_ip_address:
        return _is_ip_address(host)
    return ".." not in host


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True
