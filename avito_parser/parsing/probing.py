"""A probe: one search and one card. A browser worker takes it before any task, and also during a pause."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models.functions import Now

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem, encode
from avito_parser.fleet import database
from avito_parser.fleet.models import Worker, lease, lock_next
from avito_parser.parsing.addresses import card_url, search_url
from avito_parser.parsing.models import Probe
from avito_parser.parsing.outcomes import describe_unexpected
from avito_parser.parsing.pages.values import Advert, Page, PageState
from avito_parser.parsing.visits import Visit
from avito_parser.proxies.health import Fate, judge_proxy
from avito_parser.proxies.models import Proxy, Sign
from avito_parser.proxies.pool import has_proxy_within

# For each field, whether the answer or the demand needs it.
FIELDS = {
    "search": {
        "title": True,
        "price": True,
        "snippet": False,
        "seller": False,
        "location": False,
        "published_at": False,
    },
    "card": {
        **{"title": True, "price": True, "description": True, "characteristics": True, "views_total": True},
        **{"seller": False, "location": False, "published_at": False},
    },
}
# Somebody is waiting for the result.
_MOST_MISSES = 4
_PATIENCE = timedelta(seconds=45)
_LONGEST_WAIT_FOR_A_PROXY = timedelta(seconds=10)


def claim_probe(me: Worker) -> Probe | None:
    waiting = Probe.objects.filter(finished_at=None).order_by("id")
    if not waiting.exists():
        return None
    with me.writing():
        return lease(lock_next(waiting), me)


def probe_url(probe: Probe) -> str:
    return card_url(probe.listing_id) if probe.listing_id else search_url(probe.number, 1)


def note_visit(probe: Probe, visit: Visit, proxy: Proxy) -> str:
    """Call inside `worker.writing()`. It blocks no proxy. Returns the label under which to keep the page, if any."""
    page = visit.page
    is_wanted = bool(page.card) if probe.listing_id else page.state in (PageState.CATALOG, PageState.EMPTY)
    answer = visit.answer(is_wanted=is_wanted)
    fate = judge_proxy(proxy, answer, may_block=False)
    is_late = database.now() - probe.created_at > _PATIENCE
    modem_is_away = fate is Fate.TRIES_AGAIN and not visit.was_answered
    if modem_is_away and not is_late:
        return ""
    described = _describe(probe, visit, answer.sign) | {"proxy": str(proxy)}
    probe.write(visits=[*probe.visits, described])
    misses = sum(not each["fields"] for each in probe.visits)
    if is_wanted and page.items:
        probe.write(listing_id=next((item for item in page.items if item.price), page.items[0]).id)
    elif (
        answer.sign in (Sign.PAGE, Sign.ODD_PAGE) or misses >= _MOST_MISSES or is_late or visit.retry_after > _PATIENCE
    ):
        probe.release(finished_at=Now())
    return described["label"]


def end_stranded_probe(me: Worker) -> None:
    """End a waiting probe if no proxy will soon be able to serve it. A rest can last a quarter of an hour."""
    if not Probe.objects.filter(finished_at=None).exists() or has_proxy_within(_LONGEST_WAIT_FOR_A_PROXY):
        return
    proxy = Proxy.objects.usable().order_by("-ready_at").first()
    if not proxy or not (probe := claim_probe(me)):
        return
    unasked = Visit(Page(PageState.BROKEN, _why_away(proxy)))
    described = _describe(probe, unasked, Sign.SILENCE) | {"proxy": str(proxy)}
    with me.writing():
        probe.release(visits=[*probe.visits, described], finished_at=Now())


def _why_away(proxy: Proxy) -> Problem:
    if proxy.wants_new_address and proxy.ready_at <= database.now():
        return Problem(Code.TOO_SOON_FOR_NEW_ADDRESS)
    return Problem(Code.ALL_PROXIES_REST, proxy.problem)


def has_succeeded(probe: Probe) -> bool:
    read = {each["page"]: each["fields"] for each in probe.visits if each["fields"]}
    return all(read.get(page, {}).get(name) for page in FIELDS for name, needed in FIELDS[page].items() if needed)


def _describe(probe: Probe, visit: Visit, sign: Sign) -> dict[str, Any]:
    page, kind = visit.page, "card" if probe.listing_id else "search"
    adverts = _adverts(page) if sign is Sign.PAGE else ()
    problem = describe_unexpected(page) if sign is Sign.ODD_PAGE else page.detail
    return {
        "page": kind,
        "url": probe_url(probe),
        "status": visit.status,
        "problem": encode(problem),
        "passed_a_wall": visit.passed_a_wall,
        "listings": len(adverts),
        # In how many of the listings each was read.
        "fields": {name: sum(getattr(each, name) not in (None, "", {}) for each in adverts) for name in FIELDS[kind]}
        if adverts
        else {},
        "label": f"probe-{probe.pk}-{len(probe.visits) + 1}" if visit.html else "",
    }


def _adverts(page: Page) -> Sequence[Advert]:
    return [page.card] if page.card else page.items
