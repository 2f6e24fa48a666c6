"""A list's review queue: the unconfirmed listings that could set a part's lowest price, the most money first."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.db import connection, transaction

from avito_parser.articles.models import PartList
from avito_parser.fleet.database import id_array, sql_of, tune_for_large_reads, with_ids, without_nested_loops
from avito_parser.parsing.addresses import card_url
from avito_parser.validation.current import answers_for

_ROWS_AT_ONCE = 2000

# A listing's stake is the money that its decision bears on, for one piece. An answer keeps the greatest first.
# The answers that have listings to review, each with its part's stock. A row that gives none counts as one piece.
_PARTS = """
    SELECT answer.*, stocked.row_id, stocked.stock, review_stakes[1] AS top_stake
    FROM ({answers}) answer
    JOIN (
        SELECT part_id, min(id) AS row_id, sum(coalesce(stock, 1)) AS stock FROM ({rows}) list_row GROUP BY part_id
    ) stocked USING (part_id)
    WHERE cardinality(review_listings) > 0
"""
# How many listings wait, and how much is at stake.
_TOTALS = f"""
    SELECT coalesce(sum(cardinality(review_listings)), 0), coalesce(sum(top_stake * stock), 0) FROM ({_PARTS}) part
"""
# One page of the queue. Takes how many parts to look at, the pairs to leave out, the offset and the limit.
# The first N listings are among those of the first N parts, so no other part's arrays are unnested.
# Parts that are out of stock have nothing at stake, and follow each other by the stake in one piece.
_ITEMS = f"""
    WITH leading_part AS (
        SELECT * FROM ({_PARTS}) part ORDER BY top_stake * stock DESC, top_stake DESC, row_id LIMIT %s
    ), item AS (
        SELECT listing_id, part_id, id AS answer_id, row_id, price, lowest, stock, stake, place
        FROM leading_part,
            unnest(review_listings, review_prices, review_stakes) WITH ORDINALITY each(listing_id, price, stake, place)
        WHERE (part_id, listing_id) NOT IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[]))
        ORDER BY stake * stock DESC, stake DESC, row_id, place OFFSET %s LIMIT %s
    )
    SELECT listing_id, item.part_id, answer_id, list_row.number, price, lowest, item.stock,
        round((stake * item.stock)::numeric, 2)::float, list_row.brand, part.market
    FROM item
    JOIN articles_listrow list_row ON list_row.id = row_id
    JOIN articles_part part ON part.id = item.part_id
    ORDER BY stake * item.stock DESC, stake DESC, row_id, place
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
    brand: str
    # The part's own.
    market: str

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.listing_id,
            "number": self.number,
            "at_stake": self.at_stake,
            "brand": self.brand or None,
            "market": self.market,
            "price": self.price,
            "lowest": self.lowest,
            "url": card_url(self.listing_id),
        }


class ReviewQueue:
    """The queue of a list, or of its chosen rows. It is read from the current answers, and stores nothing."""

    def __init__(self, part_list: PartList, chosen: Sequence[int] | None) -> None:
        self._rows = part_list.rows.values("id", "part_id", "stock")
        if chosen is not None:
            self._rows = with_ids(self._rows, chosen)
        self._answers = answers_for(part_list).values(
            "id", "part_id", "lowest", "review_listings", "review_prices", "review_stakes"
        )

    def count(self) -> int:
        count, _at_stake = self._totals
        return count

    def total_at_stake(self) -> float:
        """The money at stake. Only one of a part's listings can set its price, so a part counts by its greatest."""
        _count, at_stake = self._totals
        return round(at_stake, 2)

    @cached_property
    def _totals(self) -> tuple[Any, ...]:
        [totals] = self._select(_TOTALS)
        return totals

    def items(
        self, offset: int = 0, limit: int | None = None, without: Collection[tuple[int, int]] = ()
    ) -> list[ReviewItem]:
        """A page of the queue, the most money first. `without` holds pairs of a part's and a listing's id."""
        return list(self.stream(offset, limit, without))

    def stream(
        self, offset: int = 0, limit: int | None = None, without: Collection[tuple[int, int]] = ()
    ) -> Iterator[ReviewItem]:
        """The same, without holding them all in memory."""
        parts_needed = None
        if limit is not None:
            parts_needed = offset + limit + len(without)
        left_out_parts = id_array(part_id for part_id, _listing_id in without)
        left_out_listings = id_array(listing_id for _part_id, listing_id in without)
        found = self._select(_ITEMS, parts_needed, left_out_parts, left_out_listings, offset, limit)
        return map(ReviewItem._make, found)

    def _select(self, sql: str, *params: Any) -> Iterator[tuple[Any, ...]]:
        answers, answers_params = sql_of(self._answers)
        rows, rows_params = sql_of(self._rows)
        sql = sql.format(answers=answers, rows=rows)
        with connection.chunked_cursor() as cursor:
            with transaction.atomic(), without_nested_loops():
                tune_for_large_reads()
                cursor.execute(sql, [*answers_params, *rows_params, *params])
            while chunk := cursor.fetchmany(_ROWS_AT_ONCE):
                yield from chunk


def review_queue(part_list: PartList, chosen: Sequence[int] | None = None) -> ReviewQueue:
    return ReviewQueue(part_list, chosen)


def review_json(part_list: PartList, chosen: Sequence[int] | None = None) -> Iterator[dict[str, Any]]:
    """The whole queue, as the exports have it."""
    return (item.as_json() for item in review_queue(part_list, chosen).stream())
