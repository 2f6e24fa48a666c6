"""Claiming, returning and finishing, for both kinds of task."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet

from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT, UNTROUBLED, Worker, lease, lock_next
from avito_parser.parsing.models import CatalogTask, ObjectTask, Probe, Task, TaskStatus
from avito_parser.parsing.models.tasks import IN_QUEUE, QUEUE_ORDER
from avito_parser.parsing.page_limits import is_over_limit, park
from avito_parser.proxies.pool import last_good_page_at

# In the order in which they are tried within a wave.
QUEUES: list[type[CatalogTask | ObjectTask]] = [CatalogTask, ObjectTask]
TROUBLE_OVER: dict[str, Any] = {**UNTROUBLED, "last_trouble_at": None, "own_trouble": timedelta(0)}


def claim_task(worker: Worker) -> Task | None:
    """Lease the most urgent task of either kind to the worker. Call inside `worker.writing()`."""
    limits = (settings.MAX_CATALOG_WORKERS, settings.MAX_OBJECT_WORKERS)
    queues = [queue for queue, limit in zip(QUEUES, limits, strict=True) if _has_room(queue, limit)]
    best: Task | None = None
    with database.in_index_order():
        for queue in queues:
            tasks: QuerySet[Any] = queue.objects.filter(IN_QUEUE).order_by(*QUEUE_ORDER)
            best = _lock_one_before(best, tasks) if best else _lock_first(tasks)
    return lease(best, worker)


def _lock_one_before(rival: Task, tasks: QuerySet[Any]) -> Task:
    """The first of these tasks if it goes before the rival, or else the rival.

    Each condition is one range of the index. Joined by OR, they would be tested on the whole queue.
    """
    higher = Q(priority__gt=rival.priority)
    earlier = Q(priority=rival.priority, wave__lt=rival.wave)
    return _lock_first(tasks.filter(higher)) or _lock_first(tasks.filter(earlier)) or rival


def _lock_first(tasks: QuerySet[Any]) -> Task | None:
    """Lock the first of these tasks that may be loaded, parking on the way those whose batch is at its page limit."""
    while task := lock_next(tasks):
        if not is_over_limit(task):
            return task
        park(task)
    return None


def _has_room(queue: type[CatalogTask | ObjectTask], limit: int | None) -> bool:
    """Whether fewer workers than the limit hold tasks of this kind."""
    if limit is None:
        return True
    # Held until the claim commits, so that two claims cannot both see the last place free.
    database.lock(queue._meta.db_table)
    return queue.objects.filter(worker__isnull=False).count() < limit


def return_tasks(worker: Worker) -> None:
    for queue in (*QUEUES, Probe):
        queue.objects.filter(worker=worker).update(worker=None)


def finish(task: Task, outcome: TaskStatus, problem: Problem = NO_PROBLEM) -> None:
    task.release(outcome=outcome, problem=problem, troubled_since=None, finished_at=database.now())


def own_trouble(task: Task) -> timedelta:
    """The task's trouble until now that fell while other tasks succeeded: an outage is not its fault."""
    succeeded_at = last_good_page_at()
    if task.last_trouble_at and succeeded_at and succeeded_at > task.last_trouble_at:
        return task.own_trouble + min(database.now() - task.last_trouble_at, LONGEST_WAIT)
    return task.own_trouble


def count_trouble(task: Task) -> timedelta:
    """Note that the task has met trouble now, and give how long its own has lasted."""
    task.write(own_trouble=own_trouble(task), last_trouble_at=database.now())
    return task.own_trouble
