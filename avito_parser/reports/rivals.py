"""Who sells a list's or a batch's parts, by their confirmed offers."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from avito_parser.articles.models import PartList
from avito_parser.batches.remeasuring import Subject, rows_of
from avito_parser.common.chunks import chunked
from avito_parser.fleet.database import sql_of
from avito_parser.parsing.models import Seller
from avito_parser.validation.current import answers_for
from avito_parser.validation.models import Answer

Rival = dict[str, Any]
# Takes the query for the answers.
_OFFERS = "FROM ({}) answer, unnest(offer_ids, offer_sellers, seller_prices) offer(id, key, price)"
_RANKING = f"""
    SELECT key, min(offer.id) AS offer, count(price) AS parts, count(*) FILTER (WHERE price <= lowest) AS cheapest_in,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY price / median - 1) FILTER (WHERE sellers > 1) AS to_median,
        count(*) AS listings
    {_OFFERS} GROUP BY key ORDER BY parts DESC, cheapest_in DESC, offer
"""
_OF_ONE = f"""
    SELECT answer.id AS answer, offer.id AS sighting
    {_OFFERS} WHERE key::text = %s ORDER BY answer.id, price, offer.id
"""


def rivals(subject: Subject, chosen: Sequence[int] | None = None) -> list[Rival]:
    return with_names(ranking(subject, chosen))


def ranking(subject: Subject, chosen: Sequence[int] | None = None) -> list[Rival]:
    """`to_median` is how the seller's price usually stands to the median, in parts that have other sellers."""
    return _rows(_RANKING, answers_of(subject, chosen))


def with_names(ranked: Sequence[Rival]) -> list[Rival]:
    names = {}
    for some in chunked(each["key"] for each in ranked):
        for key, profile, name in Seller.objects.filter(pk__in=some).values_list("id", "profile", "name"):
            names[key] = {"id": profile or None, "name": name}
    return [names[each["key"]] | each for each in ranked if each["key"] in names]


def offers_of(key: str, subject: Subject, chosen: Sequence[int] | None = None) -> list[dict[str, int]]:
    """One rival's offers, each as the ids of its `answer` and its `sighting`."""
    return _rows(_OF_ONE, answers_of(subject, chosen), key)


def answers_of(subject: Subject, chosen: Sequence[int] | None = None) -> QuerySet[Answer]:
    """Those behind its rows, or behind the chosen ones."""
    rows = rows_of(subject)
    if chosen is not None:
        # As one value, since preparing thousands one by one takes longer than the query.
        ids = ",".join(map(str, chosen))
        rows = rows.filter(pk__in=RawSQL("SELECT unnest(%s::bigint[])", [f"{{{ids}}}"]))
    if isinstance(subject, PartList):
        return answers_for(subject).filter(part__in=rows.values("part"))
    return Answer.objects.filter(article__in=rows.filter(batch__pruned_at=None))


@transaction.atomic
def _rows(sql: str, answers: QuerySet[Answer], *params: Any) -> list[dict[str, Any]]:
    columns = answers.values("id", "lowest", "median", "sellers", "offer_ids", "offer_sellers", "seller_prices")
    select, select_params = sql_of(columns)
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
        cursor.execute(sql.format(select), [*select_params, *params])
        names = [each.name for each in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
