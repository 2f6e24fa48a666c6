"""Whether there is work, and if it is not moving, why."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import JUST_TAKEN, NEEDS_VALIDATOR, OPEN_STATES, Article, Batch
from avito_parser.batches.controls import open_batches, waiting_at_their_limit
from avito_parser.batches.holdups import Holdup, Remedy, explain_pause, no_usable_proxy, what_proxies_meet
from avito_parser.common import disk
from avito_parser.fleet import ai, database, pauses
from avito_parser.fleet.models import Pause, Worker
from avito_parser.fleet.pauses import current_pause, last_lifted_at
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.page_limits import wanted_tasks
from avito_parser.parsing.queue import QUEUES
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.pool import last_good_page_at
from avito_parser.shops.models import ShopQuery, ShopRest
from avito_parser.shops.search.jobs import why_waiting
from avito_parser.shops.search.runner import pending_queries, shop_proxies
from avito_parser.validation.ai_bounds import over_budget
from avito_parser.validation.models import AIFault, StalePart

_AGES = datetime.min.replace(tzinfo=UTC)
_GOOD_PAGE_LASTS = timedelta(seconds=30)
# Three missed heartbeats. A killed worker keeps its leases for longer, in case it comes back.
_LONGEST_SILENCE = timedelta(seconds=35)


def working_batches() -> QuerySet[Batch]:
    """The open ones, but for those that only wait at their limit of pages."""
    return open_batches().exclude(pk__in=waiting_at_their_limit())


def has_open_work() -> bool:
    return working_batches().exists() or StalePart.objects.exists()


def has_open_tasks() -> bool:
    return any(wanted_tasks(queue).exists() for queue in QUEUES)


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
        Batch.objects.order_by("id").values_list("created_at", flat=True).last(),
    ]
    return database.now() - max(filter(None, moments)) > settings.STALL_TIMEOUT


def why_work_cannot_go_on(started_at: datetime) -> str | None:
    """A reason that only the operator can remove."""
    if fault := AIFault.objects.filter(permanent=True, seen_at__gt=started_at).first():
        return fault.message.english
    if disk.is_full():
        return disk_warning()
    if pause := current_pause():
        # A page still in flight may lift the pause.
        in_flight = any(queue.objects.filter(worker__expires_at__gt=Now()).exists() for queue in QUEUES)
        return None if in_flight else _pause_for_a_terminal(pause)
    if (spent := budget_notice()) and not has_open_tasks() and not _can_validate_within_budget():
        return spent
    # Validators need no proxy, so they may first finish what has been searched.
    validating = Article.objects.filter(NEEDS_VALIDATOR, troubled_since=None).exists()
    if not validating and has_open_tasks() and not Proxy.objects.usable().exists():
        return no_usable_proxy().text
    if not validating and pending_queries().exists() and not shop_proxies():
        return no_usable_proxy().text
    if not is_stalled(started_at):
        return None
    cause = _why_no_good_page()
    return f"{_stalled()} {cause.text}" if cause else _stalled()


def _pause_for_a_terminal(pause: Pause) -> str:
    advice = "" if pause.cause == Pause.BY_OPERATOR else f"{explain_pause(pause).text} "
    return f"The fleet is paused: {pause.reason.english}. {advice}`resume` goes on."


def current_holdup() -> Holdup | None:
    """The cause and its remedies. None while work goes on, or when there is none."""
    if disk.is_full():
        return Holdup(disk_warning() or "", (Remedy.DELETE_BATCHES,))
    if pause := current_pause():
        return explain_pause(pause)
    if not has_open_work():
        return None
    if _are_only_lookups_left():
        reason = why_waiting()
        return Holdup(reason) if reason else None
    running = _running_kinds()
    if not running:
        return Holdup(_no_worker())
    if holdup := _why_no_pages(running):
        return holdup
    if reason := _why_no_verdicts(running):
        return Holdup(reason)
    return Holdup(_stalled(), (Remedy.PROBE,)) if is_stalled() else None


def why_nothing_moves() -> str | None:
    """The current holdup in words, or that only the shop is waited for."""
    if holdup := current_holdup():
        return holdup.text
    if _are_only_lookups_left():
        return _("Waiting for the shop. Lookups left: %(left)s.") % {"left": _batches_lookups().count()}
    return None


def _batches_lookups() -> QuerySet[ShopQuery]:
    return pending_queries().filter(job__batch__isnull=False)


def _are_only_lookups_left() -> bool:
    if not _batches_lookups().exists() or has_open_tasks():
        return False
    return not Article.objects.filter(state__in=OPEN_STATES).exclude(batch__in=waiting_at_their_limit()).exists()


def running_workers() -> QuerySet[Worker]:
    return Worker.objects.alive().filter(heartbeat_at__gt=Now() - _LONGEST_SILENCE)


def _running_kinds() -> set[str]:
    return set(running_workers().values_list("kind", flat=True))


def are_pages_coming() -> bool:
    """Whether a good page has come of late, and nothing keeps the next one back."""
    if disk.is_full() or current_pause() or not _has_served_of_late():
        return False
    return _why_no_pages(_running_kinds()) is None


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
    if Worker.Kind.BROWSER not in _running_kinds():
        return _no_worker()
    return None if Proxy.objects.usable().exists() else no_usable_proxy().text


def disk_warning() -> str | None:
    if disk.is_full():
        return _("The disk is full, so no page is loaded. Make room on it: delete old batches, or set KEEP_DETAILS.")
    if (free := disk.free_megabytes()) < settings.DISK_WARNING_MB:
        return _("The disk has only %d MB free. Delete old batches, or set KEEP_DETAILS.") % free
    return None


def _why_no_pages(running: set[str]) -> Holdup | None:
    if not has_open_tasks():
        return None
    if Worker.Kind.BROWSER not in running:
        return Holdup(_("Pages are waiting, but no browser worker is running."))
    if relay.waiting().exists():
        return Holdup(_("A captcha is waiting for you."))
    soonest = Proxy.objects.usable().order_by("ready_at").first()
    if not soonest:
        return no_usable_proxy()
    cause = _why_no_good_page()
    if soonest.ready_at > database.now():
        rest = _("Every proxy is resting, the first until %s.") % _clock(soonest.ready_at)
        return replace(cause, text=f"{cause.text} {rest}") if cause else Holdup(rest, (Remedy.RESUME,))
    if cause:
        return cause
    if not any(wanted_tasks(queue).filter(ready_at__lte=Now()).exists() for queue in QUEUES):
        text = _("The pages that are left keep failing to load, and are waiting for another try.")
        return Holdup(text, (Remedy.RESUME, Remedy.PROBE))
    return None


def _why_no_good_page() -> Holdup | None:
    """What the proxies meet, unless good pages are coming through some."""
    usable = Proxy.objects.usable()
    # Between good pages, an odd one or a change of address is no trouble.
    if not has_open_tasks() or (_has_served_of_late() and usable.filter(~Q(last_sign=""), troubled_since=None)):
        return None
    return what_proxies_meet()


def _has_served_of_late() -> bool:
    last = last_good_page_at()
    return last is not None and database.now() - last < _GOOD_PAGE_LASTS + settings.PAGE_INTERVAL


def _no_worker() -> str:
    return _("No worker is running: the program must be started with ./run start.")


def _why_no_verdicts(running: set[str]) -> str | None:
    waiting = Article.objects.filter(NEEDS_VALIDATOR)
    if Worker.Kind.VALIDATOR not in running and (waiting.exists() or StalePart.objects.exists()):
        return _("Listings are waiting to be checked, but no validator is running.")
    if not waiting.exists():
        return None
    if fault := AIFault.objects.first():
        return _("Checking waits for the AI: %s") % fault.message
    if spent := budget_notice():
        return spent
    if not has_open_tasks() and not waiting.filter(troubled_since=None).exists():
        return _("The AI gave replies that could not be used, or none in time, and is being asked again.")
    return None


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
    return [rows.filter(ready_at__gt=Now()) for rows in (*waiting, *map(wanted_tasks, QUEUES))]


def can_resume() -> bool:
    """Whether resuming would set anything going."""
    if has_open_tasks() and not Proxy.objects.usable().exists():
        return False
    return current_pause() is not None or _is_anything_resting()


def _is_anything_resting() -> bool:
    return any(rows.exists() for rows in (*_resting(), AIFault.objects.filter(retry_at__gt=Now())))
