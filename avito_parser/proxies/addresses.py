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
_PLACE = r"(?P<host>\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][A-Za-z0-9._-]{0,252}):(?P<port>[0-9]{1,6})"
_USER = r"(?P<username>[^:\s]{1,255}):(?P<password>\S{0,255})"
_URL_FORM = f"{_USER}@{_PLACE}/?"
_FORMS = {
    form: re.compile(form)
    for form in (f"{_PLACE}/?", _URL_FORM, f"{_PLACE}:{_USER}", f"{_PLACE}@{_USER}", f"{_USER}:{_PLACE}")
}
_LONGEST_CREDENTIAL = 255


class NotAnAddress(BadValue):
    """The text has none of the forms, as against having one with a wrong part."""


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
    matches = [match for form in _FORMS.values() if (match := form.fullmatch(rest))]
    if not matches:
        raise no_address()
    # With a password of digits, user:password reads as host:port too. The real host is an IP address, or has dots.
    best = max(matches, key=lambda match: (_is_ip_address(match["host"]), "." in match["host"]))
    parts = best.groupdict()
    if url and best.re is _FORMS[_URL_FORM]:
        parts = {name: _unescaped(value) for name, value in parts.items()}
    return checked_address(scheme, **parts)


def no_address() -> NotAnAddress:
    return NotAnAddress(_("write it as host:port, host:port:user:password, user:password@host:port or a URL"))


def with_parts(address: Address, **parts: str) -> Address:
    """The address with those of the parts that are not empty."""
    given = {name: value for name, value in parts.items() if value}
    return checked_address(**{**asdict(address), "port": str(address.port), **given}) if address.host else address


def checked_address(scheme: str, host: str, port: str, username: str = "", password: str = "") -> Address:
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
    """To a seller "HTTP(S)" is a plain proxy that carries https too. Of several kinds, only HTTP takes a password."""
    if not re.fullmatch(SCHEME_WORDS, words):
        raise BadValue(_("the kind of proxy must be http, https, socks4 or socks5"))
    if "http" in words:
        return "https" if words == "https" else "http"
    return "socks4" if "4" in words and "5" not in words else "socks5"


def _unescaped(value: str) -> str:
    """Sellers often leave a password unescaped, and then its % stands for itself."""
    try:
        return value if re.search("%(?![2-9A-Fa-f][0-9A-Fa-f])", value) else unquote(value, errors="strict")
    except UnicodeDecodeError:
        return value


def _is_host(host: str) -> bool:
    return _is_ip_address(host) if re.fullmatch(r"[\d.]+|\[.*\]", host) else ".." not in host


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True
