"""Proxies out of an uploaded list or table."""

import re
from contextlib import suppress
from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext as _

from avito_parser.common.tables.columns import Layout, read_records
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.fleet import database
from avito_parser.proxies.addresses import Address, NotAnAddress, checked_address, parse_address
from avito_parser.proxies.models import Proxy

_LAYOUT = Layout(
    {
        "host": "host, хост, ip, proxy, proxies, прокси, address, адрес, server, сервер, url",
        "port": "http port, порт http, port, порт",
        "username": "username, user, login, логин, пользователь",
        "password": "password, pass, пароль",
        "scheme": "scheme, protocol, протокол",
    }
)
_COMMENT = re.compile(r"\s#.*")
_SEPARATORS = (";", ",", "|")


@transaction.atomic
def import_proxies(data: bytes, *, replace: bool = False) -> ImportReport:
    """Add the file's proxies. `replace` drops the others, but remembers the blocked ones, so that they stay blocked."""
    report = ImportReport()
    listed = _read_addresses(data, report)
    database.lock(database.FLEET_LOCK)
    known = {Address(p.scheme, p.host, p.port, p.username, p.password): p for p in Proxy.objects.all()}
    for address, row in listed.items():
        if proxy := known.get(address):
            reason = _("it is blocked, and stays so") if proxy.blocked_at else _("it is in the pool already")
            report.note("skipped", row, reason, str(proxy))
    report.added = len(Proxy.objects.bulk_create(Proxy(**asdict(each)) for each in listed if each not in known))
    if replace and listed:
        Proxy.objects.usable().filter(pk__in=[known[each].pk for each in known.keys() - listed.keys()]).delete()
    return report


def _read_addresses(data: bytes, report: ImportReport) -> dict[Address, Row]:
    listed: dict[Address, Row] = {}
    records = [(row, values) for row, values in read_records(data, _LAYOUT, report) if row.filled[0][0] != "#"]
    # A separator that ends most lines is the file's. One that ends a few is their passwords'.
    padded = sum(_typed(row).endswith(_SEPARATORS) for row, _values in records) > len(records) / 2
    for row, values in records:
        try:
            address = _address_in_columns(values) if len(values) > 1 else _address_in_line(row, padded, report)
        except BadValue as error:
            report.note("refused", row, str(error))
            continue
        if listed.setdefault(address, row) is not row:
            report.note("skipped", row, _("it repeats line %d") % listed[address].line)
    return listed


def _address_in_columns(values: dict[str, str]) -> Address:
    if values.get("port"):
        port = re.sub(r"[.,]0+$", "", values["port"])
        return checked_address(**{**values, "port": port, "scheme": values.get("scheme") or "http"})
    whole = parse_address(values["host"])
    if not (values.get("username") or values.get("scheme")) or not whole.host:
        return whole
    return checked_address(
        **{**asdict(whole), "port": str(whole.port), **{k: v for k, v in values.items() if v and k != "host"}}
    )


def _typed(row: Row) -> str:
    return _COMMENT.sub("", row.source).strip()


def _address_in_line(row: Row, padded: bool, report: ImportReport) -> Address:
    """The line as typed comes first, since a password may hold a comma or a semicolon."""
    line = _typed(row)
    bare = line.rstrip("".join(_SEPARATORS) + " ")
    spaced = ":".join(bare.split()) if row.source else ":".join(row.text.split())
    whole = [] if line.startswith('"') else [bare if padded else line, bare]
    if address := _first_address(whole):
        if len(row.cells) > 1 and any(mark in address.password for mark in _SEPARATORS):
            report.note("warning", row, _("a separator is read as part of the password: remove it if it is not"))
        elif address.password and bare != line and line.endswith(address.password + line[len(bare) :]):
            report.note(
                "warning", row, _("the separator at its end is dropped: quote the line if it is the password's")
            )
        return address
    if address := _first_address([":".join(row.filled)]):
        return address
    if address := _first_address(row.filled):
        report.note("warning", row, _("there is no header, so only the cell with the address is read"))
        return address
    return parse_address(spaced)


def _first_address(readings: list[str]) -> Address | None:
    for reading in readings:
        with suppress(NotAnAddress):
            return parse_address(reading)
    return None
