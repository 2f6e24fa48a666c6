"""Who sells a batch's parts, by their confirmed offers."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction

from avito_parser.articles.models import Batch
from avito_parser.common.chunks import chunked
from avito_parser.parsing.models import Finding
from avito_parser.validation.summaries import SELLER_COLUMNS, name_and_profile

Rival = dict[str, Any]
_OFFERS = """
    FROM articles_article article JOIN validation_summary ON article_id = article.id,
        unnest(offer_ids, offer_sellers, seller_prices) offer(id, key, price)
    WHERE batch_id = %(batch)s AND (%(all)s OR article_id = ANY(%(chosen)s::bigint[]))
"""
_RANKING = f"""
    SELECT key, min(offer.id) AS offer, count(price) AS parts, count(*) FILTER (WHERE price <= lowest) AS cheapest_in,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY price / median - 1) FILTER (WHERE sellers > 1) AS to_median,
        count(*) AS listings
    {_OFFERS} GROUP BY key ORDER BY parts DESC, cheapest_in DESC, offer
"""


def rivals(batch: Batch, chosen: Sequence[int] | None = None) -> list[Rival]:
    return with_names(ranking(batch, chosen))


def ranking(batch: Batch, chosen: Sequence[int] | None = None) -> list[Rival]:
    """`to_median` is how the seller's price usually stands to the median, in parts that have other sellers."""
    return _rows(_RANKING, batch, chosen)


def with_names(ranked: Sequence[Rival]) -> list[Rival]:
    names = {}
    for some in chunked(each["offer"] for each in ranked):
        for row in Finding.objects.filter(pk__in=some).values_list("id", *SELLER_COLUMNS, named=True):
            name, profile = name_and_profile(row)
            names[row.id] = {"id": profile or None, "name": name}
    return [names[each["offer"]] | each for each in ranked if each["offer"] in names]


def offers_of(key: str, batch: Batch, chosen: Sequence[int] | None = None) -> list[int]:
    """The ids of one rival's findings."""
    sql = f"SELECT offer.id {_OFFERS} AND key::text = %(key)s ORDER BY article_id, price, offer.id"
    return [row["id"] for row in _rows(sql, batch, chosen, key=key)]


@transaction.atomic
def _rows(sql: str, batch: Batch, chosen: Sequence[int] | None, **params: Any) -> list[dict[str, Any]]:
    if batch.pruned_at:
        return []
    params |= {"batch": batch.pk, "all": chosen is None, "chosen": list(chosen or ())}
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
        cursor.execute(sql, params)
        names = [each.name for each in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
