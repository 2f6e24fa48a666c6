"""The part numbers that the listings of a list's parts name, and that the list lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection, transaction

from avito_parser.articles.models import ListRow, OtherNumber, Part, PartList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import OPTIONAL_START
from avito_parser.fleet.database import sql_of
from avito_parser.parsing.models import Sighting, Snapshot
from avito_parser.reports.rivals import answers_of
from avito_parser.validation.rules.numbers import Number

_AROUND = 60
_NAMED = """
    SELECT split_part(entry, ' ', 1) AS key, * FROM (
        SELECT part, search, unnest(entries) COLLATE "C" AS entry, unnest(listings) AS listing,
            unnest(sellers) AS seller
        FROM ({answers}) answer(part, search, entries, listings, sellers)
    ) entries
"""
# The greatest entry is one with a maker's letter or dash, if any has it. A listing with no seller counts as one.
_RANKING = f"""
    WITH had(key) AS (
        ({{listed}}) UNION ALL SELECT regexp_replace(normalized, %s, '') FROM ({{others}}) other(normalized)
    )
    SELECT key, split_part(max(entry), ' ', -1), count(DISTINCT listing) AS listings,
        count(DISTINCT coalesce(seller, listing)) AS sellers
    FROM ({_NAMED}) named WHERE NOT EXISTS (SELECT FROM had WHERE had.key COLLATE "C" = named.key)
    GROUP BY key ORDER BY sellers DESC, listings DESC, key
"""
_MENTIONS = f"""
    SELECT key, part, search, listing FROM ({_NAMED}) named
    WHERE key IN (SELECT unnest(%s::text[])) ORDER BY part, listing
"""


class Unlisted(NamedTuple):
    """A number that the list lacks, and how many listings and sellers name it."""

    key: str
    number: str
    listings: int
    sellers: int


class Mention(NamedTuple):
    """A listing that names a number, in the search for one of the dealer's parts."""

    part_id: int
    search_id: int
    listing_id: int


class Sample(NamedTuple):
    """A number among the words of a listing."""

    listing_id: int
    before: str
    number: str
    after: str


def unlisted_numbers(part_list: PartList, chosen: Sequence[int] | None = None) -> list[Unlisted]:
    """Those named beside the chosen rows, most sellers first. No row of the list and no other number of one is here."""
    answers, params = _answers(part_list, chosen)
    listed, listed_params = sql_of(part_list.rows.values("part__number_key"))
    of_parts = OtherNumber.objects.filter(part__in=part_list.rows.values("part"))
    others, others_params = sql_of(of_parts.values("normalized"))
    sql = _RANKING.format(answers=answers, listed=listed, others=others)
    return list(map(Unlisted._make, _rows(sql, *listed_params, OPTIONAL_START.pattern, *others_params, *params)))


def mentions_of(
    keys: Sequence[str], part_list: PartList, chosen: Sequence[int] | None = None
) -> dict[str, list[Mention]]:
    """By the numbers' keys."""
    answers, params = _answers(part_list, chosen)
    mentions = defaultdict(list)
    for key, *mention in _rows(_MENTIONS.format(answers=answers), *params, list(keys)):
        mentions[key].append(Mention(*mention))
    return mentions


def parts_beside(mentions: Sequence[Mention]) -> list[int]:
    """The parts' ids, the one with the most such listings first."""
    return [part_id for part_id, _count in Counter(each.part_id for each in mentions).most_common()]


def rows_by_part(part_list: PartList, part_ids: set[int]) -> dict[int, ListRow]:
    rows: dict[int, ListRow] = {}
    for some in chunked(part_ids):
        rows |= {row.part_id: row for row in part_list.rows.filter(part__in=some).select_related("part")}
    return rows


def named_beside(part_list: PartList, key: str) -> list[Part]:
    """The list's parts whose listings name this number."""
    return list(Part.objects.filter(pk__in=parts_beside(mentions_of([key], part_list)[key])).order_by("id"))


def unlisted_json(part_list: PartList, chosen: Sequence[int] | None = None) -> Iterator[dict[str, Any]]:
    return described(unlisted_numbers(part_list, chosen), part_list, chosen)


def described(
    numbers: Sequence[Unlisted], part_list: PartList, chosen: Sequence[int] | None = None
) -> Iterator[dict[str, Any]]:
    """As the export and the API give them."""
    mentions = mentions_of([each.key for each in numbers], part_list, chosen)
    rows = rows_by_part(part_list, {each.part_id for of_one in mentions.values() for each in of_one})
    for each in numbers:
        beside = [rows[part_id] for part_id in parts_beside(mentions[each.key]) if part_id in rows]
        yield {
            "number": each.number,
            "listings": each.listings,
            "sellers": each.sellers,
            "parts": [part_json(row) for row in beside],
        }


def part_json(row: ListRow) -> dict[str, Any]:
    return {"part_id": row.part_id, "number": row.number, "brand": row.brand or None, "market": row.part.market}


def samples_of(mentions: dict[str, Mention]) -> dict[str, Sample]:
    """By key, the words around the number in this mention of it. A listing that was freed meanwhile gives none."""
    listing_ids = {each.listing_id for each in mentions.values()}
    sightings = Sighting.objects.filter(search__in={each.search_id for each in mentions.values()})
    in_searches = {
        (each.search_id, each.listing_id): [each.text.title, each.text.snippet, each.text.oem_number]
        for each in sightings.filter(listing__in=listing_ids).select_related("text")
    }
    cards = Snapshot.objects.filter(listing__in=listing_ids).order_by("listing", "-id").distinct("listing")
    on_cards = {
        card.listing_id: [card.text.title, card.text.description, card.text.characteristics.get("Номер запчасти", "")]
        for card in cards.select_related("text")
    }
    samples = {}
    for key, (_part_id, search_id, listing_id) in mentions.items():
        if texts := in_searches.get((search_id, listing_id)):
            samples[key] = _sample(key, listing_id, texts + on_cards.get(listing_id, []))
    return samples


def _sample(key: str, listing_id: int, texts: Sequence[str]) -> Sample:
    number = Number(key)
    for text in texts:
        if span := number.span_in(text):
            start, end = span
            before = ("…" if start > _AROUND else "") + text[max(start - _AROUND, 0) : start]
            after = text[end : end + _AROUND] + ("…" if end + _AROUND < len(text) else "")
            return Sample(listing_id, before, text[start:end], after)
    return Sample(listing_id, texts[0], "", "")


def _answers(part_list: PartList, chosen: Sequence[int] | None) -> tuple[str, Sequence[Any]]:
    answers = answers_of(part_list, chosen)
    return sql_of(answers.values("part", "search", "named_numbers", "named_by_listings", "named_by_sellers"))


@transaction.atomic
def _rows(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
        cursor.execute(sql, params)
        return cursor.fetchall()
