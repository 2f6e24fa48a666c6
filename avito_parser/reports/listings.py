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
# What a row counts for while its search has not told how many it found.
_GUESSED_LISTINGS = 50
_UNKNOWN = (None, "")
# What a search result may lack and the card may tell.
_FROM_EITHER = ("title", "seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at")
_FROM_CARD = (
    "description",
    "location",
    "published_at",
    "views_total",
    "views_per_day",
    "characteristics",
    "price",
    "seen_at",
)
_PRICE = ("price", "price_unit", "price_is_from")
# What both a sighting and a snapshot have: in their own row, and in their text's.
_SHOWN = ("id", "listing_id", *_PRICE, "seller_rating", "seller_reviews", "published_at")
_WORDS = ("title", "seller", "seller_id", "location")


class Listed(NamedTuple):
    """A listing as the JSON export has it, and the verdict that it was made from."""

    record: Record
    verdict: Verdict


def with_listings(rows: Iterable[Any]) -> Iterator[tuple[Any, list[Listed]]]:
    """Each of the report's rows with its listings, in the search's order. A pruned row has none."""
    for group in _in_groups(rows):
        yield from _group_with_listings(group)


def _group_with_listings(rows: Sequence[Any]) -> Iterator[tuple[Any, list[Listed]]]:
    """The same for a few rows, with one query of each kind for them all."""
    unpruned = [row for row in rows if not row.listings_pruned]
    sightings = _sightings({row.search_id for row in unpruned})
    answers = Answer.objects.filter(pk__in=[row.answer_id for row in unpruned])
    stored_verdicts = dict(answers.values_list("id", "verdicts"))

    verdicts_of_row = {}
    all_verdicts = []
    for row in unpruned:
        verdicts = _verdicts(stored_verdicts.get(row.answer_id), sightings[row.search_id])
        verdicts_of_row[row.pk] = verdicts
        all_verdicts += verdicts
    cards = _cards(verdict.card_id for verdict in all_verdicts)
    photos = photos_of(verdict.id for verdict in all_verdicts)

    for row in rows:
        listings = []
        for verdict in verdicts_of_row.get(row.pk, []):
            sighting = sightings[row.search_id].get(verdict.id)
            if sighting:
                record = _record(verdict, sighting, cards.get(verdict.card_id), photos.get(verdict.id, []))
                listings.append(Listed(record, verdict))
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
        price = {}
        if card:
            price = {name: card[name] for name in _PRICE}
        verdict = Verdict(
            id=request.listing_id,
            removed=request.outcome == CardRequest.Outcome.REMOVED,
            card_failed=request.outcome == CardRequest.Outcome.FAILED,
            **price,
        )
        record = _record(verdict, {}, card, photos.get(verdict.id, []))
        items.append(Listed(record, verdict))
    return items


def _in_groups(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """A few rows at a time, because one may have thousands of listings."""
    group: list[Any] = []
    size = 0
    for row in rows:
        group.append(row)
        if row.found is None:
            size += _GUESSED_LISTINGS
        else:
            size += 1 + row.found
        if size >= _LISTINGS_AT_ONCE:
            yield group
            group = []
            size = 0
    if group:
        yield group


def _sightings(search_ids: Iterable[int | None]) -> dict[int | None, dict[int, Record]]:
    """The sightings by search and then by listing, as plain values: models would take most of an export's time."""
    words = {name: F(f"text__{name}") for name in (*_WORDS, "snippet")}
    rows = Sighting.objects.filter(search__in=filter(None, search_ids)).order_by("id")
    found: dict[int | None, dict[int, Record]] = defaultdict(dict)
    for row in rows.values(*_SHOWN, "search_id", "promoted", **words):
        found[row["search_id"]][row["listing_id"]] = row
    return found


def _cards(card_ids: Iterable[int | None]) -> dict[int | None, Record]:
    """The snapshots with these ids, as plain values."""
    words = {name: F(f"text__{name}") for name in (*_WORDS, "description", "characteristics")}
    cards = Snapshot.objects.filter(pk__in=list(filter(None, card_ids)))
    values = cards.values(*_SHOWN, "views_total", "views_per_day", "seen_at", **words)
    return {card["id"]: card for card in values}


def _verdicts(stored: list[Record] | None, sightings: dict[int, Record]) -> list[Verdict]:
    """The stored verdicts. Until a search is judged, each of its sightings gets an undecided one with its price."""
    if stored is not None:
        return [Verdict.of_json(values) for values in stored]
    verdicts = []
    for listing_id, sighting in sightings.items():
        price = {name: sighting[name] for name in _PRICE}
        piece_price = price_of_one(sighting["price"], sighting["price_unit"])
        verdicts.append(Verdict(id=listing_id, piece_price=piece_price, **price))
    return verdicts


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
        "evidence": _evidence(verdict),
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
        "card": _card_record(card),
    }


def _evidence(verdict: Verdict) -> str | None:
    """What confirmed the listing."""
    if not verdict.confirmed:
        return None
    return verdict.details.get("evidence", verdict.details.get("rule"))


def _card_record(card: Record | None) -> Record | None:
    if not card:
        return None
    record = {name: card[name] for name in _FROM_CARD}
    record["location"] = card["location"] or None
    return record


def _of_age(age: Age | None) -> Record:
    if not age:
        return {"age_days": None, "age_is_known": None, "earlier_ids": None, "price_history": None}
    price_history = []
    for point in age.prices:
        price_history.append(point._asdict() | {"day": point.day.isoformat()})
    return {
        "age_days": age.days,
        "age_is_known": age.is_known,
        "earlier_ids": list(age.earlier_ids),
        "price_history": price_history,
    }


def _first_known(name: str, sighting: Record, card: Record | None) -> Any:
    """The search's value, or else the card's, or else None."""
    value = sighting.get(name)
    if card and value in _UNKNOWN:
        value = card[name]
    if value in _UNKNOWN:
        return None
    return value
