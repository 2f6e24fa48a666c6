"""Blocks and failures are final, so a site-wide change must pause the fleet before it burns the pool or the queue."""

from collections.abc import Sequence

from django.conf import settings

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.fleet import database, pauses
from avito_parser.fleet.models import Streak
from avito_parser.parsing.models import CatalogTask, Task

_LOSSES = {
    "price": Problem(Code.PRICES_LOST),
    "description": Problem(Code.DESCRIPTION_LOST),
    "views_total": Problem(Code.VIEWS_LOST),
    "characteristics": Problem(Code.CHARACTERISTICS_LOST),
}
_STREAKS = {"searches": Code.BAD_SEARCHES_IN_A_ROW, "cards": Code.BAD_CARDS_IN_A_ROW}


def describe_loss(fields: Sequence[str]) -> Problem:
    """The problem of a page that has lost these fields, if any."""
    if not fields:
        return NO_PROBLEM
    first = _LOSSES[fields[0]]
    if len(fields) == 1:
        return first
    return Problem(Code.BOTH, first, describe_loss(fields[1:]))


def count_final_outcome(task: Task, problem: Problem) -> None:
    streak, _made = Streak.objects.get_or_create(queue=_queue(task))
    streak.length += 1
    streak.save()
    if streak.length >= settings.BREAKER_THRESHOLD:
        pauses.pause(streak.queue, Problem(_STREAKS[streak.queue], streak.length, problem))


def count_good_page(task: Task) -> None:
    streak = Streak.objects.filter(queue=_queue(task))
    if streak.exists():
        database.lock("breaker")
        streak.delete()
        pauses.lift(_queue(task))


def _queue(task: Task) -> str:
    return "searches" if isinstance(task, CatalogTask) else "cards"
