"""A proxy out of a line that has no header to explain it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.common.tables.delimited import delimited_rows
from avito_parser.common.tables.report import BadValue
from avito_parser.proxies.addresses import SCHEME_WORDS, Address, NotAnAddress, no_address, parse_address, with_parts
from avito_parser.proxies.links import EXTRA, bad_link, cut_at_link

Warn = Callable[[str], None]

SEPARATORS = (";", ",", "|")
_LONGEST_LINE = 4000
# A remark at the line's end: "{Moscow}", "[для Авито]" or " (mobile)".
_REMARK = re.compile(r"(?<=[^:])(?:\{[^{}]*\}|\[[^\[\]]*[^!-~][^\[\]]*\]|(?<=\s)\([^()]*\))$")
# Columns after the proxy that are no part of it, such as the date in "host:80:user:pass;2025-01-31".
_EXTRA_COLUMNS = re.compile(rf"(?:\s*[;,|\t]\s*(?:{EXTRA}))+$")
# The same after colons: "host:80:user:pass:2025-01-31".
_EXTRA_FIELDS = re.compile(rf"([^:]+:\d+:[^:]+:[^:]+)(?::(?:{EXTRA}))+")
# An IP address with a port, inside what would be a password.
_SECOND_PROXY = re.compile(r"\d(?:\.\d+){3}:\d")
# The scheme as a field of its own: "socks5;host:80" and "host:80 socks5".
_SCHEME_FIRST = re.compile(rf"(?P<scheme>{SCHEME_WORDS})(?!://)[:;,|\s]+(?P<rest>.+)")
_SCHEME_LAST = re.compile(rf"(?P<rest>.+?)[:;,|\s]+(?P<scheme>{SCHEME_WORDS})")
# A field that holds a host, alone or with more: "10.0.0.1", "user:pass@proxy.example:80" or "[::1]:80".
_HOST = re.compile(r"(?:\S*(?:@|://))?(?:\d+(?:\.\d+){3}|[\w.-]+\.[A-Za-z]{2,63}|\[[0-9A-Fa-f:]+\])(?::\d+(?:\D.*)?)?")
# Part of an IP address, or a port. A field without either may be a user with a dot in the name.
_SURELY_A_HOST = re.compile(r"\d\.\d+\.\d|:\d")
# "host:80", "user:pass@host:80" or "http://host:80".
_ENDS_WITH_THE_PORT = re.compile(r"[@/][\w.-]+:\d+$|^[\w.-]+:\d+$")
# What is left of a change-IP link that was not cut off: "https:/" or ";example.com/change".
_LINK_IN_A_PASSWORD = re.compile(r"https?:/|[\[|;,:](?:[\w-]+\.)+\w{1,63}(?::\d+)?/\S", re.IGNORECASE)
# The host, the port, the user and the password.
_FIELDS_OF_A_PROXY = 4


class _Reading(NamedTuple):
    """An address, and how many of a line's fields it took."""

    address: Address
    fields_used: int


def read_line(line: str, warn: Warn, padded: bool = False) -> tuple[Address, str]:
    """The address and its link. `padded` says that a separator at the end is the file's, not the password's."""
    if len(line) > _LONGEST_LINE:
        raise BadValue(_("it is too long to be a proxy"))
    cut = cut_at_link(line)
    if cut.doubtful:
        warn(_("a separator is read as part of the change-IP link: put the link in [ ] if it is not"))
    proxy = cut.proxy
    if padded and not cut.link:
        proxy = _bare(proxy)
    proxy = _without_remarks(proxy, warn)
    after_link = cut.remark.strip("]:;,| \t")
    if re.fullmatch(SCHEME_WORDS, after_link):
        proxy = f"{proxy} {after_link}"
    address = _with_scheme(proxy, warn)
    if _LINK_IN_A_PASSWORD.search(address.password):
        raise bad_link()
    return address, cut.link


def _bare(line: str) -> str:
    """The line without separators and spaces at its end."""
    return line.rstrip("".join(SEPARATORS) + " \t")


def _without_extras(line: str) -> str:
    """The line without the further columns that some sellers add, such as a date."""
    extras = _EXTRA_COLUMNS.search(_bare(line))
    if extras and not _is_last_of_four(line):
        # The mark that parts this column parts the others too.
        separator = extras[0].strip(" ")[0]
        return line[: extras.start()].replace(separator, "\t")
    if fields := _EXTRA_FIELDS.fullmatch(line):
        return fields[1]
    return line


def _without_remarks(typed: str, warn: Warn) -> str:
    """The line without further columns, and without remarks in brackets."""
    line = _without_extras(typed)
    if line != typed:
        warn(_("there is no header, so only the cell with the address is read"))
    while remark := _REMARK.search(line):
        line = line[: remark.start()]
        is_attached = line == _bare(line)
        fits_a_password = re.fullmatch("[!-~]+", remark[0])
        if is_attached and fits_a_password and not _ENDS_WITH_THE_PORT.search(line):
            warn(_("what is in braces is read as a remark: if it is the password's, write user:password@host:port"))
        line = _bare(line)
    return line


def _is_last_of_four(line: str) -> bool:
    """Whether the line is host;port;user;password. Then the last is a password, even if it looks like a date."""
    fields = _fields(line)
    if len(fields) != _FIELDS_OF_A_PROXY:
        return False
    _host, port, user, _password = fields
    return port.isdecimal() and not re.fullmatch(EXTRA, user)


def _with_scheme(line: str, warn: Warn) -> Address:
    """The address in a line that may have its scheme as the first or the last field.

    A user or a password may be "http" too, so it is the scheme only if the rest is a whole proxy.
    """
    for form in (_SCHEME_FIRST, _SCHEME_LAST):
        parts = form.fullmatch(_bare(line))
        if not parts:
            continue
        rest = parts["rest"]
        if form is _SCHEME_LAST and _is_user_last(rest):
            continue
        with suppress(NotAnAddress):
            address = _address(rest, warn)
            if "://" in rest:
                return address
            return with_parts(address, scheme=parts["scheme"])
    return _address(line, warn)


def _is_user_last(line: str) -> bool:
    """Whether the line is host;port;user, so that what follows it is the password."""
    fields = _fields(line)
    if len(fields) != 3:
        return False
    _host, port, user = fields
    return port.isdecimal() and ":" not in user


def _address(line: str, warn: Warn) -> Address:
    """The address in a line, read whole or else by its fields.

    The whole line comes first, since a password may hold a comma or a semicolon.
    """
    bare = _bare(line)
    address = None
    if not line.startswith('"'):
        address = _parsed(line) or _parsed(bare)
    if not address or _has_separator(address.username):
        return _address_in_fields(_fields(bare), warn)
    password = address.password
    if _has_separator(password) and _SECOND_PROXY.search(password):
        return _address_in_fields(_fields(bare), warn)
    # What ends a line may as well be a further field, or a remark that was cut short.
    has_doubtful_end = line.endswith(password) and any(mark in password for mark in ":{[")
    if _has_separator(password) or has_doubtful_end:
        warn(_("a separator is read as part of the password: remove it if it is not"))
    return address


def _has_separator(text: str) -> bool:
    return any(mark in text for mark in SEPARATORS)


def _fields(line: str) -> list[str]:
    """The line's filled cells, or its words if it is all one cell."""
    row = next(delimited_rows([line]))
    cells = row.filled
    if len(cells) == 1:
        return cells[0].split()
    return cells


def _address_in_fields(fields: list[str], warn: Warn) -> Address:
    """The address in a line's fields. It takes only as many as it needs, so that no later one joins the password."""
    scheme = _scheme_among(fields)
    if scheme:
        fields = [field for field in fields if field != scheme]
    address, fields_used = _best_reading(fields)
    if fields_used < len(fields):
        if address.username.isdecimal() and fields_used > 1:
            raise BadValue(_("its columns cannot be told apart: add a header"))
        warn(_("there is no header, so only the cell with the address is read"))
    if scheme:
        return with_parts(address, scheme=scheme)
    return address


def _scheme_among(fields: list[str]) -> str | None:
    """The field that names the scheme. Among four fields or fewer, such a word may be the user or the password."""
    if len(fields) <= _FIELDS_OF_A_PROXY:
        return None
    for field in fields:
        if re.fullmatch(SCHEME_WORDS, field):
            return field
    return None


def _best_reading(fields: list[str]) -> _Reading:
    """The first reading that has a user, or else the first of all."""
    readings = []
    for run in _runs(fields):
        if address := _parsed(":".join(run)):
            readings.append(_Reading(address, len(run)))
    if not readings:
        raise no_address()
    for reading in readings:
        if reading.address.username:
            return reading
    return readings[0]


def _runs(fields: list[str]) -> Iterator[list[str]]:
    """The runs of neighbouring fields that may make an address.

    First come those that begin at the host, shortest first, and then those with the user and the password before it.
    """
    host = _index_of_host(fields)
    for length in range(1, _FIELDS_OF_A_PROXY + 1):
        yield fields[host : host + length]
    follows_credentials = host == 2 or (host == 1 and ":" in fields[0])
    if follows_credentials:
        yield fields[: host + 1]
        yield fields[: host + 2]


def _index_of_host(fields: list[str]) -> int:
    candidates = [index for index, field in enumerate(fields) if _HOST.fullmatch(field)]
    for index in candidates:
        if _SURELY_A_HOST.search(fields[index]):
            return index
    return min(candidates, default=0)


def _parsed(text: str) -> Address | None:
    try:
        return parse_address(text)
    except NotAnAddress:
        return None
