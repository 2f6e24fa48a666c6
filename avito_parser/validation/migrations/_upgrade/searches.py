"""An article's findings become the sightings of a search."""

from typing import Any

from avito_parser.parsing.pages.sellers import seller_digest

# One task served all the articles of a batch that had its number, and at its end each got a copy of the findings.
_PLAN = """
    CREATE TEMPORARY TABLE searched ON COMMIT DROP AS
    SELECT article.id, article.part_id, article.batch_id, article.number, article.search_problem AS problem,
        batch.search_path AS path, batch.pruned_at IS NOT NULL AS is_pruned,
        batch.kind IN ('judge', 'cards') AS is_copy,
        coalesce(batch.measured_at, batch.created_at) AS batch_at,
        greatest(summary.found, seen.found, 0) AS found,
        seen.first_at,
        CASE WHEN has.ended OR seen.found > 0 THEN article.id ELSE task.article_id END AS search_id,
        CASE
            WHEN task.outcome = 'completed' THEN coalesce(task.finished_at, seen.last_at, batch.created_at)
            WHEN has.ended THEN coalesce(seen.last_at, batch.created_at)
        END AS ended_at,
        batch.judges_id
    FROM articles_article article
    JOIN articles_batch batch ON batch.id = article.batch_id
    LEFT JOIN validation_summary summary ON summary.article_id = article.id
    LEFT JOIN (
        SELECT article_id, count(*) AS found, min(seen_at) AS first_at, max(seen_at) AS last_at
        FROM parsing_sighting GROUP BY article_id
    ) seen ON seen.article_id = article.id
    LEFT JOIN (
        SELECT DISTINCT ON (owner.batch_id, normalized) owner.batch_id, normalized, article_id, outcome, finished_at
        FROM parsing_catalogtask JOIN articles_article owner ON owner.id = article_id
        ORDER BY owner.batch_id, normalized, article_id
    ) task ON (task.batch_id, task.normalized) = (article.batch_id, article.normalized),
    LATERAL (
        SELECT summary.found IS NOT NULL OR state NOT IN ('NEW', 'CATALOG_PARSING', 'FAILED', 'CANCELLED') AS ended
    ) has;
    ANALYZE searched
"""
# A copy, made to judge again or to read cards, is no new measurement. It takes the time of the search that was copied,
# which is the judged batch's or else the latest before it.
_DATE_COPIES = """
    UPDATE searched SET ended_at = least(first_at, batch_at) WHERE is_copy;

    UPDATE searched SET ended_at = original.ended_at
    FROM (
        SELECT DISTINCT ON (copy.id) copy.id, real.ended_at
        FROM searched copy
        JOIN articles_batch batch ON batch.id = copy.batch_id
        JOIN searched real ON (real.part_id, real.path) = (copy.part_id, copy.path)
        WHERE copy.is_copy AND NOT real.is_copy AND real.ended_at <= batch.created_at
        ORDER BY copy.id, real.batch_id IS NOT DISTINCT FROM copy.judges_id DESC, real.ended_at DESC
    ) original WHERE original.id = searched.id
"""
# Two searches in doubt that agree are believed. So that a copy cannot bear out its original, one in doubt is filed
# before all of the part's searches. Its answer keeps the true time.
_STORE = """
    INSERT INTO parsing_search (id, query, path, ended_at, found, is_whole, problem, is_pruned)
    SELECT id, number, path,
        CASE WHEN is_copy AND problem <> '' THEN earliest - interval '1 microsecond' ELSE ended_at END,
        CASE WHEN ended_at IS NULL THEN 0 ELSE found END,
        ended_at IS NOT NULL AND problem = '' AND NOT is_copy,
        problem,
        is_pruned
    FROM (SELECT *, min(ended_at) OVER (PARTITION BY part_id, path) AS earliest FROM searched) dated
    WHERE id = search_id OR id IN (SELECT article_id FROM parsing_catalogtask);

    UPDATE articles_article article SET search_id = searched.search_id
    FROM searched WHERE searched.id = article.id AND searched.search_id IS NOT NULL;

    UPDATE parsing_catalogtask SET batch_id = searched.batch_id FROM searched WHERE searched.id = article_id
"""
# A wholly blank text used to have no row.
_BLANK_TEXTS = """
    WITH blank AS (
        INSERT INTO parsing_searchtext (listing_id, title, seller, seller_id, location, snippet, oem_number)
        SELECT DISTINCT listing_id, '', '', '', '', '', '' FROM parsing_sighting
        WHERE text_id IS NULL AND article_id IS NOT NULL RETURNING id, listing_id
    )
    UPDATE parsing_sighting shown SET text_id = blank.id
    FROM blank WHERE blank.listing_id = shown.listing_id AND text_id IS NULL;

    WITH blank AS (
        INSERT INTO parsing_cardtext (listing_id, title, seller, seller_id, location, description, characteristics)
        SELECT DISTINCT listing_id, '', '', '', '', '', '{}'::jsonb FROM parsing_snapshot
        WHERE text_id IS NULL RETURNING id, listing_id
    )
    UPDATE parsing_snapshot shown SET text_id = blank.id
    FROM blank WHERE blank.listing_id = shown.listing_id AND text_id IS NULL
"""
# The last of a profile's names is the one that stays: the latest in a search, and any rather than none.
_SELLERS = """
    SELECT seller, seller_id FROM (
        SELECT seller, seller_id, false AS in_search, max(id) AS latest FROM parsing_cardtext GROUP BY 1, 2
        UNION ALL SELECT seller, seller_id, true, max(id) FROM parsing_searchtext GROUP BY 1, 2
    ) named ORDER BY seller <> '', in_search, latest
"""


def make_searches(cursor: Any) -> None:
    for statements in (_PLAN, _DATE_COPIES, _STORE, _BLANK_TEXTS):
        cursor.execute(statements)


def make_sellers(cursor: Any) -> None:
    cursor.execute(_SELLERS)
    sellers = {seller_digest(name, profile): (name, profile) for name, profile in cursor}
    with cursor.copy("COPY parsing_seller (id, name, profile) FROM STDIN") as rows:
        for digest, (name, profile) in sellers.items():
            if digest:
                rows.write_row((digest, name, profile))


def drop_findings_of_ids(cursor: Any) -> None:
    """They are card requests by now."""
    cursor.execute(
        """
        DELETE FROM validation_validationresult
        WHERE finding_id IN (SELECT id FROM parsing_sighting WHERE article_id IS NULL);
        DELETE FROM parsing_sighting WHERE article_id IS NULL
        """
    )
