"""Proxies out of an uploaded list or table."""

import re
from dataclasses import asdict, dataclass
from functools import partial

from django.db import transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from avito_parser.common.tables.columns import read_records
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.fleet import database
from avito_parser.fleet.models import UNTROUBLED
from avito_parser.proxies.addresses import Address
from avito_parser.proxies.columns import LAYOUT, read_columns
from avito_parser.proxies.lines import SEPARATORS, read_line
from avito_parser.proxies.models import Proxy, Sign
from avito_parser.proxies.twins import Twins

_COMMENT = re.compile(r"\s#.*")
_QUOTED_CELL = re.compile(r'(?:^|[;,|\t])"[^"]*"(?:[;,|\t]|$)')


@dataclass(repr=False)
class _Listed:
    """Where a proxy stands in the file, and its change-IP link."""

    row: Row
    link: str


@transaction.atomic
def import_proxies(data: bytes, *, replace: bool = False) -> ImportReport:
    """Add the file's proxies. `replace` drops the others, but remembers the blocked ones, so that they stay blocked."""
    report = ImportReport()
    listed = _read_proxies(data, report)
    database.lock(database.FLEET_LOCK)
    known = {_address_of(proxy): proxy for proxy in Proxy.objects.all()}
    _drop_wrong_twins(listed, known, report)
    new = []
    for address, entry in listed.items():
        if proxy := known.get(address):
            reason = _meet_again(proxy, entry.link)
            report.note("skipped", entry.row, reason, str(proxy))
        else:
            new.append(Proxy(**asdict(address), change_link=entry.link))
    Proxy.objects.bulk_create(new)
    report.added = len(new)
    if replace and listed:
        unlisted = [proxy.pk for address, proxy in known.items() if address not in listed]
        Proxy.objects.usable().filter(pk__in=unlisted).delete()
    return report


def _address_of(proxy: Proxy) -> Address:
    return Address(proxy.scheme, proxy.host, proxy.port, proxy.username, proxy.password)


def _drop_wrong_twins(listed: dict[Address, _Listed], known: dict[Address, Proxy], report: ImportReport) -> None:
    """Delete each proxy with a refused password that the file corrects. The corrected one inherits its link."""
    twins = Twins(known, listed.keys())
    dropped: list[int] = []
    for address, entry in listed.items():
        proxy = known.get(address)
        if proxy and proxy.blocked_at:
            continue
        for twin in twins.take_those_of(address):
            if twins.has_wrong_password(twin):
                dropped.append(twin.pk)
                report.note("warning", entry.row, _("it replaces %s, whose password was refused") % twin)
                has_link = entry.link or (proxy and proxy.change_link)
                if not has_link:
                    entry.link = twin.change_link
            elif not proxy:
                advice = _("%s has the same address and another password, and stays. Delete it if that is wrong")
                report.note("warning", entry.row, advice % twin)
    Proxy.objects.filter(pk__in=dropped).delete()


def _meet_again(proxy: Proxy, link: str) -> str:
    """Give a known proxy its new link, if there is one. Returns what to tell the operator."""
    reason = _("it is blocked, and stays so") if proxy.blocked_at else _("it is in the pool already")
    if link in ("", proxy.change_link):
        return reason
    row = Proxy.objects.filter(pk=proxy.pk)
    row.update(change_link=link, link_called_at=None, addresses_refused=0)
    # It was resting for the old link's fault.
    row.usable().filter(last_sign=Sign.LINK_FAILED).update(ready_at=Now(), last_sign="", **UNTROUBLED)
    return "; ".join([reason, _("its change-IP link is updated")])


def _read_proxies(data: bytes, report: ImportReport) -> dict[Address, _Listed]:
    listed: dict[Address, _Listed] = {}
    records = []
    for row, values in read_records(data, LAYOUT, report):
        is_comment = row.filled[0].startswith("#")
        if not is_comment:
            records.append((row, values))
    # A separator that ends most lines is the file's. One that ends a few is their passwords'.
    ending_in_a_separator = sum(_typed(row).endswith(SEPARATORS) for row, _values in records)
    padded = ending_in_a_separator > len(records) / 2
    for row, values in records:
        try:
            address, link = _read_row(row, values, padded, report)
        except BadValue as error:
            report.note("refused", row, str(error))
            continue
        first = listed.setdefault(address, _Listed(row, link))
        if first.row is not row:
            first.link = first.link or link
            report.note("skipped", row, _("it repeats line %d") % first.row.line)
    return listed


def _read_row(row: Row, values: dict[str, str], padded: bool, report: ImportReport) -> tuple[Address, str]:
    """A row's address and link: from its columns if the file has a header, or else from its line."""
    warn = partial(report.note, "warning", row)
    if len(values) > 1:
        address, link = read_columns(values, row.cells, warn)
    else:
        is_quoted = row.source.endswith('"')
        address, link = read_line(_typed(row), warn, padded and not is_quoted)
    if link and not address.host:
        raise BadValue(_("direct cannot have a change-IP link"))
    if padded and address.password and not link and _typed(row)[:-1].endswith(f":{address.password}"):
        warn(_("the separator at its end is dropped: quote the line if it is the password's"))
    return address, link


def _typed(row: Row) -> str:
    """The line as typed. Cells that a workbook or quotes have set apart are kept apart by tabs."""
    if row.source and not _QUOTED_CELL.search(row.source):
        return _COMMENT.sub("", row.source).strip()
    return "\t".join(row.filled)
