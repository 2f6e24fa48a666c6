"""Blocks and failures are final, so a site-wide change must pause the fleet before it burns the pool or the queue."""

from collections.abc import Sequence

from django.conf import settings

from avito_parser.common.text import gettext_noop
from avito_parser.fleet import database, pauses
from avito_parser.fleet.models import Streak
from avito_parser.parsing.models import CatalogTask, Task

_LOSSES = {
    "price": gettext_noop("the page has lost its prices"),
    "description": gettext_noop("the card has lost its description"),
    "views_total": gettext_noop("the card has lost its views"),
    "characteristics": gettext_noop("the card has lost its characteristics"),
}


def describe_loss(fields: Sequence[str]) -> str:
    return "; ".join(_LOSSES[name] for name in fields)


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


def _queue(task: Task) -> str:
    return "searches" if isinstance(task, CatalogTask) else "cards"
