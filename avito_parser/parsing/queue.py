"""Claiming, returning and finishing, for both kinds of task."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT, UNTROUBLED, Worker, lease, lock_next
from avito_parser.parsing.models import CatalogTask, ObjectTask, Probe, Task, TaskStatus
from avito_parser.proxies.pool import last_good_page_at

# In the order in which they are tried at equal priority.
QUEUES: list[type[CatalogTask | ObjectTask]] = [CatalogTask, ObjectTask]
TROUBLE_OVER: dict[str, Any] = {**UNTROUBLED, "last_trouble_at": None, "own_trouble": timedelta(0)}


def claim_task(worker: Worker) -> Task | None:
    """Call inside `worker.writing()`."""
    limits = (settings.MAX_CATALOG_WORKERS, settings.MAX_OBJECT_WORKERS)
    queues = [queue for queue, limit in zip(QUEUES, limits, strict=True) if _has_room(queue, limit)]
    best: Task | None = None
    with database.in_index_order():
        for queue in queues:
            tasks: QuerySet[Any] = queue.objects.filter(outcome="").order_by("-priority", "id")
            best = lock_next(tasks.filter(priority__gt=best.priority) if best else tasks) or best
    return lease(best, worker)


def _has_room(queue: type[CatalogTask | ObjectTask], limit: int | None) -> bool:
    if limit is None:
        return True
    # Held until the claim commits, so that two claims cannot both see the last place free.
    database.lock(queue._meta.db_table)
    return queue.objects.filter(worker__isnull=False).count() < limit


def return_tasks(worker: Worker) -> None:
    for queue in (*QUEUES, Probe):
        queue.objects.filter(worker=worker).update(worker=None)


def finish(task: Task, outcome: TaskStatus, problem: str = "") -> None:
    task.release(outcome=outcome, problem=problem, troubled_since=None, finished_at=database.now())


def own_trouble(task: Task) -> timedelta:
    """The task's trouble until now that fell while other tasks succeeded: an outage is not its fault."""
    succeeded_at = last_good_page_at()
    if task.last_trouble_at and succeeded_at and succeeded_at > task.last_trouble_at:
        return task.own_trouble + min(database.now() - task.last_trouble_at, LONGEST_WAIT)
    return task.own_trouble


def count_trouble(task: Task) -> timedelta:
    task.write(own_trouble=own_trouble(task), last_trouble_at=database.now())
    return task.own_trouble
