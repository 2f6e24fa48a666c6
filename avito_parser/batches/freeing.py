"""Deleting findings, with the texts, cards and listings that nothing else uses. Hold the fleet's lock alone."""

from collections.abc import Sequence
from typing import Any

from django.db import connection

from avito_parser.parsing.cards import LEAST_GAP_FOR_DEMAND
from avito_parser.parsing.tallies import FOLD_TASKS

# Each subquery repeats the condition on listings, so that no plan reads a whole table.
_OURS = "listing_id = ANY(%(listings)s::bigint[])"
_NAMED = "= ANY(%(findings)s::bigint[])"


def _unused(pointer: str, table: str = "parsing_finding") -> str:
    return f"NOT EXISTS (SELECT FROM {table} WHERE {_OURS} AND listing_id = old.listing_id AND {pointer} = old.id)"


_FINDINGS = f"""
    UPDATE validation_summary SET cheapest_id = NULL, cheapest_unconfirmed_id = NULL, too_cheap_id = NULL
        WHERE article_id IN (SELECT article_id FROM parsing_finding WHERE id {_NAMED});
    DELETE FROM validation_validationresult WHERE finding_id {_NAMED};
    DELETE FROM parsing_finding WHERE id {_NAMED} RETURNING listing_id
"""
# Demand is counted from the latest reading that is old enough, so the counts before that one are of no use.
_CARDS = f"""
    WITH gone AS (
        DELETE FROM parsing_snapshot old WHERE {_OURS} AND {_unused("card_id")}
        RETURNING listing_id, views_total, seen_at
    )
    INSERT INTO parsing_viewcount (listing_id, views_total, seen_at) SELECT * FROM gone WHERE views_total IS NOT NULL;
    DELETE FROM parsing_viewcount old WHERE {_OURS} AND seen_at < (
        SELECT max(seen_at) FROM (
            SELECT seen_at FROM parsing_viewcount WHERE listing_id = old.listing_id
            UNION ALL SELECT seen_at FROM parsing_snapshot WHERE listing_id = old.listing_id AND views_total IS NOT NULL
        ) readings WHERE seen_at <= statement_timestamp() - %(gap)s
    )
"""
_RESULTS = """(
    SELECT listing_id, result.grounds_id
    FROM parsing_finding finding JOIN validation_validationresult result ON result.finding_id = finding.id
) results"""
_TEXTS = f"""
    DELETE FROM parsing_searchtext old WHERE {_OURS} AND {_unused("text_id")};
    DELETE FROM parsing_cardtext old WHERE {_OURS} AND {_unused("text_id", "parsing_snapshot")};
    DELETE FROM parsing_grounds old WHERE {_OURS} AND {_unused("grounds_id")} AND {_unused("grounds_id", _RESULTS)}
"""
_LEFT_ALONE = f"""
    SELECT unnest(%(listings)s::bigint[])
    EXCEPT SELECT listing_id FROM parsing_finding WHERE {_OURS}
    EXCEPT SELECT listing_id FROM parsing_objecttask WHERE {_OURS} AND outcome = ''
"""
_LISTINGS = f"{FOLD_TASKS.format(_OURS)}; DELETE FROM parsing_listing WHERE id = ANY(%(listings)s::bigint[])"


def free_findings(ids: Sequence[int]) -> None:
    listings = _run(_FINDINGS, findings=list(ids))
    _run(f"{_CARDS}; {_TEXTS}", listings=listings, gap=LEAST_GAP_FOR_DEMAND)
    _run(_LISTINGS, listings=_run(_LEFT_ALONE, listings=listings))


def _run(statements: str, **params: Any) -> list[int]:
    """The ids that the last statement gives."""
    with connection.cursor() as cursor:
        for statement in statements.split(";"):
            cursor.execute(statement, params)
        return sorted({row[0] for row in cursor.fetchall()}) if cursor.description else []
