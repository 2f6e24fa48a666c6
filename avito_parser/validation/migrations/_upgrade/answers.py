"""Summaries and verdicts become answers, and what the model said is filed under parts."""

from typing import Any

from avito_parser.validation.migrations._upgrade.cards import OPEN_STATES

_SAID = """
    CREATE TEMPORARY TABLE said ON COMMIT DROP AS
    SELECT result.id, finding_id, article_id, finding.listing_id, stage, result.passed, result.confirmed,
        result.created_at, coalesce(grounds.reason, '') AS reason, coalesce(grounds.details ->> 'seen', '') AS seen
    FROM validation_validationresult result
    JOIN parsing_sighting finding ON finding.id = finding_id
    LEFT JOIN parsing_grounds grounds ON grounds.id = result.grounds_id
    WHERE stage IN ('ai', 'photo');
    ANALYZE said
"""
_NO_LOOK = "seen IN ('missing', 'refused')"
# They name no model and no question, so a rejection stands until it is asked about again, and a pass confirms nothing.
_MODELS_ANSWERS = f"""
    INSERT INTO validation_aianswer
        (kind, part_id, listing_id, model, wording, fingerprint, pictures, passed, confirmed, reason, created_at)
    SELECT DISTINCT ON (part_id, listing_id, stage)
        CASE stage WHEN 'ai' THEN 'text' ELSE 'photo' END, part_id, listing_id, '', '', '', '',
        passed, confirmed IS true, CASE seen WHEN 'catalogue' THEN seen ELSE reason END, created_at
    FROM said JOIN articles_article article ON article.id = article_id
    WHERE passed IS NOT NULL AND NOT {_NO_LOOK}
    ORDER BY part_id, listing_id, stage, created_at DESC, said.id DESC;

    UPDATE articles_article SET
        unanswered_texts = coalesce(texts, '{{}}'), unanswered_photos = coalesce(photos, '{{}}')
    FROM (
        SELECT article_id,
            jsonb_object_agg(listing_id, reason) FILTER (WHERE stage = 'ai') AS texts,
            jsonb_object_agg(listing_id, seen) FILTER (WHERE stage = 'photo') AS photos
        FROM said WHERE (stage = 'ai' AND passed IS NULL AND reason <> '') OR {_NO_LOOK} GROUP BY article_id
    ) unanswered WHERE id = article_id
"""
# As `Verdict.as_json` has it, with no value that is the default. Adding 0.0 keeps a whole price a float when read.
_VERDICT = """
    jsonb_strip_nulls(jsonb_build_object(
        'id', finding.listing_id,
        'passed', finding.passed,
        'confirmed', finding.confirmed,
        'rejected_by', nullif(rejected_by, ''),
        'reason', nullif(grounds.reason, ''),
        'shows_number', shows_number,
        'is_own', nullif(is_own, false),
        'price', price,
        'price_unit', nullif(price_unit, ''),
        'price_is_from', nullif(price_is_from, false),
        'piece_price', piece_price::text::numeric + 0.0,
        'price_is_old', nullif(price_is_old, false),
        'card_id', card_id,
        'card_failed', nullif(card_failed, false),
        'removed', nullif(removed, false),
        'photo', nullif(look.seen, '')
    )) || CASE WHEN grounds.details <> '{}' THEN jsonb_build_object('details', grounds.details) ELSE '{}' END
"""
_LISTINGS = f"""
    SELECT finding.article_id,
        jsonb_agg({_VERDICT} ORDER BY finding.id) AS verdicts,
        array_agg(piece_price ORDER BY piece_price) FILTER (
            WHERE finding.passed AND finding.confirmed IS NOT false AND NOT (removed OR is_own) AND piece_price <> 0
        ) AS prices,
        bool_or(
            num_nonnulls(finding.passed, shows_number, card_id) > 0 OR grounds.reason <> ''
            OR removed OR card_failed OR price_is_old
        ) AS has_news
    FROM parsing_sighting finding
    LEFT JOIN parsing_grounds grounds ON grounds.id = finding.grounds_id
    LEFT JOIN said look ON look.finding_id = finding.id AND look.stage = 'photo'
    WHERE finding.article_id IS NOT NULL GROUP BY finding.article_id
"""
_OUTCOME = """CASE
    WHEN state = 'NO_RESULTS' THEN CASE search_problem WHEN '' THEN state ELSE 'UNDECIDED' END
    WHEN lowest IS NOT NULL THEN 'COMPLETED'
    WHEN confirmed IS NULL AND state IN ('COMPLETED', 'REJECTED') THEN state
    WHEN found IS NULL THEN ''
    WHEN (undecided, failed_cards, old_prices, search_problem) = (0, 0, 0, '') THEN 'NO_ORIGINAL'
    ELSE 'UNDECIDED'
END"""
_OWN_PRICE = "coalesce(own_listed, own_price::float8)"
# A rank is now counted among the prices. Where the listings no longer give the stored one, as many stand in as it takes.
_PRICES = f"""CASE
    WHEN median IS NULL THEN NULL
    WHEN pruned_at IS NULL AND prices IS NOT NULL
        AND (rank IS NULL OR rank = (SELECT 1 + count(*) FROM unnest(prices) price WHERE price < {_OWN_PRICE}))
        THEN prices
    WHEN rank IS NOT NULL THEN array_fill(lowest, ARRAY[greatest(rank - 1, 1)])
END"""
_AS_STORED = (
    *("ai_checked", "search_problem", "reference_price", "floor_price", "undecided", "failed_cards", "old_prices"),
    *("lowest", "median", "highest", "views_per_day", "listings_with_views", "demand_from", "cheapest_listing"),
    *("cheapest_shows_number", "unconfirmed_listing", "lowest_unconfirmed", "too_cheap_listing", "too_cheap_price"),
    *("own_listing", "own_listed", "compared_with", "changes", "moves", "previous_median", "lowest_change"),
    *("part_id", "search_id", "search_path"),
)
_COUNTS = ("found", "passed", "confirmed", "sellers")
_RIVALS = ("offer_ids", "offer_sellers", "seller_prices")
# Each column of an article's answer, and its value.
_RECORD = {
    **{name: name for name in _AS_STORED},
    **{name: f"CASE state WHEN 'NO_RESULTS' THEN 0 ELSE {name} END" for name in _COUNTS},
    **{name: f"coalesce(CASE WHEN pruned_at IS NULL THEN {name} END, '{{}}')" for name in _RIVALS},
    "article_id": "article.id",
    "least_price": "coalesce(least_price, 0)",
    "measured_at": "search.ended_at",
    "verdicts": "CASE WHEN pruned_at IS NULL THEN coalesce(verdicts, '[]') END",
    "outcome": _OUTCOME,
    "confidence": "CASE state WHEN 'NO_RESULTS' THEN 'none' ELSE coalesce(confidence, '') END",
    "rejections": "coalesce(rejections, '{}')",
    "prices": _PRICES,
    "undercut_up_to": f"CASE WHEN undercut THEN {_OWN_PRICE} END",
    "seller_marks": "'{}'",
}
_RECORDS = f"""
    INSERT INTO validation_answer ({", ".join(_RECORD)})
    SELECT {", ".join(_RECORD.values())}
    FROM articles_article article
    JOIN articles_batch batch ON batch.id = article.batch_id
    JOIN (SELECT id, ended_at FROM searched) search ON search.id = search_id
    LEFT JOIN validation_summary summary ON summary.article_id = article.id
    LEFT JOIN ({_LISTINGS}) listings ON listings.article_id = article.id
    WHERE found IS NOT NULL OR has_news OR search_problem <> '' OR state IN ('COMPLETED', 'REJECTED', 'NO_RESULTS')
"""
# They fill the lists until the validators have derived them afresh. Prices that only stand in rank no other own price.
_CURRENT = {name: f"answer.{name}" for name in _RECORD} | {
    "article_id": "NULL",
    "prices": "CASE WHEN NOT is_pruned THEN prices END",
}
_CURRENT_ANSWERS = f"""
    INSERT INTO validation_answer ({", ".join(_CURRENT)})
    SELECT {", ".join(_CURRENT.values())}
    FROM validation_answer answer JOIN (
        SELECT DISTINCT ON (record.part_id, search_path, least_price) record.id, is_pruned
        FROM validation_answer record
        JOIN articles_article article ON article.id = article_id
        JOIN parsing_search search ON search.id = record.search_id
        WHERE is_whole AND record.found IS NOT NULL AND state NOT IN {OPEN_STATES}
            AND (record.part_id, search_path, least_price) IN (
                SELECT part_id, search_path, coalesce(least_price, 0)
                FROM articles_listrow JOIN articles_partlist list ON list.id = part_list_id
            )
        ORDER BY record.part_id, search_path, least_price, ended_at DESC, article_id DESC
    ) latest USING (id);

    INSERT INTO validation_stalepart (part_id)
    SELECT part_id FROM articles_article JOIN parsing_search search ON search.id = search_id
    WHERE ended_at IS NOT NULL GROUP BY part_id ORDER BY max(ended_at) DESC
"""


def make_answers(cursor: Any) -> None:
    """Call after `make_searches`, which leaves the table `searched`."""
    for statements in (_SAID, _MODELS_ANSWERS, _RECORDS, _CURRENT_ANSWERS):
        cursor.execute(statements)
