"""What findings said of their cards goes to card requests, or into the articles that have ended."""

from typing import Any

OPEN_STATES = "('NEW', 'CATALOG_PARSING', 'CATALOG_PARSED', 'VALIDATING', 'VALIDATED', 'OBJECT_PARSING')"
_UNREAD = "CASE WHEN batch.cancelled_at IS NULL THEN 'failed' ELSE 'cancelled' END"
_OUTCOME = f"""CASE
    WHEN awaits_card THEN 'waiting'
    WHEN removed THEN 'removed'
    WHEN card_id IS NOT NULL THEN 'read'
    WHEN card_failed THEN 'failed'
    ELSE {_UNREAD}
END"""
# Pruning began at a batch's first id, so what it kept comes first. It may have deleted the listings' rows.
_OF_PRUNED_IDS = f"""
    INSERT INTO parsing_listing (id, title, seller)
    SELECT DISTINCT unnest(ids), '', '' FROM parsing_keptids ON CONFLICT DO NOTHING;

    INSERT INTO parsing_cardrequest (batch_id, listing_id, outcome)
    SELECT batch_id, listing_id, CASE WHEN unread.id IS NULL THEN 'read' ELSE {_UNREAD} END
    FROM (
        SELECT id, batch_id, unnest(ids) AS listing_id, generate_subscripts(ids, 1) AS place FROM parsing_keptids
    ) kept
    LEFT JOIN (SELECT id, unnest(unread) AS listing_id FROM parsing_keptids) unread USING (id, listing_id)
    JOIN articles_batch batch ON batch.id = batch_id
    ORDER BY kept.id, place
"""
_REQUESTS = f"""
    INSERT INTO parsing_cardrequest (batch_id, article_id, listing_id, outcome, card_id)
    SELECT finding.batch_id, article_id, listing_id, {_OUTCOME}, card_id
    FROM parsing_sighting finding
    JOIN articles_batch batch ON batch.id = finding.batch_id
    LEFT JOIN articles_article article ON article.id = article_id
    WHERE article_id IS NULL
        OR (card_failed AND batch.kind <> 'judge')
        OR (state IN {OPEN_STATES} AND (awaits_card OR removed OR card_failed OR card_id IS NOT NULL))
    ORDER BY finding.id
"""
_FOLD = f"""
    UPDATE articles_article SET
        cards = coalesce(asked.read, '{{}}'),
        removed_listings = coalesce(asked.removed, '{{}}'),
        failed_listings = coalesce(asked.failed, '{{}}')
    FROM (
        SELECT article_id,
            array_agg(card_id ORDER BY listing_id) FILTER (WHERE card_id IS NOT NULL) AS read,
            array_agg(listing_id ORDER BY listing_id) FILTER (WHERE removed) AS removed,
            array_agg(listing_id ORDER BY listing_id) FILTER (WHERE card_failed) AS failed
        FROM parsing_sighting WHERE card_id IS NOT NULL OR removed OR card_failed GROUP BY article_id
    ) asked WHERE id = article_id AND state NOT IN {OPEN_STATES}
"""
# An article that has ended is now a record, which no validator may change. An open one that waits for no card needs
# a validator to end it.
_CALL_VALIDATORS = f"""
    UPDATE articles_article SET awaits_validator = false, worker_id = NULL
    WHERE awaits_validator AND state NOT IN {OPEN_STATES};

    UPDATE articles_article article SET awaits_validator = true
    WHERE state = 'OBJECT_PARSING'
        AND NOT EXISTS (SELECT FROM parsing_cardrequest WHERE article_id = article.id AND outcome = 'waiting')
"""


def move_cards(cursor: Any) -> None:
    for statements in (_OF_PRUNED_IDS, _REQUESTS, _FOLD, _CALL_VALIDATORS):
        cursor.execute(statements)
