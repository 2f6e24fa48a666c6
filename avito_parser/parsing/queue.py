"""Claiming, returning and finishing, for both kinds of task."""

from datetime import timedelta
from typing import Any

from django.conf import settings

from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT, UNTROUBLED, LeaseLost, Worker
from avito_parser.parsing.models import CatalogTask, ObjectTask, Probe, Task, TaskStatus
from avito_parser.proxies.pool import last_good_page_at

# In the order in which they are tried at equal priority.
QUEUES: list[type[CatalogTask | ObjectTask]] = [CatalogTask, ObjectTask]
TROUBLE_OVER: dict[str, Any] = {**UNTROUBLED, "last_trouble_at": None, "own_trouble": timedelta(0)}

# Claiming and finishing are written out, because building them through the ORM took half of their processor time.
_CLAIM = """
    WITH best_search AS (
        SELECT id, priority FROM parsing_catalogtask
        WHERE %s AND outcome = '' AND worker_id IS NULL AND ready_at <= statement_timestamp()
        ORDER BY priority DESC, id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
    ), better_card AS (
        SELECT id FROM parsing_objecttask
        WHERE %s AND outcome = '' AND worker_id IS NULL AND ready_at <= statement_timestamp()
            AND priority > coalesce((SELECT priority FROM best_search), -32769)
        ORDER BY priority DESC, id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
    ), search AS (
        UPDATE parsing_catalogtask SET worker_id = %s
        WHERE id = (SELECT id FROM best_search) AND NOT EXISTS (SELECT FROM better_card) RETURNING {}
    ), card AS (
        UPDATE parsing_objecttask SET worker_id = %s WHERE id = (SELECT id FROM better_card) RETURNING {}
    )
    SELECT * FROM search FULL JOIN card ON true
""".format(*(", ".join(field.column for field in queue._meta.fields) for queue in QUEUES))
_FINISH = """
    UPDATE {}
    SET worker_id = NULL, troubled_since = NULL, finished_at = statement_timestamp(), outcome = %s, problem = %s
    WHERE id = %s AND worker_id = %s RETURNING finished_at
"""


def claim_task(worker: Worker) -> Task | None:
    """Call inside `worker.writing()`."""
    rooms = list(map(_has_room, QUEUES, (settings.MAX_CATALOG_WORKERS, settings.MAX_OBJECT_WORKERS)))
    row = database.fetch_in_index_order(_CLAIM, *rooms, worker.pk, worker.pk)
    if not row:
        return None
    split = len(CatalogTask._meta.fields)
    queue, values = (CatalogTask, row[:split]) if row[0] else (ObjectTask, row[split:])
    return queue.from_db(worker._state.db, [field.attname for field in queue._meta.fields], values)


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
    task.finished_at = database.fetch_value(
        _FINISH.format(task._meta.db_table), outcome, problem, task.pk, task.worker_id
    )
    if not task.finished_at:
        raise LeaseLost(f"the lease on {task} has ended")
    task.worker, task.troubled_since, task.outcome, task.problem = None, None, outcome, problem


def own_trouble(task: Task) -> timedelta:
    """The task's trouble until now that fell while other tasks succeeded: an outage is not its fault."""
    succeeded_at = last_good_page_at()
    if task.last_trouble_at and succeeded_at and succeeded_at > task.last_trouble_at:
        return task.own_trouble + min(database.now() - task.last_trouble_at, LONGEST_WAIT)
    return task.own_trouble


def count_trouble(task: Task) -> timedelta:
    task.write(own_trouble=own_trouble(task), last_trouble_at=database.now())
    return task.own_trouble
