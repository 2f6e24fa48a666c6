"""Asking for a probe, and telling what came of it."""

from typing import Any

from django.db import transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.articles.numbers import check_number
from avito_parser.batches.failures import kept_files
from avito_parser.batches.holdups import no_usable_proxy
from avito_parser.common.errors import OperatorError
from avito_parser.common.problems import decode
from avito_parser.common.tables.report import BadValue
from avito_parser.fleet import database
from avito_parser.parsing.models import Probe
from avito_parser.parsing.probing import FIELDS, has_succeeded
from avito_parser.proxies.models import Proxy

_KEPT_PROBES = 50
_FIELD_NAMES = {
    "title": gettext_lazy("title"),
    "price": gettext_lazy("price"),
    "snippet": gettext_lazy("snippet"),
    "description": gettext_lazy("description"),
    "characteristics": gettext_lazy("characteristics"),
    "views_total": gettext_lazy("views"),
    "seller": gettext_lazy("seller"),
    "location": gettext_lazy("location"),
    "published_at": gettext_lazy("date as shown"),
}


@transaction.atomic
def request_probe(number: str) -> Probe:
    """One that is still waiting for the same number serves again, so a double click costs no second search."""
    try:
        check_number(number := number.strip())
    except BadValue as error:
        raise OperatorError(_("That is no part number: %s.") % error) from error
    database.lock(database.FLEET_LOCK)
    usable = Proxy.objects.usable()
    if not usable.exists():
        raise OperatorError(no_usable_proxy().text)
    if not usable.filter(ready_at__lte=Now()).exists():
        usable.update(ready_at=Now())
    Probe.objects.filter(pk__in=Probe.objects.order_by("-id")[_KEPT_PROBES:]).delete()
    return Probe.objects.get_or_create(number=number, finished_at=None)[0]


def describe_visits(probe: Probe) -> list[dict[str, Any]]:
    return [_describe(visit) | kept_files(visit["label"]) for visit in probe.visits]


def conclude(probe: Probe) -> str:
    """Of one that has finished."""
    if has_succeeded(probe):
        return _("Everything that the answer and the demand need was read.")
    if probe.visits[-1]["fields"]:
        return _("A field that is needed is missing, so the site may have changed. Report it with the kept pages.")
    if not probe.visits[-1]["problem"]:
        return _("The search found nothing, so no field could be read. Try a number that is surely on sale.")
    return _("The probe did not get through: %s.") % decode(probe.visits[-1]["problem"])


def _describe(visit: dict[str, Any]) -> dict[str, Any]:
    needed = FIELDS[visit["page"]]
    said = [str(decode(visit["problem"])), visit["passed_a_wall"] and _("a wall was met and passed")]
    if visit["page"] == "search" and not visit["problem"]:
        said.append(_("listings: %(count)s") % {"count": visit["listings"]})
    fields = [
        {"name": name, "title": _FIELD_NAMES[name], "read": visit["fields"][name], "needed": needed[name]}
        for name in needed
        if visit["fields"]
    ]
    what = _("Search page") if visit["page"] == "search" else _("Card")
    return visit | {"what": what, "said": "; ".join(filter(None, said)), "fields": fields}
