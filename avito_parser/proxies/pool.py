from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import F, Max, Q
from django.db.models.functions import Now

from avito_parser.common.problems import Problem
from avito_parser.fleet import database
from avito_parser.fleet.models import UNTROUBLED, Worker, lease, lock_next
from avito_parser.proxies.models import Proxy


def claim_proxy(worker: Worker) -> Proxy | None:
    """Untroubled proxies go first, and among them those that served a page last.

    A modem has one address, so while one of its proxies is in use or rests, the others wait.
    """
    order = (F("troubled_since").desc(nulls_first=True), F("last_good_at").desc(nulls_last=True), "id")
    usable = Proxy.objects.usable()
    busy = usable.filter(Q(worker__isnull=False) | Q(ready_at__gt=Now())).exclude(change_link="")
    with worker.writing():
        database.lock("proxies")
        return lease(lock_next(usable.exclude(change_link__in=busy.values("change_link")).order_by(*order)), worker)


def has_proxy_within(wait: timedelta) -> bool:
    """Whether some proxy can load a page so soon: neither it nor its modem rests, or awaits a turn at its link."""
    then = database.now() + wait
    usable = Proxy.objects.usable()
    awaits_link = Q(wants_new_address=True, link_called_at__gt=then - settings.IP_CHANGE_INTERVAL)
    away = usable.filter(Q(ready_at__gt=then) | awaits_link)
    modems_away = away.exclude(change_link="").values("change_link")
    return usable.exclude(pk__in=away).exclude(change_link__in=modems_away).exists()


def record_visit(
    proxy: Proxy, *, good: bool, wall: bool, error: bool, cookies: list[Any] | None, **changes: Any
) -> None:
    if good:
        changes |= {"last_good_at": database.now(), **UNTROUBLED}
    if cookies is not None and cookies != proxy.cookies:
        changes["cookies"] = cookies
    proxy.write(pages=proxy.pages + good, walls=proxy.walls + wall, errors=proxy.errors + error, **changes)


def block(proxy: Proxy, problem: Problem) -> None:
    """For good: nothing unblocks a proxy."""
    proxy.release(blocked_at=database.now(), problem=problem, cookies=[])


def last_good_page_at() -> datetime | None:
    return Proxy.objects.aggregate(latest=Max("last_good_at"))["latest"]
