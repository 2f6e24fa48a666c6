"""Who sells a list's or a batch's parts, by their confirmed offers."""

import re
from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from avito_parser.articles.models import PartList
from avito_parser.batches.remeasuring import Subject, rows_of
from avito_parser.common.chunks import chunked
from avito_parser.fleet.database import sql_of, tune_for_large_reads, with_ids
from avito_parser.parsing.models import Seller, Sighting
from avito_parser.reports.seller_history import MOST_PARTS, NO_HISTORY, histories
from avito_parser.validation.current import answers_for
from avito_parser.validation.models import Answer
from avito_parser.validation.verdicts import Verdict

# A seller's `key` (the Seller's id), `id` (their profile) and `name`, with the figures below and their history.
Rival = dict[str, Any]

# A row for each offer. Takes the query for the answers. Only a seller's cheapest offer of a part has a price here.
_OFFERS = "FROM ({}) answer, unnest(offer_ids, offer_sellers, seller_prices) offer(id, key, price)"
# `to_median` is how the seller's price usually stands to the median, in parts that have other sellers.
_FIGURES = """
    key, min(offer.id) AS offer, count(price) AS parts, count(*) FILTER (WHERE price <= lowest) AS cheapest_in,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY price / median - 1) FILTER (WHERE sellers > 1) AS to_median,
    count(*) AS listings
"""
# The parts that a seller's history is to rest on.
_DEAREST = f"(array_agg(part_id ORDER BY price DESC, part_id) FILTER (WHERE price > 0))[:{MOST_PARTS}] AS dearest"
_RANKED = "GROUP BY key ORDER BY parts DESC, cheapest_in DESC, offer"
_RANKING = f"SELECT {_FIGURES} {_OFFERS} {_RANKED}"
_ALL = f"SELECT {_FIGURES}, {_DEAREST} {_OFFERS} {_RANKED}"
_ONE = f"SELECT {_FIGURES}, {_DEAREST} {_OFFERS} WHERE key = %s GROUP BY key"
_OFFERS_OF_ONE = f"""
    SELECT answer.id AS answer, offer.id AS sighting
    {_OFFERS} WHERE key = %s ORDER BY answer.id, price, offer.id
"""
_NO_FIGURES = {"offer": None, "parts": 0, "cheapest_in": 0, "to_median": None, "listings": 0}
_KEY = re.compile(r"[0-9]{1,19}")


def rivals(subject: Subject, chosen: Sequence[int] | None = None) -> list[Rival]:
    """Every seller of the chosen rows' parts, ranked, each with their name and history."""
    ranked = _rows(_ALL, answers_of(subject, chosen))
    return with_names(_with_histories(ranked, subject))


def _with_histories(found: Sequence[Rival], subject: Subject) -> list[Rival]:
    """The rivals, each with the history of their `dearest` parts in place of those. A batch has no history."""
    dearest = {}
    for rival in found:
        dearest[rival["key"]] = rival.pop("dearest") or []
    by_key = {}
    if isinstance(subject, PartList):
        by_key = histories(dearest, subject.search_path)
    return [rival | by_key.get(rival["key"], NO_HISTORY) for rival in found]


def ranking(subject: Subject, chosen: Sequence[int] | None = None) -> list[Rival]:
    """The sellers' figures alone, with no names or histories. The one with the most parts is first."""
    return _rows(_RANKING, answers_of(subject, chosen))


def seller_with_key(key: str) -> Seller | None:
    """The seller that an address names. The key may be any text."""
    if not _KEY.fullmatch(key):
        return None
    return Seller.objects.filter(pk=int(key)).first()


def one_rival(seller: Seller, subject: Subject, chosen: Sequence[int] | None = None) -> Rival:
    """One seller as `rivals` gives them, but also if they have no offer."""
    rival = {"id": seller.profile or None, "name": seller.name, "key": seller.pk, **_NO_FIGURES, **NO_HISTORY}
    figures = _rows(_ONE, _answers_with(seller, subject, chosen), seller.pk)
    found = _with_histories(figures, subject)
    if found:
        rival |= found[0]
    return rival


def rival_json(rival: Rival) -> dict[str, Any]:
    """The rival as the export and the API give them. The key is text, since JavaScript would round it."""
    fields = {name: value for name, value in rival.items() if name != "offer"}
    fields["key"] = str(rival["key"])
    return fields


def with_names(ranked: Sequence[Rival]) -> list[Rival]:
    """The rivals with their profiles and names. One that was freed meanwhile is left out."""
    names = {}
    for keys in chunked(rival["key"] for rival in ranked):
        sellers = Seller.objects.filter(pk__in=keys)
        for key, profile, name in sellers.values_list("id", "profile", "name"):
            names[key] = {"id": profile or None, "name": name}
    return [names[rival["key"]] | rival for rival in ranked if rival["key"] in names]


def offers_of(seller: Seller, subject: Subject, chosen: Sequence[int] | None = None) -> list[dict[str, int]]:
    """One rival's offers, each as the ids of its `answer` and its `sighting`."""
    return _rows(_OFFERS_OF_ONE, _answers_with(seller, subject, chosen), seller.pk)


def described(offers: Sequence[dict[str, int]], subject: Subject) -> list[dict[str, Any]]:
    """Each offer with its row of the report, its listing and its price. One that was freed meanwhile is left out."""
    answer_ids = {offer["answer"] for offer in offers}
    answers = Answer.objects.in_bulk(answer_ids)
    sighting_ids = {offer["sighting"] for offer in offers}
    sightings = Sighting.objects.select_related("text").in_bulk(sighting_ids)
    part_ids = [answer.part_id for answer in answers.values()]
    of_parts = rows_of(subject).filter(part__in=part_ids)
    rows = {row.part_id: row for row in of_parts.select_related("part")}
    found = []
    for offer in offers:
        answer = answers.get(offer["answer"])
        sighting = sightings.get(offer["sighting"])
        if not (answer and sighting and answer.part_id in rows):
            continue
        price = _piece_price(answer, sighting.listing_id)
        to_median = None
        if price and answer.median:
            to_median = price / answer.median - 1
        row = rows[answer.part_id]
        found.append(
            {"part": row, "sighting": sighting, "price": price, "lowest": answer.lowest, "to_median": to_median}
        )
    return found


def _piece_price(answer: Answer, listing_id: int) -> float | None:
    for stored in answer.verdicts or []:
        if stored["id"] == listing_id:
            return Verdict.of_json(stored).piece_price
    return None


def _answers_with(seller: Seller, subject: Subject, chosen: Sequence[int] | None) -> QuerySet[Answer]:
    return answers_of(subject, chosen).filter(offer_sellers__contains=[seller.pk])


def answers_of(subject: Subject, chosen: Sequence[int] | None = None) -> QuerySet[Answer]:
    """The answers behind the subject's rows, or behind the chosen ones."""
    rows = rows_of(subject)
    if chosen is not None:
        rows = with_ids(rows, chosen)
    if isinstance(subject, PartList):
        return answers_for(subject).filter(part__in=rows.values("part"))
    return Answer.objects.filter(article__in=rows.filter(batch__pruned_at=None))


@transaction.atomic
def _rows(sql: str, answers: QuerySet[Answer], *params: Any) -> list[dict[str, Any]]:
    """Run one of the queries above on these answers."""
    columns = answers.values(
        "id", "part_id", "lowest", "median", "sellers", "offer_ids", "offer_sellers", "seller_prices"
    )
    select, select_params = sql_of(columns)
    tune_for_large_reads()
    with connection.cursor() as cursor:
        cursor.execute(sql.format(select), [*select_params, *params])
        names = [column.name for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
