"""Whether there is work, and if it is not moving, why."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from avito_parser.articles.models import JUST_TAKEN, NEEDS_VALIDATOR, Article, Batch
from avito_parser.batches.submitting import open_batches
from avito_parser.common import disk
from avito_parser.fleet import ai, database, pauses
from avito_parser.fleet.models import Pause, Worker
from avito_parser.fleet.pauses import current_pause, last_lifted_at
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.queue import QUEUES
from avito_parser.proxies.models import Proxy, Sign
from avito_parser.proxies.pool import last_good_page_at
from avito_parser.shops.models import ShopRest
from avito_parser.shops.search.runner import pending_queries, shop_proxies
from avito_parser.validation.ai_bounds import over_budget
from avito_parser.validation.models import AIFault

_AGES = datetime.min.replace(tzinfo=UTC)
_GOOD_PAGE_LASTS = timedelta(seconds=30)
_REFUSED = gettext_lazy("Avito refuses the proxies' addresses. Wait, or add other proxies, best mobile ones.")
_CAUSES: dict[str, Any] = {
    Sign.PASSWORD: gettext_lazy(
        "The proxies refuse the password (407), so the account may have lapsed. Pay the seller, then press Resume."
    ),
    Sign.SILENCE: gettext_lazy("The proxies do not answer. Check them in the list of proxies, or ask their seller."),
    Sign.CAPTCHA: gettext_lazy("Avito shows a captcha. Keep this page open and press Resume to pass it by hand."),
    Sign.LINK_FAILED: gettext_lazy("The change-IP link does not work. Check it with the seller, and import it again."),
    Sign.SERVER_ERROR: gettext_lazy("Avito or the proxies answer with server errors. The pages are tried again."),
    Sign.ODD_PAGE: gettext_lazy("Avito gives pages that cannot be read. Probe the site."),
    **dict.fromkeys((Sign.FORBIDDEN, Sign.IP_NOTICE, Sign.RATE_LIMIT), _REFUSED),
}


def has_open_work() -> bool:
    return open_batches().exists() or Article.objects.filter(NEEDS_VALIDATOR).exists()


def has_open_tasks() -> bool:
    return any(queue.objects.filter(outcome="").exists() for queue in QUEUES)


def is_stalled(since: datetime = _AGES) -> bool:
    """Nothing has moved for STALL_TIMEOUT, counted from `since` at the earliest."""
    # Shops may still be answering, and that has waits of its own.
    if not (has_open_tasks() or Article.objects.filter(NEEDS_VALIDATOR).exists()):
        return False
    moments = [
        since,
        last_good_page_at(),
        last_lifted_at(),
        Article.objects.exclude(state__in=JUST_TAKEN).aggregate(latest=Max("state_changed_at"))["latest"],
        Batch.objects.aggregate(latest=Max("created_at"))["latest"],
    ]
    return database.now() - max(filter(None, moments)) > settings.STALL_TIMEOUT


def why_work_cannot_go_on(started_at: datetime) -> str | None:
    """A reason that only the operator can remove."""
    if fault := AIFault.objects.filter(permanent=True, seen_at__gt=started_at).first():
        return fault.message
    if disk.is_full():
        return disk_warning()
    if pause := current_pause():
        # A page still in flight may lift the pause.
        in_flight = any(queue.objects.filter(worker__expires_at__gt=Now()).exists() for queue in QUEUES)
        return None if in_flight else f"The fleet is paused: {pause.reason}. `resume` goes on."
    if (spent := budget_notice()) and not has_open_tasks() and not _can_validate_within_budget():
        return spent
    # Validators need no proxy, so they may first finish what has been searched.
    validating = Article.objects.filter(NEEDS_VALIDATOR, troubled_since=None).exists()
    if not validating and has_open_tasks() and not Proxy.objects.usable().exists():
        return _no_proxy()
    if not validating and pending_queries().exists() and not shop_proxies():
        return _no_proxy()
    return f"{_stalled()} {_why_no_good_page() or ''}".strip() if is_stalled(started_at) else None


def why_nothing_moves() -> str | None:
    """The cause and its remedy, for the dashboard. None while work goes on, or when there is none."""
    if disk.is_full():
        return disk_warning()
    if pause := current_pause():
        return describe_pause(pause)
    if not has_open_work():
        return None
    running = set(Worker.objects.alive().values_list("kind", flat=True))
    if not running:
        return _no_worker()
    return _why_no_pages(running) or _why_no_verdicts(running) or (_stalled() if is_stalled() else None)


def budget_notice() -> str | None:
    """If a part number is waiting for a budget."""
    waiting = Article.objects.filter(NEEDS_VALIDATOR, batch__skips_ai=False)
    if not ai.is_on():
        return None
    if ai.is_over_daily_budget() and waiting.exists():
        return _("The day's AI budget is spent, so checking waits. Raise it, or go on without the AI.")
    if batch := over_budget().filter(Exists(waiting.filter(batch=OuterRef("pk")))).first():
        return (
            _("The AI budget of “%s” is spent, so its checking waits. Raise it, or go on without the AI.") % batch.name
        )
    return None


def _can_validate_within_budget() -> bool:
    free = Q(batch__skips_ai=True) if ai.is_over_daily_budget() else ~Q(batch__in=over_budget())
    return Article.objects.filter(NEEDS_VALIDATOR, free | Q(worker__isnull=False)).exists()


def awaits_a_good_page() -> bool:
    """Whether pages are wanted and none has come of late. Running workers alone do not show that work goes on."""
    return has_open_tasks() and not _has_served_of_late()


def why_no_browser_is_free() -> str | None:
    if not Worker.objects.alive().filter(kind=Worker.Kind.BROWSER).exists():
        return _no_worker()
    return None if Proxy.objects.usable().exists() else _no_proxy()


def disk_warning() -> str | None:
    if disk.is_full():
        return _("The disk is full, so no page is loaded. Make room on it: delete old batches, or set KEEP_DETAILS.")
    if (free := disk.free_megabytes()) < settings.DISK_WARNING_MB:
        return _("The disk has only %d MB free. Delete old batches, or set KEEP_DETAILS.") % free
    return None


def describe_pause(pause: Pause) -> str:
    if pause.cause == Pause.BY_OPERATOR:
        return _("Work is paused by the operator.")
    if pause.cause == Pause.PROXY_LOSSES:
        return _("Work is paused, because Avito has blocked many working proxies within a day.")
    return _("Work is paused, because several pages in a row were refused or could not be read. Probe the site.")


def _why_no_pages(running: set[str]) -> str | None:
    if not has_open_tasks():
        return None
    if Worker.Kind.BROWSER not in running:
        return _("Pages are waiting, but no browser worker is running.")
    if relay.waiting().exists():
        return _("A captcha is waiting for you.")
    soonest = Proxy.objects.usable().order_by("ready_at").first()
    if not soonest:
        return _no_proxy()
    said = [_why_no_good_page()]
    if soonest.ready_at > database.now():
        said.append(_("Every proxy is resting, the first until %s.") % _clock(soonest.ready_at))
    if any(said):
        return " ".join(filter(None, said))
    if not any(queue.objects.filter(outcome="", ready_at__lte=Now()).exists() for queue in QUEUES):
        return _("The pages that are left keep failing to load, and are waiting for another try.")
    return None


def _why_no_good_page() -> str | None:
    """What most proxies met last, unless good pages are coming through some. An untried one says nothing."""
    usable = Proxy.objects.usable()
    # Between good pages, an odd one or a change of address is no trouble.
    if not has_open_tasks() or (_has_served_of_late() and usable.filter(~Q(last_sign=""), troubled_since=None)):
        return None
    signs = Counter(usable.exclude(last_sign__in=["", Sign.PAGE]).values_list("last_sign", flat=True))
    return str(_CAUSES[signs.most_common(1)[0][0]]) if signs else None


def _has_served_of_late() -> bool:
    last = last_good_page_at()
    return last is not None and database.now() - last < _GOOD_PAGE_LASTS + settings.PAGE_INTERVAL


def _no_worker() -> str:
    return _("No worker is running: the program must be started with ./run start.")


def _why_no_verdicts(running: set[str]) -> str | None:
    waiting = Article.objects.filter(NEEDS_VALIDATOR)
    if not waiting.exists():
        return None
    if Worker.Kind.VALIDATOR not in running:
        return _("Listings are waiting to be checked, but no validator is running.")
    if fault := AIFault.objects.first():
        return _("Checking waits for the AI: %s") % _(fault.message)
    if spent := budget_notice():
        return spent
    if not has_open_tasks() and not waiting.filter(troubled_since=None).exists():
        return _("The AI gave replies that could not be used, or none in time, and is being asked again.")
    return None


def _no_proxy() -> str:
    return _("There is no usable proxy. Add some.")


def _stalled() -> str:
    return _("Nothing has moved for %d seconds.") % settings.STALL_TIMEOUT.total_seconds()


def _clock(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%H:%M:%S}"


@transaction.atomic
def resume_and_wake() -> tuple[bool, int]:
    """Whether the fleet was paused, and how many proxies, tasks and part numbers were resting."""
    database.lock(database.FLEET_LOCK)
    AIFault.objects.update(retry_at=Now())
    ShopRest.objects.update(until=Now())
    return pauses.resume(), sum(rows.update(ready_at=Now()) for rows in _resting())


def _resting() -> list[QuerySet]:
    waiting = [Proxy.objects.usable(), Article.objects.filter(NEEDS_VALIDATOR)]
    return [rows.filter(ready_at__gt=Now()) for rows in (*waiting, *(q.objects.filter(outcome="") for q in QUEUES))]


def is_anything_resting() -> bool:
    return any(rows.exists() for rows in (*_resting(), AIFault.objects.filter(retry_at__gt=Now())))
