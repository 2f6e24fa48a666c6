"""Who sells a batch's parts, by their confirmed offers."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction

from avito_parser.articles.models import Batch
from avito_parser.validation.rules.prices import NAMELESS

# A seller is known by the profile, or else by the name, as the search or else the card showed it.
_OFFERS = """
    SELECT *, coalesce(nullif(profile, ''), lower(name)) COLLATE "C" AS key FROM (
        SELECT finding.id, article_id, piece_price, is_own,
            coalesce(nullif(shown.seller_id, ''), ({card}), '') AS profile,
            coalesce(nullif(shown.seller, ''), ({name}), '') AS name
        FROM parsing_finding finding LEFT JOIN parsing_searchtext shown ON shown.id = finding.text_id
        WHERE batch_id = %(batch)s AND passed AND confirmed IS NOT false AND NOT removed AND piece_price > 0
            AND (%(all)s OR article_id = ANY(%(chosen)s::bigint[]))
        OFFSET 0
    ) named WHERE profile <> '' OR lower(name) <> ALL(%(nameless)s)
"""
_ON_CARD = """
    SELECT text.{} FROM parsing_snapshot card JOIN parsing_cardtext text ON text.id = card.text_id
    WHERE card.id = finding.card_id
"""
_NAMED_OFFERS = _OFFERS.format(card=_ON_CARD.format("seller_id"), name=_ON_CARD.format("seller"))
_RIVALS = f"""
    SELECT key, nullif(max(profile), '') AS id, max(name) AS name, count(*) AS parts,
        count(*) FILTER (WHERE price <= lowest) AS cheapest_in,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY price / median - 1) FILTER (WHERE sellers > 1) AS to_median,
        sum(listings)::int AS listings
    FROM (
        SELECT key, article_id, max(profile COLLATE "C") AS profile, max(name COLLATE "C") AS name,
            min(piece_price) AS price, count(*) AS listings
        FROM ({_NAMED_OFFERS}) offers WHERE NOT is_own GROUP BY key, article_id
    ) cheapest JOIN validation_summary USING (article_id)
    GROUP BY key ORDER BY parts DESC, cheapest_in DESC, key
"""


def rivals(batch: Batch, chosen: Sequence[int] | None = None) -> list[dict[str, Any]]:
    """`to_median` is how the seller's price usually stands to the median, in parts that have other sellers."""
    return _rows(_RIVALS, batch, chosen)


def offers_of(key: str, batch: Batch, chosen: Sequence[int] | None = None) -> list[int]:
    """The ids of one rival's findings."""
    sql = f"SELECT id FROM ({_NAMED_OFFERS}) offers WHERE key = %(key)s ORDER BY article_id, piece_price"
    return [row["id"] for row in _rows(sql, batch, chosen, key=key)]


@transaction.atomic
def _rows(sql: str, batch: Batch, chosen: Sequence[int] | None, **params: Any) -> list[dict[str, Any]]:
    if batch.pruned_at:
        return []
    params |= {"batch": batch.pk, "all": chosen is None, "chosen": list(chosen or ()), "nameless": list(NAMELESS)}
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
        cursor.execute(sql, params)
        return [dict(zip((each.name for each in cursor.description), row, strict=True)) for row in cursor.fetchall()]
