"""The part numbers that the listings of a list's parts name, and that the list lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection, transaction

from avito_parser.articles.models import ListRow, OtherNumber, Part, PartList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import OPTIONAL_START
from avito_parser.fleet.database import sql_of, tune_for_large_reads
from avito_parser.parsing.models import Sighting, Snapshot
from avito_parser.reports.rivals import answers_of
from avito_parser.validation.rules.numbers import Number

# How many characters of a sample stand on each side of the number.
_AROUND = 60

# A row for each number that a listing names. An entry is the number's key, a space, and the number as it is shown.
_NAMED = """
    SELECT split_part(entry, ' ', 1) AS key, * FROM (
        SELECT part, search, unnest(entries) COLLATE "C" AS entry, unnest(listings) AS listing,
            unnest(sellers) AS seller
        FROM ({answers}) answer(part, search, entries, listings, sellers)
    ) entries
"""
# The named numbers that the list lacks, with their counts.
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
# Where the given numbers are named.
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
    """The numbers named beside the chosen rows, most sellers first, but for the list's own and their other numbers."""
    answers, params = _answers(part_list, chosen)
    listed, listed_params = sql_of(part_list.rows.values("part__number_key"))
    of_parts = OtherNumber.objects.filter(part__in=part_list.rows.values("part"))
    others, others_params = sql_of(of_parts.values("normalized"))
    sql = _RANKING.format(answers=answers, listed=listed, others=others)
    rows = _rows(sql, *listed_params, OPTIONAL_START.pattern, *others_params, *params)
    return [Unlisted._make(row) for row in rows]


def mentions_of(
    keys: Sequence[str], part_list: PartList, chosen: Sequence[int] | None = None
) -> dict[str, list[Mention]]:
    """Where each of these numbers is named, by its key."""
    answers, params = _answers(part_list, chosen)
    mentions = defaultdict(list)
    sql = _MENTIONS.format(answers=answers)
    for key, part_id, search_id, listing_id in _rows(sql, *params, list(keys)):
        mentions[key].append(Mention(part_id, search_id, listing_id))
    return mentions


def parts_beside(mentions: Sequence[Mention]) -> list[int]:
    """The parts' ids, the one with the most such listings first."""
    counts = Counter(mention.part_id for mention in mentions)
    return [part_id for part_id, _count in counts.most_common()]


def rows_by_part(part_list: PartList, part_ids: set[int]) -> dict[int, ListRow]:
    rows: dict[int, ListRow] = {}
    for chunk in chunked(part_ids):
        for row in part_list.rows.filter(part__in=chunk).select_related("part"):
            rows[row.part_id] = row
    return rows


def named_beside(part_list: PartList, key: str) -> list[Part]:
    """The list's parts whose listings name this number."""
    mentions = mentions_of([key], part_list)[key]
    parts = Part.objects.filter(pk__in=parts_beside(mentions))
    return list(parts.order_by("id"))


def unlisted_json(part_list: PartList, chosen: Sequence[int] | None = None) -> Iterator[dict[str, Any]]:
    return described(unlisted_numbers(part_list, chosen), part_list, chosen)


def described(
    numbers: Sequence[Unlisted], part_list: PartList, chosen: Sequence[int] | None = None
) -> Iterator[dict[str, Any]]:
    """The numbers as the export and the API give them, each with the parts that it is named beside."""
    keys = [unlisted.key for unlisted in numbers]
    mentions = mentions_of(keys, part_list, chosen)
    part_ids: set[int] = set()
    for of_number in mentions.values():
        part_ids.update(mention.part_id for mention in of_number)
    rows = rows_by_part(part_list, part_ids)

    for unlisted in numbers:
        beside_ids = parts_beside(mentions[unlisted.key])
        beside = [rows[part_id] for part_id in beside_ids if part_id in rows]
        yield {
            "number": unlisted.number,
            "listings": unlisted.listings,
            "sellers": unlisted.sellers,
            "parts": [part_json(row) for row in beside],
        }


def part_json(row: ListRow) -> dict[str, Any]:
    return {"part_id": row.part_id, "number": row.number, "brand": row.brand or None, "market": row.part.market}


def samples_of(mentions: dict[str, Mention]) -> dict[str, Sample]:
    """By key, the words around the number in this mention of it. A listing that was freed meanwhile gives none."""
    listing_ids = {mention.listing_id for mention in mentions.values()}
    search_ids = {mention.search_id for mention in mentions.values()}
    in_searches = _texts_in_searches(search_ids, listing_ids)
    on_cards = _texts_on_cards(listing_ids)
    samples = {}
    for key, mention in mentions.items():
        in_search = in_searches.get((mention.search_id, mention.listing_id))
        if in_search:
            on_card = on_cards.get(mention.listing_id, [])
            samples[key] = _sample(key, mention.listing_id, in_search + on_card)
    return samples


def _texts_in_searches(search_ids: set[int], listing_ids: set[int]) -> dict[tuple[int, int], list[str]]:
    """The texts that may name a number, by search and listing."""
    sightings = Sighting.objects.filter(search__in=search_ids, listing__in=listing_ids)
    texts = {}
    for sighting in sightings.select_related("text"):
        text = sighting.text
        texts[sighting.search_id, sighting.listing_id] = [text.title, text.snippet, text.oem_number]
    return texts


def _texts_on_cards(listing_ids: set[int]) -> dict[int, list[str]]:
    """The texts that may name a number, from each listing's latest snapshot."""
    latest = Snapshot.objects.filter(listing__in=listing_ids).order_by("listing", "-id").distinct("listing")
    texts = {}
    for snapshot in latest.select_related("text"):
        text = snapshot.text
        number_field = text.characteristics.get("Номер запчасти", "")
        texts[snapshot.listing_id] = [text.title, text.description, number_field]
    return texts


def _sample(key: str, listing_id: int, texts: Sequence[str]) -> Sample:
    """The number in the first text that has it, or else the title alone."""
    number = Number(key)
    for text in texts:
        span = number.span_in(text)
        if not span:
            continue
        start, end = span
        before = text[:start]
        if len(before) > _AROUND:
            before = "…" + before[-_AROUND:]
        after = text[end:]
        if len(after) > _AROUND:
            after = after[:_AROUND] + "…"
        return Sample(listing_id, before, text[start:end], after)
    return Sample(listing_id, texts[0], "", "")


def _answers(part_list: PartList, chosen: Sequence[int] | None) -> tuple[str, Sequence[Any]]:
    answers = answers_of(part_list, chosen)
    return sql_of(answers.values("part", "search", "named_numbers", "named_by_listings", "named_by_sellers"))


@transaction.atomic
def _rows(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    tune_for_large_reads()
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()
