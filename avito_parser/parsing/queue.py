"""Claiming, returning and finishing, for both kinds of task."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models.functions import Now

from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT, UNTROUBLED, Worker, lease
from avito_parser.parsing.models import CatalogTask, ObjectTask, Task, TaskStatus
from avito_parser.proxies.pool import last_good_page_at

# In the order in which they are tried at equal priority.
QUEUES: list[type[CatalogTask | ObjectTask]] = [CatalogTask, ObjectTask]
TROUBLE_OVER: dict[str, Any] = {**UNTROUBLED, "last_trouble_at": None, "own_trouble": timedelta(0)}

# What `lock_next` does, written out: building this query for each queue took half of a claim and finish's CPU time.
_LOCK_NEXT = """
    SELECT * FROM {table}
    WHERE outcome = '' AND worker_id IS NULL AND ready_at <= statement_timestamp()
        AND (%(above)s::int IS NULL OR priority > %(above)s)
    ORDER BY priority DESC, id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
"""


def claim_task(worker: Worker) -> Task | None:
    """Call inside `worker.writing()`."""
    limits = (settings.MAX_CATALOG_WORKERS, settings.MAX_OBJECT_WORKERS)
    best: Task | None = None
    with database.in_index_order():
        for queue, limit in zip(QUEUES, limits, strict=True):
            if _has_room(queue, limit):
                sql = _LOCK_NEXT.format(table=queue._meta.db_table)
                best = next(iter(queue.objects.raw(sql, {"above": best and best.priority})), best)
    return lease(best, worker)


def _has_room(queue: type[CatalogTask | ObjectTask], limit: int | None) -> bool:
    if limit is None:
        return True
    # Held until the claim commits, so that two claims cannot both see the last place free.
    database.lock(queue._meta.db_table)
    return queue.objects.filter(worker__isnull=False).count() < limit


def return_tasks(worker: Worker) -> None:
    for queue in QUEUES:
        queue.objects.filter(worker=worker).update(worker=None)


def finish(task: Task, outcome: TaskStatus, problem: str = "") -> None:
    task.release(outcome=outcome, finished_at=Now(), troubled_since=None, problem=problem)


def count_trouble(task: Task) -> timedelta:
    """Note trouble, and give the total that fell while other tasks succeeded: an outage is not the task's fault."""
    now, succeeded_at = database.now(), last_good_page_at()
    own = task.own_trouble
    if task.last_trouble_at and succeeded_at and succeeded_at > task.last_trouble_at:
        own += min(now - task.last_trouble_at, LONGEST_WAIT)
    task.write(last_trouble_at=now, own_trouble=own)
    return own
