from datetime import datetime
from typing import Any

from django.db.models import F, Max

from avito_parser.fleet import database
from avito_parser.fleet.models import UNTROUBLED, Worker, lease, lock_next
from avito_parser.proxies.models import Proxy


def claim_proxy(worker: Worker) -> Proxy | None:
    """Untroubled proxies go first, and among them those that served a page last."""
    order = (F("troubled_since").desc(nulls_first=True), F("last_good_at").desc(nulls_last=True), "id")
    with worker.writing():
        return lease(lock_next(Proxy.objects.usable().order_by(*order)), worker)


def record_visit(proxy: Proxy, *, good: bool, wall: bool, error: bool, cookies: list[Any] | None) -> None:
    changes: dict[str, Any] = {"last_good_at": database.now(), **UNTROUBLED} if good else {}
    if cookies is not None and cookies != proxy.cookies:
        changes["cookies"] = cookies
    proxy.write(pages=proxy.pages + good, walls=proxy.walls + wall, errors=proxy.errors + error, **changes)


def block(proxy: Proxy, problem: str) -> None:
    """For good: nothing unblocks a proxy."""
    proxy.release(blocked_at=database.now(), problem=problem, cookies=[])


def last_good_page_at() -> datetime | None:
    return Proxy.objects.aggregate(latest=Max("last_good_at"))["latest"]
