"""A proxy out of a row of a seller's table."""

import re

from django.utils.translation import gettext as _

from avito_parser.common.tables.columns import Layout
from avito_parser.proxies.addresses import SCHEME_WORDS, Address, checked_address, with_parts
from avito_parser.proxies.lines import Warn, read_line
from avito_parser.proxies.links import LINK, checked_link, cut_at_link

_HOST = r"\b(?:host(?:name)?|хост|ip(?:v4)?|server|сервер)\b"
_PORT = r"port\b|\bports\b|\bпорты?\b"
# The first that fits a heading names its column. Most words also occur in the headings of other columns.
_HEADINGS = {
    "": r"\b(?:дата|date|time|время|интервал|interval|country|страна|внешний|выходной|external|exit|real|out|id)\b",
    "link": r"ссылк|link|смен|change|rotat|ротац|reset|reboot|refresh|перезагр|\bapi\b",
    "host": r"(?:ip|host|хост|адрес|address|server|сервер|proxy|прокси) ?: ?(?:port|порт)|^(?:ip|host) port$",
    "port": rf"(?<!sup|ans)(?<!ex|im)(?:{_PORT})",
    "username": r"\b(?:user(?:name)?|login|логин|пользовател[ья]|auth|credentials|авторизация)\b",
    "password": r"\b(?:pass(?:word|wd)?|pwd|пароль)\b",
    "scheme": r"\b(?:scheme|protocols?|proto|протоколы?|схема)\b",
    "type": r"\b(?:type|тип)\b",
    "ip": _HOST,
    "proxy": r"\b(?:proxy|proxies|прокси)\b",
    "address": r"\b(?:address|адрес|url)\b",
    "bare": rf"^(?:{SCHEME_WORDS})$",
}
# Kinds of proxy that are no protocol: "IPv4", "mobile", or any Russian word.
_SOLD_AS = re.compile(r"ip ?v[46]|mobil|resid|shared|privat|dedic|static|datac|isp|lte|[345]g|[а-яё]", re.IGNORECASE)


def _column_names(cells: list[str]) -> list[str]:
    """The name of each column, if the row is a header."""
    # A row with a port in it is a proxy, even if its user is "user".
    if any(re.fullmatch(r"\d{2,5}", cell) for cell in cells):
        return []
    return [_column_name(cell) for cell in cells]


def _column_name(heading: str) -> str:
    """Our name for a heading. That of a host or a port has its protocol before it, as in "socks_port"."""
    # "proxyPort" and "proxy_port" are two words.
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", heading[:200]).casefold()
    name = _first_fitting_name(words)
    if name not in ("host", "ip", "proxy", "address", "port", "bare"):
        return name
    if name == "port" and "http" in words and "socks" in words:
        return name
    if "http" in words:
        return f"http_{name}"
    if "socks" in words:
        return f"socks_{name}"
    return name


def _first_fitting_name(words: str) -> str:
    for name, pattern in _HEADINGS.items():
        if re.search(pattern, words):
            return name
    return ""


LAYOUT = Layout(
    {
        "host": "http_host, host, ip, http_ip, http_proxy, proxy, http_address, address, socks_host, socks_proxy",
        "port": "http_port, port, http_bare, http_proxy",
        "socks_port": "socks_port, socks_bare",
        "username": "username",
        "password": "password",
        "scheme": "scheme",
        "type": "type",
        "link": "link",
        # Where "address" and "URL" are both there, either may be the link.
        "address": "address",
    },
    rename=_column_names,
    unsplit=LINK,
)


def read_columns(values: dict[str, str], cells: list[str], warn: Warn) -> tuple[Address, str]:
    """The address and its link."""
    host = values["host"]
    if LINK.match(host):
        host = values.get("address", "")
    port, scheme = _port_and_scheme(values, warn)
    username, password, joined_link = _credentials(values)
    after_ipv6 = host.rpartition("]")[2]
    host_has_port = re.search(r":\d+(?:\D|$)", after_ipv6)
    if port and not host_has_port:
        address = checked_address(scheme or "http", host, port, username, password)
    else:
        address, link_after_host = read_line(host or port, warn)
        address = with_parts(address, scheme=scheme, username=username, password=password)
        joined_link = joined_link or link_after_host
    return address, _link(values, cells) or joined_link


def _port_and_scheme(values: dict[str, str], warn: Warn) -> tuple[str, str]:
    """The port to use, and its scheme. Of two ports the HTTP one is taken, since only it can have a password."""
    port = _port(values.get("port", ""))
    socks_port = _port(values.get("socks_port", ""))
    scheme = values.get("scheme") or _scheme_in_type(values.get("type", ""), warn)
    if not socks_port.isdecimal():
        return port, scheme
    is_socks = scheme.lower().startswith("socks")
    if port and is_socks:
        return port, "http"
    if port:
        return port, scheme
    if is_socks:
        return socks_port, scheme
    return socks_port, "socks5"


def _port(cell: str) -> str:
    """The port in a cell. A spreadsheet may have written it as 8 080 or 8080.0, and a dash stands for none."""
    if re.fullmatch(r"\d\d?[ ,.]\d{3}", cell):
        return re.sub(r"\D", "", cell)
    return re.sub(r"[.,]0+$|^[-—–]$", "", cell)


def _scheme_in_type(kind: str, warn: Warn) -> str:
    """The protocol in the "type" column, if any. Some sellers write it there, and others "IPv4" or "mobile"."""
    if scheme := re.search(rf"\b(?:{SCHEME_WORDS})", kind):
        return scheme[0]
    if kind and not _SOLD_AS.search(kind):
        warn(_("its type is not understood, and is left out"))
    return ""


def _credentials(values: dict[str, str]) -> tuple[str, str, str]:
    """The user, the password, and a link that follows the password in its cell."""
    username = values.get("username", "")
    password = values.get("password", "")
    if not password:
        username, _colon, password = username.partition(":")
    link = LINK.search(password)
    if not link:
        return username, password, ""
    if link.start() == 0:
        # The cell is a link, with no password.
        return username, "", ""
    cut = cut_at_link(password)
    return username, cut.proxy, cut.link


def _link(values: dict[str, str], cells: list[str]) -> str:
    """The change-IP link: from its own column, or else from the first cell that looks like one."""
    named = values.get("link", "").removeprefix("[")
    # A column of that name may also hold a dash, or "every 5 minutes".
    if re.search(r"://|\w\.\w+(?::\d+)?[/?]", named):
        return _link_in_cell(values["link"])
    for cell in cells:
        is_url_with_path = re.match(r"\w+://[\w.-]+/\w", cell)
        if is_url_with_path or LINK.match(cell.removeprefix("[")):
            return _link_in_cell(cell)
    return ""


def _link_in_cell(cell: str) -> str:
    link = re.split(r"[\s{]", cell, maxsplit=1)[0]
    if link.startswith("["):
        link = link[1:].removesuffix("]")
    return checked_link(link)
