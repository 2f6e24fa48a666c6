"""Listings as pages and exports give them: what the site showed, joined to the verdict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import F

from avito_parser.parsing.addresses import card_url
from avito_parser.parsing.models import CardRequest, Sighting, Snapshot
from avito_parser.parsing.models.listings import photos_of
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.validation.models import Answer
from avito_parser.validation.verdicts import Age, Verdict

Record = dict[str, Any]

_LISTINGS_AT_ONCE = 2000
_UNKNOWN = (None, "")
# What a search result may lack and the card may tell.
_FROM_EITHER = ("title", "seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at")
_FROM_CARD = (
    *("description", "location", "published_at", "views_total", "views_per_day", "characteristics", "price"),
    "seen_at",
)
_PRICE = ("price", "price_unit", "price_is_from")
_SHOWN = ("id", "listing_id", *_PRICE, "seller_rating", "seller_reviews", "published_at")
_WORDS = ("title", "seller", "seller_id", "location")


class Listed(NamedTuple):
    record: Record
    verdict: Verdict


def with_listings(rows: Iterable[Any]) -> Iterator[tuple[Any, list[Listed]]]:
    """Each of the report's rows with its listings, in the search's order. A pruned row has none."""
    for some in _in_helpings(rows):
        stored = [row for row in some if not row.listings_pruned]
        sightings = _sightings({row.search_id for row in stored})
        judged = dict(Answer.objects.filter(pk__in=[row.answer_id for row in stored]).values_list("id", "verdicts"))
        verdicts = {row.pk: _verdicts(judged.get(row.answer_id), sightings[row.search_id]) for row in stored}
        every = [verdict for of_row in verdicts.values() for verdict in of_row]
        cards = _cards(verdict.card_id for verdict in every)
        photos = photos_of(verdict.id for verdict in every)
        for row in some:
            shown = sightings[row.search_id]
            listings = [
                Listed(_record(each, shown[each.id], cards.get(each.card_id), photos.get(each.id, [])), each)
                for each in verdicts.get(row.pk, [])
                if each.id in shown
            ]
            yield row, listings


def listings_of(row: Any) -> list[Listed]:
    [(_row, listings)] = with_listings([row])
    return listings


def items_of(requests: Sequence[CardRequest]) -> list[Listed]:
    """The listings of a batch of ids. They have no search and no verdict, and their prices are their cards'."""
    cards = _cards(request.card_id for request in requests)
    photos = photos_of(request.listing_id for request in requests)
    items = []
    for request in requests:
        card = cards.get(request.card_id)
        verdict = Verdict(
            id=request.listing_id,
            removed=request.outcome == CardRequest.Outcome.REMOVED,
            card_failed=request.outcome == CardRequest.Outcome.FAILED,
            **{name: card[name] for name in _PRICE if card},
        )
        items.append(Listed(_record(verdict, {}, card, photos.get(verdict.id, [])), verdict))
    return items


def _in_helpings(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """A few rows at a time, because one may have thousands of listings."""
    helping: list[Any] = []
    size = 0
    for row in rows:
        helping.append(row)
        size += 50 if row.found is None else 1 + row.found
        if size >= _LISTINGS_AT_ONCE:
            yield helping
            helping, size = [], 0
    if helping:
        yield helping


def _sightings(search_ids: Iterable[int | None]) -> dict[int | None, dict[int, Record]]:
    """By search, and then by listing. Plain values, since building models would take most of an export's time."""
    words = {name: F(f"text__{name}") for name in (*_WORDS, "snippet")}
    rows = Sighting.objects.filter(search__in=filter(None, search_ids)).order_by("id")
    found: dict[int | None, dict[int, Record]] = defaultdict(dict)
    for row in rows.values(*_SHOWN, "search_id", "promoted", **words):
        found[row["search_id"]][row["listing_id"]] = row
    return found


def _cards(card_ids: Iterable[int | None]) -> dict[int | None, Record]:
    words = {name: F(f"text__{name}") for name in (*_WORDS, "description", "characteristics")}
    cards = Snapshot.objects.filter(pk__in=list(filter(None, card_ids)))
    return {card["id"]: card for card in cards.values(*_SHOWN, "views_total", "views_per_day", "seen_at", **words)}


def _verdicts(stored: list[Record] | None, sightings: dict[int, Record]) -> list[Verdict]:
    if stored is not None:
        return list(map(Verdict.of_json, stored))
    return [
        Verdict(
            id=id, piece_price=price_of_one(row["price"], row["price_unit"]), **{name: row[name] for name in _PRICE}
        )
        for id, row in sightings.items()
    ]


def _record(verdict: Verdict, sighting: Record, card: Record | None, photos: list[str]) -> Record:
    return {
        "id": verdict.id,
        "url": card_url(verdict.id),
        **{name: _first_known(name, sighting, card) for name in _FROM_EITHER},
        "price": verdict.price,
        "price_unit": verdict.price_unit or None,
        "price_is_from": verdict.price_is_from,
        "snippet": sighting.get("snippet") or None,
        "piece_price": verdict.piece_price,
        "shows_number": verdict.shows_number,
        "photos": photos,
        "promoted": sighting.get("promoted", False),
        "own": verdict.is_own,
        "passed": verdict.passed,
        "confirmed": verdict.confirmed,
        "evidence": verdict.details.get("evidence", verdict.details.get("rule")) if verdict.confirmed else None,
        "doubt": verdict.details.get("doubt"),
        "market": verdict.market,
        "signals": list(dict.fromkeys(signal.name for signal in verdict.signals)),
        "to_order": verdict.is_to_order,
        "rejected_by": verdict.rejected_by or None,
        "reason": verdict.reason or None,
        "removed": verdict.removed,
        "card_failed": verdict.card_failed,
        "price_is_old": verdict.price_is_old,
        **_of_age(verdict.age),
        "card": card and {name: card[name] for name in _FROM_CARD} | {"location": card["location"] or None},
    }


def _of_age(age: Age | None) -> Record:
    return {
        "age_days": age and age.days,
        "age_is_known": age and age.is_known,
        "earlier_ids": age and list(age.earlier_ids),
        "price_history": age and [point._asdict() | {"day": point.day.isoformat()} for point in age.prices],
    }


def _first_known(name: str, sighting: Record, card: Record | None) -> Any:
    value = sighting.get(name)
    if card and value in _UNKNOWN:
        value = card[name]
    return None if value in _UNKNOWN else value
