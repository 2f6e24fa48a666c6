from datetime import datetime

from django.db.models import F, Max

from avito_parser.fleet import database
from avito_parser.fleet.models import UNTROUBLED, Worker, lease, lock_next
from avito_parser.proxies.models import Proxy


def claim_proxy(worker: Worker) -> Proxy | None:
    """Untroubled proxies go first, and among them those that served a page last."""
    order = (F("troubled_since").desc(nulls_first=True), F("last_good_at").desc(nulls_last=True), "id")
    with worker.writing():
        return lease(lock_next(Proxy.objects.usable().order_by(*order)), worker)


def record_good_page(proxy: Proxy) -> None:
    proxy.write(last_good_at=database.now(), **UNTROUBLED)


def block(proxy: Proxy, problem: str) -> None:
    """For good. The machine's own connection only rests."""
    if proxy.is_direct:
        proxy.postpone(problem)
    else:
        proxy.release(blocked_at=database.now(), problem=problem)


def last_good_page_at() -> datetime | None:
    return Proxy.objects.aggregate(latest=Max("last_good_at"))["latest"]
