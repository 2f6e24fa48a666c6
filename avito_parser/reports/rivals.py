"""Who sells a list's or a batch's parts, by their confirmed offers."""

import re
from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from avito_parser.articles.models import PartList
from avito_parser.batches.remeasuring import Subject, rows_of
from avito_parser.common.chunks import chunked
from avito_parser.fleet.database import sql_of
from avito_parser.parsing.models import Seller, Sighting
from avito_parser.reports.seller_history import MOST_PARTS, NO_HISTORY, histories
from avito_parser.validation.current import answers_for
from avito_parser.validation.models import Answer
from avito_parser.validation.verdicts import Verdict

Rival = dict[str, Any]
# Takes the query for the answers.
_OFFERS = "FROM ({}) answer, unnest(offer_ids, offer_sellers, seller_prices) offer(id, key, price)"
_FIGURES = """
    key, min(offer.id) AS offer, count(price) AS parts, count(*) FILTER (WHERE price <= lowest) AS cheapest_in,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY price / median - 1) FILTER (WHERE sellers > 1) AS to_median,
    count(*) AS listings
"""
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
    """All of them, each with their history."""
    return with_names(_with_histories(_rows(_ALL, answers_of(subject, chosen)), subject))


def _with_histories(found: Sequence[Rival], subject: Subject) -> list[Rival]:
    """Each one's `dearest` parts give way to what their searches tell."""
    dearest = {each["key"]: each.pop("dearest") or [] for each in found}
    by_key = histories(dearest, subject.search_path) if isinstance(subject, PartList) else {}
    return [each | by_key.get(each["key"], NO_HISTORY) for each in found]


def ranking(subject: Subject, chosen: Sequence[int] | None = None) -> list[Rival]:
    """`to_median` is how the seller's price usually stands to the median, in parts that have other sellers."""
    return _rows(_RANKING, answers_of(subject, chosen))


def seller_with_key(key: str) -> Seller | None:
    """The key may be any text."""
    return Seller.objects.filter(pk=int(key)).first() if _KEY.fullmatch(key) else None


def one_rival(seller: Seller, subject: Subject, chosen: Sequence[int] | None = None) -> Rival:
    """As `rivals` gives them, but also if they have no offer."""
    rival = {"id": seller.profile or None, "name": seller.name, "key": seller.pk, **_NO_FIGURES, **NO_HISTORY}
    found = _with_histories(_rows(_ONE, _answers_with(seller, subject, chosen), seller.pk), subject)
    return rival | found[0] if found else rival


def rival_json(rival: Rival) -> dict[str, Any]:
    """The key is text, since JavaScript would round so large a number."""
    return {name: value for name, value in rival.items() if name != "offer"} | {"key": str(rival["key"])}


def with_names(ranked: Sequence[Rival]) -> list[Rival]:
    names = {}
    for some in chunked(each["key"] for each in ranked):
        for key, profile, name in Seller.objects.filter(pk__in=some).values_list("id", "profile", "name"):
            names[key] = {"id": profile or None, "name": name}
    return [names[each["key"]] | each for each in ranked if each["key"] in names]


def offers_of(seller: Seller, subject: Subject, chosen: Sequence[int] | None = None) -> list[dict[str, int]]:
    """One rival's offers, each as the ids of its `answer` and its `sighting`."""
    return _rows(_OFFERS_OF_ONE, _answers_with(seller, subject, chosen), seller.pk)


def described(offers: Sequence[dict[str, int]], subject: Subject) -> list[dict[str, Any]]:
    """Each offer with its row of the report, its listing and its price. One that was freed meanwhile is left out."""
    answers = Answer.objects.in_bulk({offer["answer"] for offer in offers})
    sightings = Sighting.objects.select_related("text").in_bulk({offer["sighting"] for offer in offers})
    of_parts = rows_of(subject).filter(part__in=[each.part_id for each in answers.values()])
    rows = {row.part_id: row for row in of_parts.select_related("part")}
    found = []
    for offer in offers:
        answer = answers.get(offer["answer"])
        sighting = sightings.get(offer["sighting"])
        if not (answer and sighting and answer.part_id in rows):
            continue
        price = _piece_price(answer, sighting.listing_id)
        to_median = price / answer.median - 1 if price and answer.median else None
        row = rows[answer.part_id]
        found.append(
            {"part": row, "sighting": sighting, "price": price, "lowest": answer.lowest, "to_median": to_median}
        )
    return found


def _piece_price(answer: Answer, listing_id: int) -> float | None:
    stored = next((each for each in answer.verdicts or [] if each["id"] == listing_id), None)
    return Verdict.of_json(stored).piece_price if stored else None


def _answers_with(seller: Seller, subject: Subject, chosen: Sequence[int] | None) -> QuerySet[Answer]:
    return answers_of(subject, chosen).filter(offer_sellers__contains=[seller.pk])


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
    columns = answers.values(
        "id", "part_id", "lowest", "median", "sellers", "offer_ids", "offer_sellers", "seller_prices"
    )
    select, select_params = sql_of(columns)
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
        cursor.execute(sql.format(select), [*select_params, *params])
        names = [each.name for each in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
