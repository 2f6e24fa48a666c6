"""Blocks and failures are final, so a site-wide change must pause the fleet before it burns the pool or the queue."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q

from avito_parser.fleet import database, pauses
from avito_parser.fleet.models import Pause, Streak
from avito_parser.parsing.models import CatalogTask, Task
from avito_parser.proxies.models import Proxy

_DAY = timedelta(days=1)
_SHARE_OF_GOOD_PROXIES = 1 / 5


def allows_final_outcome() -> bool:
    """Final outcomes take turns from here to their commit, so that a crowd of workers cannot overshoot."""
    database.lock("breaker")
    return pauses.current_pause() is None


def count_final_outcome(task: Task, problem: str) -> None:
    streak, _made = Streak.objects.get_or_create(queue=_queue(task))
    streak.length += 1
    streak.save()
    if streak.length >= settings.BREAKER_THRESHOLD:
        pauses.pause(
            streak.queue, f"{streak.length} {streak.queue} in a row were refused or unreadable; the last: {problem}"
        )


def count_good_page(task: Task) -> None:
    streak = Streak.objects.filter(queue=_queue(task))
    if streak.exists():
        database.lock("breaker")
        streak.delete()
        pauses.lift(_queue(task))


def check_proxy_losses() -> None:
    """Losses that the operator has seen and resumed from do not count again."""
    since = database.now() - _DAY
    lost = Q(blocked_at__gt=max(since, pauses.last_lifted_at(Pause.PROXY_LOSSES) or since))
    proven = Proxy.objects.filter(last_good_at__isnull=False)
    count, out_of = proven.filter(lost).count(), proven.filter(lost | Q(blocked_at=None)).count()
    if count >= max(settings.BREAKER_THRESHOLD, out_of * _SHARE_OF_GOOD_PROXIES):
        pauses.pause(Pause.PROXY_LOSSES, f"{count} of {out_of} working proxies were blocked within a day")


def _queue(task: Task) -> str:
    return "searches" if isinstance(task, CatalogTask) else "cards"
