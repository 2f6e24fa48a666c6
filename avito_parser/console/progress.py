"""Whether there is work, and if it is not moving, why."""

from datetime import UTC, datetime

from django.conf import settings
from django.db.models import Max
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import JUST_TAKEN, NEEDS_VALIDATOR, Article, Batch
from avito_parser.console.batches import open_batches
from avito_parser.fleet import database
from avito_parser.fleet.models import Pause, Worker
from avito_parser.fleet.pauses import current_pause, last_lifted_at
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.queue import QUEUES
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.pool import last_good_page_at
from avito_parser.shops.search.runner import pending_queries, shop_proxies
from avito_parser.validation.models import AIFault

_AGES = datetime.min.replace(tzinfo=UTC)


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
    if pause := current_pause():
        # A page still in flight may lift the pause.
        in_flight = any(queue.objects.filter(worker__expires_at__gt=Now()).exists() for queue in QUEUES)
        return None if in_flight else f"The fleet is paused: {pause.reason}. `resume` goes on."
    # Validators need no proxy, so they may first finish what has been searched.
    validating = Article.objects.filter(NEEDS_VALIDATOR, troubled_since=None).exists()
    if not validating and has_open_tasks() and not Proxy.objects.usable().exists():
        return _no_proxy()
    if not validating and pending_queries().exists() and not shop_proxies():
        return _no_proxy()
    return _stalled() if is_stalled(started_at) else None


def why_nothing_moves() -> str | None:
    """One sentence for the dashboard. None while work goes on, or when there is none."""
    if pause := current_pause():
        return describe_pause(pause)
    if not has_open_work():
        return None
    running = set(Worker.objects.alive().values_list("kind", flat=True))
    if not running:
        return _("No worker is running: the program must be started with ./run start.")
    return _why_no_pages(running) or _why_no_verdicts(running) or (_stalled() if is_stalled() else None)


def describe_pause(pause: Pause) -> str:
    if pause.cause == Pause.BY_OPERATOR:
        return _("Work is paused by the operator.")
    if pause.cause == Pause.PROXY_LOSSES:
        return _("Work is paused, because Avito has blocked many working proxies within a day.")
    return _("Work is paused, because several pages in a row were refused or could not be read.")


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
    if soonest.ready_at > database.now():
        return _("Every proxy is resting after a captcha or an error, the first until %s.") % _clock(soonest.ready_at)
    if not any(queue.objects.filter(outcome="", ready_at__lte=Now()).exists() for queue in QUEUES):
        return _("The pages that are left keep failing to load, and are waiting for another try.")
    return None


def _why_no_verdicts(running: set[str]) -> str | None:
    waiting = Article.objects.filter(NEEDS_VALIDATOR)
    if not waiting.exists():
        return None
    if Worker.Kind.VALIDATOR not in running:
        return _("Listings are waiting to be checked, but no validator is running.")
    if fault := AIFault.objects.first():
        return _("Checking waits for the AI: %s") % _(fault.message)
    if not has_open_tasks() and not waiting.filter(troubled_since=None).exists():
        return _("The AI gave replies that could not be used, and is being asked again.")
    return None


def _no_proxy() -> str:
    return _("There is no usable proxy. Add some.")


def _stalled() -> str:
    return _("Nothing has moved for %d seconds.") % settings.STALL_TIMEOUT.total_seconds()


def _clock(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%H:%M:%S}"
