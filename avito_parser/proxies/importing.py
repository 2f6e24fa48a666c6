"""Proxies out of an uploaded list or table."""

import re
from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext as _

from avito_parser.common.tables.columns import Layout, read_records
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.fleet import database
from avito_parser.proxies.addresses import Address, checked_address, parse_address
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
_COMMENT = re.compile(r"\s+#.*")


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
    for row, values in read_records(data, _LAYOUT, report):
        if row.filled[0].startswith("#"):
            continue
        try:
            address = _address_in_columns(values) if len(values) > 1 else _address_in_line(row)
        except BadValue as error:
            report.note("refused", row, str(error))
            continue
        if listed.setdefault(address, row) is not row:
            report.note("skipped", row, _("it repeats line %d") % listed[address].line)
    return listed


def _address_in_columns(values: dict[str, str]) -> Address:
    if values.get("port"):
        return checked_address(**{**values, "scheme": values.get("scheme") or "http"})
    whole = parse_address(values["host"])
    if not (values.get("username") or values.get("scheme")) or not whole.host:
        return whole
    return checked_address(
        **{**asdict(whole), "port": str(whole.port), **{k: v for k, v in values.items() if v and k != "host"}}
    )


def _address_in_line(row: Row) -> Address:
    """The line as typed comes first, since a password may hold a comma or a semicolon."""
    line = _COMMENT.sub("", row.source)
    padded = len(row.filled) == 1 and (row.cells[0] == "" or row.cells[-1] == "")
    readings = [] if padded or '"' in line[:1] else [line]
    readings += [":".join(row.filled), *row.filled, ":".join(line.split())]
    errors = []
    for reading in readings:
        try:
            return parse_address(reading)
        except BadValue as error:
            errors.append(error)
    raise errors[0]
