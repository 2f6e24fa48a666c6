"""Finished card tasks that are kept only as a count."""

from django.db.models import Sum

from avito_parser.fleet import database
from avito_parser.parsing.models import ObjectTask, TaskTally

# Takes the condition on the tasks.
FOLD_TASKS = """
    WITH gone AS (DELETE FROM parsing_objecttask WHERE {} RETURNING outcome)
    INSERT INTO parsing_tasktally (connection, outcome, total)
    SELECT pg_backend_pid(), outcome, count(*) FROM gone GROUP BY outcome
    ON CONFLICT (connection, outcome) DO UPDATE SET total = parsing_tasktally.total + excluded.total
"""


def fold_earlier(task: ObjectTask) -> None:
    """A listing's earlier completed tasks tell nothing that its readings do not. Call with the listing locked."""
    database.execute(
        FOLD_TASKS.format("listing_id = %s AND outcome = 'completed' AND id < %s"), task.listing_id, task.pk
    )


def with_folded(counts: dict[str, int]) -> dict[str, int]:
    """Given the card tasks' rows by status, all the card tasks by status."""
    folded = dict(TaskTally.objects.values_list("outcome").annotate(Sum("total")))
    return {status: count + int(folded.get(status, 0)) for status, count in counts.items()}
