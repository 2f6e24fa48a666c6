"""Stored answers get the offers that a suggestion may follow, from their verdicts."""

from django.db import migrations

# Older answers are far past the age at which a price is suggested, and rewriting them all would be slow.
_NOTE_OFFERS = """
    UPDATE validation_answer answer
    SET (stock_prices, stock_listings, stock_sellers) = (
        SELECT
            array_agg(price ORDER BY price, listing),
            array_agg(listing ORDER BY price, listing),
            array_agg(seller ORDER BY price, listing)
        FROM (
            SELECT DISTINCT ON (coalesce(seller, -verdict.id)) piece_price AS price, verdict.id AS listing, seller
            FROM jsonb_to_recordset(answer.verdicts) verdict (
                id bigint, piece_price float8, confirmed bool, removed bool, is_own bool, is_to_order bool
            )
            LEFT JOIN (
                SELECT (SELECT listing_id FROM parsing_sighting WHERE id = sighting) AS listing_id, seller
                FROM unnest(answer.offer_ids, answer.offer_sellers) offer (sighting, seller)
                OFFSET 0
            ) named ON listing_id = verdict.id
            WHERE confirmed AND piece_price > 0 AND (removed OR is_own OR is_to_order) IS NOT true
            ORDER BY coalesce(seller, -verdict.id), piece_price
        ) cheapest
    )
    WHERE confidence = 'high' AND verdicts IS NOT NULL AND measured_at > now() - interval '30 days'
"""


class Migration(migrations.Migration):
    dependencies = [("validation", "0018_pricing_rules")]

    operations = [migrations.RunSQL("SET LOCAL jit = off;" + _NOTE_OFFERS, migrations.RunSQL.noop)]
