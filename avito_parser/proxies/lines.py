"""A proxy out of a line that has no header to explain it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from django.utils.translation import gettext as _

from avito_parser.common.tables.delimited import delimited_rows
from avito_parser.common.tables.report import BadValue
from avito_parser.proxies.addresses import SCHEME_WORDS, Address, NotAnAddress, no_address, parse_address, with_parts
from avito_parser.proxies.links import EXTRA, bad_link, cut_at_link

Warn = Callable[[str], None]

SEPARATORS = (";", ",", "|")
_LONGEST_LINE = 4000
_REMARK = re.compile(r"(?<=[^:])(?:\{[^{}]*\}|\[[^\[\]]*[^!-~][^\[\]]*\]|(?<=\s)\([^()]*\))$")
_EXTRA_COLUMNS = re.compile(rf"(?:\s*[;,|\t]\s*(?:{EXTRA}))+$")
_EXTRA_FIELDS = re.compile(rf"([^:]+:\d+:[^:]+:[^:]+)(?::(?:{EXTRA}))+")
_SECOND_PROXY = re.compile(r"\d(?:\.\d+){3}:\d")
_SCHEME_FIELDS = (
    re.compile(rf"(?P<scheme>{SCHEME_WORDS})(?!://)[:;,|\s]+(?P<rest>.+)"),
    re.compile(rf"(?P<rest>.+?)[:;,|\s]+(?P<scheme>{SCHEME_WORDS})"),
)
_HOST = re.compile(r"(?:\S*(?:@|://))?(?:\d+(?:\.\d+){3}|[\w.-]+\.[A-Za-z]{2,63}|\[[0-9A-Fa-f:]+\])(?::\d+(?:\D.*)?)?")
_LINK_IN_A_PASSWORD = re.compile(r"https?:/|[\[|;,:](?:[\w-]+\.)+\w{1,63}(?::\d+)?/\S", re.IGNORECASE)


def read_line(line: str, warn: Warn, padded: bool = False) -> tuple[Address, str]:
    """The address and its link. `padded` says that a separator at the end is the file's, not the password's."""
    if len(line) > _LONGEST_LINE:
        raise BadValue(_("it is too long to be a proxy"))
    cut = cut_at_link(line)
    if cut.doubtful:
        warn(_("a separator is read as part of the change-IP link: put the link in [ ] if it is not"))
    proxy = _without_remarks(_bare(cut.proxy) if padded and not cut.link else cut.proxy, warn)
    after = cut.remark.strip("]:;,| \t")
    address = _with_scheme(f"{proxy} {after}" if re.fullmatch(SCHEME_WORDS, after) else proxy, warn)
    if _LINK_IN_A_PASSWORD.search(address.password):
        raise bad_link()
    return address, cut.link


def _bare(line: str) -> str:
    return line.rstrip("".join(SEPARATORS) + " \t")


def _without_extras(line: str) -> str:
    if (extra := _EXTRA_COLUMNS.search(_bare(line))) and not _is_last_of_four(line):
        # The mark that parts this column parts the others too.
        return line[: extra.start()].replace(extra[0].strip(" ")[0], "\t")
    return fields[1] if (fields := _EXTRA_FIELDS.fullmatch(line)) else line


def _without_remarks(typed: str, warn: Warn) -> str:
    if (line := _without_extras(typed)) != typed:
        warn(_("there is no header, so only the cell with the address is read"))
    while remark := _REMARK.search(line):
        line = line[: remark.start()]
        if line == _bare(line) and re.fullmatch("[!-~]+", remark[0]) and not _ends_with_the_port(line):
            warn(_("what is in braces is read as a remark: if it is the password's, write user:password@host:port"))
        line = _bare(line)
    return line


def _is_last_of_four(line: str) -> bool:
    """In host;port;user;password the last is a password, even if it looks like a date or a word."""
    fields = _fields(line)
    return len(fields) == 4 and fields[1].isdecimal() and not re.fullmatch(EXTRA, fields[2])


def _ends_with_the_port(line: str) -> bool:
    return bool(re.search(r"[@/][\w.-]+:\d+$|^[\w.-]+:\d+$", line))


def _with_scheme(line: str, warn: Warn) -> Address:
    """A user or a password may be "http" too, so it is the scheme only if the rest is a whole proxy."""
    for form in _SCHEME_FIELDS:
        if (parts := form.fullmatch(_bare(line))) and not (form is _SCHEME_FIELDS[1] and _is_user_last(parts["rest"])):
            with suppress(NotAnAddress):
                address = _address(parts["rest"], warn)
                return address if "://" in parts["rest"] else with_parts(address, scheme=parts["scheme"])
    return _address(line, warn)


def _is_user_last(line: str) -> bool:
    return len(fields := _fields(line)) == 3 and fields[1].isdecimal() and ":" not in fields[2]


def _address(line: str, warn: Warn) -> Address:
    """The line as typed comes first, since a password may hold a comma or a semicolon."""
    bare = _bare(line)
    address = None if line.startswith('"') else _first_address([line, bare])
    if not address or any(mark in address.username for mark in SEPARATORS):
        return _address_in_fields(_fields(bare), warn)
    has_separator = any(mark in address.password for mark in SEPARATORS)
    if has_separator and _SECOND_PROXY.search(address.password):
        return _address_in_fields(_fields(bare), warn)
    # What ends a line may as well be a further field, or a remark that was cut short.
    last = address.password if line.endswith(address.password) else ""
    if has_separator or any(mark in last for mark in ":{["):
        warn(_("a separator is read as part of the password: remove it if it is not"))
    return address


def _fields(line: str) -> list[str]:
    cells = next(delimited_rows([line])).filled
    return cells if len(cells) != 1 else cells[0].split()


def _address_in_fields(fields: list[str], warn: Warn) -> Address:
    """Only as many fields as make an address, so that no later column joins the password."""
    schemes = [each for each in fields if re.fullmatch(SCHEME_WORDS, each)] if len(fields) > 4 else []
    fields = [each for each in fields if each not in schemes[:1]]
    readings = [(run, address) for run in _runs(fields) if (address := _first_address([":".join(run)]))]
    if not readings:
        raise no_address()
    run, address = max(readings, key=lambda reading: bool(reading[1].username))
    if len(run) < len(fields):
        if address.username.isdecimal() and len(run) > 1:
            raise BadValue(_("its columns cannot be told apart: add a header"))
        warn(_("there is no header, so only the cell with the address is read"))
    return with_parts(address, scheme=schemes[0]) if schemes else address


def _runs(fields: list[str]) -> Iterator[list[str]]:
    """Those that begin at the host, the shortest first, and then those with the user and the password before it."""
    hosts = [index for index, each in enumerate(fields) if _HOST.fullmatch(each)]
    for host in sorted(hosts, key=lambda index: not re.search(r"\d\.\d+\.\d|:\d", fields[index]))[:1] or [0]:
        yield from (fields[host:end] for end in range(host + 1, host + 5))
        if host == 2 or (host == 1 and ":" in fields[0]):
            yield from (fields[:end] for end in (host + 1, host + 2))


def _first_address(readings: list[str]) -> Address | None:
    for reading in readings:
        with suppress(NotAnAddress):
            return parse_address(reading)
    return None
