"""A list's review queue: the unconfirmed listings that could set a part's lowest price, the most money first."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

from avito_parser.articles.models import PartList
from avito_parser.fleet.database import sql_of
from avito_parser.validation.current import answers_for

# Takes the queries for the answers and for the rows. A row that does not give its stock counts as one piece.
# A part with no lowest price is worth the middle one of its candidates, whichever of them is asked about.
_PARTS = """
    SELECT answer.*, stocked.row_id, stocked.stock, review_prices[(cardinality(review_prices) + 1) / 2] AS worth
    FROM ({answers}) answer
    JOIN (
        SELECT part_id, min(id) AS row_id, sum(coalesce(stock, 1)) AS stock FROM ({rows}) list_row GROUP BY part_id
    ) stocked USING (part_id)
    WHERE cardinality(review_listings) > 0
"""
# A part's first listing is its cheapest, so it has the most at stake.
_TOTALS = f"""
    SELECT coalesce(sum(cardinality(review_listings)), 0),
        coalesce(sum(coalesce(lowest - review_prices[1], worth) * stock), 0)
    FROM ({_PARTS}) part
"""
# The first N listings are among those of the first N parts, so no other part's arrays are unnested.
_ITEMS = f"""
    WITH leading_part AS (
        SELECT * FROM ({_PARTS}) part, coalesce(lowest - review_prices[1], worth) change
        ORDER BY change * stock DESC, change DESC, row_id LIMIT %s
    ), item AS (
        SELECT listing_id, part_id, id, row_id, price, lowest, stock, place, coalesce(lowest - price, worth) AS change
        FROM leading_part, unnest(review_listings, review_prices) WITH ORDINALITY waiting(listing_id, price, place)
        WHERE (part_id, listing_id) NOT IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[]))
        ORDER BY coalesce(lowest - price, worth) * stock DESC, change DESC, row_id, place OFFSET %s LIMIT %s
    )
    SELECT listing_id, item.part_id, item.id, number, price, lowest, item.stock, change * item.stock
    FROM item JOIN articles_listrow list_row ON list_row.id = row_id
    ORDER BY change * item.stock DESC, change DESC, row_id, place
"""


class ReviewItem(NamedTuple):
    """A listing that waits for the dealer's decision as an offer of one part. Prices are for one piece."""

    listing_id: int
    part_id: int
    answer_id: int
    number: str
    price: float
    lowest: float | None
    stock: int
    at_stake: float


class ReviewQueue:
    """The queue of a list, or of its chosen rows. It is read from the current answers, and stores nothing."""

    def __init__(self, part_list: PartList, chosen: Sequence[int] | None) -> None:
        self._rows = part_list.rows.values("id", "part_id", "stock")
        if chosen is not None:
            self._rows = self._rows.filter(pk__in=RawSQL("SELECT unnest(%s::bigint[])", [_array(chosen)]))
        self._answers = answers_for(part_list).values("id", "part_id", "lowest", "review_listings", "review_prices")

    def count(self) -> int:
        return self._select(_TOTALS)[0][0]

    def total_at_stake(self) -> float:
        """Only one of a part's listings can set its price, so each part counts once, by the most that is at stake."""
        return round(self._select(_TOTALS)[0][1], 2)

    def items(
        self, offset: int = 0, limit: int | None = None, without: Collection[tuple[int, int]] = ()
    ) -> list[ReviewItem]:
        """The most money first, and a part's cheapest first. `without` holds pairs of a part's and a listing's id."""
        parts_needed = None if limit is None else offset + limit + len(without)
        left_out_parts = _array([part_id for part_id, _listing_id in without])
        left_out_listings = _array([listing_id for _part_id, listing_id in without])
        found = self._select(_ITEMS, parts_needed, left_out_parts, left_out_listings, offset, limit)
        return [ReviewItem._make([*values, round(at_stake, 2)]) for *values, at_stake in found]

    @transaction.atomic
    def _select(self, sql: str, *params: Any) -> list[tuple[Any, ...]]:
        answers, answers_params = sql_of(self._answers)
        rows, rows_params = sql_of(self._rows)
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
            cursor.execute(sql.format(answers=answers, rows=rows), [*answers_params, *rows_params, *params])
            return cursor.fetchall()


def review_queue(part_list: PartList, chosen: Sequence[int] | None = None) -> ReviewQueue:
    return ReviewQueue(part_list, chosen)


def _array(ids: Sequence[int]) -> str:
    """As one value, since preparing thousands one by one takes longer than the query."""
    return "{" + ",".join(map(str, ids)) + "}"
