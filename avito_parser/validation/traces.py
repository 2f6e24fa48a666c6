"""Traces: what a part's past searches showed of each listing, with checksums in place of its words.

They are read from the sightings, or from the `PrunedSearch` that is kept when a search loses those.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import F, Max, Q, QuerySet
from django.db.models.functions import Coalesce

from avito_parser.articles.models import Article, State
from avito_parser.common.part_numbers import normalize_number
from avito_parser.parsing.models import Sighting, Snapshot
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.parsing.pages.sellers import NAMELESS
from avito_parser.validation.models import PrunedSearch
from avito_parser.validation.rules.rulebook import seller_key
from avito_parser.validation.stored_rules import seller_mark

# The window has so many searches in a row, and before them one a day of each kind, up to the most.
IN_A_ROW = 10
MOST_SEARCHES = 53
_MARK_BYTES = 6


class PastSearch(NamedTuple):
    """A search that has ended, failed or been cancelled. They sort by time."""

    at: datetime
    id: int
    path: str
    # Its queries, by `asked_in`.
    asked: frozenset[str]
    is_whole: bool
    is_pruned: bool

    def covers(self, other: "PastSearch") -> bool:
        """Whether it would have shown every listing that the other search showed, had that been there."""
        return self.is_whole and self.path == other.path and self.asked >= other.asked


class Marks(NamedTuple):
    """Checksums of a listing's words and of its seller. Each is None where no page showed that."""

    title: int | None
    snippet: int | None
    card: int | None
    seller: int | None
    profile: int | None

    def completed_by(self, other: "Marks") -> "Marks":
        """These marks, with the other's in place of those that are None."""
        marks = [theirs if ours is None else ours for ours, theirs in zip(self, other, strict=True)]
        return Marks(*marks)


class Showing(NamedTuple):
    """What is kept of a sighting: a listing in one search, with the price of one piece."""

    search: PastSearch
    price: float | None
    is_reserved: bool
    marks: Marks


@dataclass
class Traces:
    """Some searches of a part, and each listing's showings in them. Both are oldest first."""

    searches: list[PastSearch] = field(default_factory=list)
    showings: dict[int, list[Showing]] = field(default_factory=dict)


def asked_in(query: str, queries: Iterable[str]) -> frozenset[str]:
    """A search's queries, in a form that is the same for all searches that ask the same."""
    return frozenset(normalize_number(text) for text in [query, *queries])


def read_traces(part_id: int, around: int | None, listing_ids: Collection[int]) -> Traces:
    """The traces of the searches next to this one, or else of the latest.

    The last search to show each of the given listings is among them, however old it is.
    """
    pruned = PrunedSearch.objects.filter(part=part_id)
    stored = [search for _part, search in _stored_searches(Article.objects.filter(part=part_id))]
    by_id = {search.id: search for search in _pruned_searches(pruned) + stored}
    all_searches = sorted(by_id.values())
    if all(search.id == around for search in all_searches):
        # With no other search there is no past to read.
        return Traces(all_searches)

    chosen_ids = _window_around(all_searches, around)
    if listing_ids and len(chosen_ids) < len(all_searches):
        chosen_ids |= _last_to_show(listing_ids, stored, pruned)
    searches = [search for search in all_searches if search.id in chosen_ids]

    showings = _stored_showings([search for search in searches if not search.is_pruned])
    pruned_searches = [search for search in searches if search.is_pruned]
    for listing_id, showing in _pruned_showings(pruned, pruned_searches):
        showings[listing_id].append(showing)
    for of_listing in showings.values():
        of_listing.sort(key=lambda showing: showing.search)
    return Traces(searches, dict(showings))


def _window_around(oldest_first: Sequence[PastSearch], around: int | None) -> set[int]:
    """The ids of the searches that are read on both sides of this one, or else before the latest."""
    ids = [search.id for search in oldest_first]
    place = len(ids) - 1
    if around in ids:
        place = ids.index(around)
    backwards = oldest_first[place::-1]
    forwards = oldest_first[place:]
    return _window(backwards) | _window(forwards)


def _window(nearest_first: Sequence[PastSearch]) -> set[int]:
    """The ids of those that are read. Frequent searches, or those of another list, do not crowd out the weeks."""
    by_kind: dict[Hashable, dict[date, int]] = defaultdict(dict)
    for search in nearest_first:
        by_day = by_kind[search.path, search.asked, search.is_whole]
        if len(by_day) < MOST_SEARCHES:
            by_day.setdefault(search.at.date(), search.id)
    ids = {search.id for search in nearest_first[:IN_A_ROW]}
    for by_day in by_kind.values():
        ids.update(by_day.values())
    return ids


def _stored_searches(articles: QuerySet[Article]) -> list[tuple[int, PastSearch]]:
    """The articles' searches that are over and still have their listings, each with a part that it was for."""
    is_over = Q(search__ended_at__isnull=False) | Q(state__in=[State.FAILED, State.CANCELLED])
    rows = articles.filter(is_over, search__is_pruned=False).values_list(
        "part",
        Coalesce("search__ended_at", "state_changed_at"),
        "search",
        "search__path",
        "search__query",
        "search__queries",
        "search__is_whole",
    )
    # Several articles of one part may use a search.
    once_each = {}
    for part_id, at, search_id, path, query, queries, is_whole in rows:
        search = PastSearch(at, search_id, path, asked_in(query, queries), is_whole, is_pruned=False)
        once_each[part_id, search_id] = (part_id, search)
    return list(once_each.values())


def _pruned_searches(pruned: QuerySet[PrunedSearch]) -> list[PastSearch]:
    searches = []
    for at, search_id, path, asked, is_whole in pruned.values_list("at", "search_id", "path", "asked", "is_whole"):
        searches.append(PastSearch(at, search_id, path, frozenset(asked), is_whole, is_pruned=True))
    return searches


def _last_to_show(
    listing_ids: Collection[int], stored: Sequence[PastSearch], pruned: QuerySet[PrunedSearch]
) -> set[int]:
    """The id of the last search that showed each of these listings."""
    stored_ids = [search.id for search in stored]
    sightings = Sighting.objects.filter(search__in=stored_ids, listing__in=listing_ids)
    last_search = dict(sightings.values_list("listing").annotate(Max("search")))
    for listing_id in set(listing_ids) - last_search.keys():
        with_listing = pruned.filter(listings__has_key=str(listing_id))
        last_search[listing_id] = with_listing.aggregate(last=Max("search_id"))["last"]
    return set(last_search.values())


def _stored_showings(searches: Sequence[PastSearch]) -> defaultdict[int, list[Showing]]:
    """By listing id, its showings in searches that have their sightings. A text that they repeat is read once."""
    by_id = {search.id: search for search in searches}
    rows = list(
        Sighting.objects.filter(search__in=list(by_id))
        .values("listing", "price", "price_unit", "is_reserved")
        .annotate(
            title=F("text__title"),
            snippet=F("text__snippet"),
            seller=F("text__seller"),
            seller_id=F("text__seller_id"),
        )
        .annotate(searches=ArrayAgg("search"))
    )
    on_cards = _marks_on_cards({row["listing"] for row in rows})
    showings: defaultdict[int, list[Showing]] = defaultdict(list)
    for row in rows:
        listing_id = row["listing"]
        marks = Marks(
            title=_mark(row["title"]),
            snippet=_mark(row["snippet"]),
            card=None,
            seller=_name_mark(row["seller"]),
            profile=_profile_mark(row["seller_id"]),
        )
        if listing_id in on_cards:
            marks = marks.completed_by(on_cards[listing_id])
        price = price_of_one(row["price"], row["price_unit"])
        for search_id in row["searches"]:
            showings[listing_id].append(Showing(by_id[search_id], price, row["is_reserved"], marks))
    return showings


def _marks_on_cards(listing_ids: Collection[int]) -> dict[int, Marks]:
    """By listing id, the marks of its latest card."""
    latest = Snapshot.objects.filter(listing__in=listing_ids).order_by("listing", "-id").distinct("listing")
    rows = latest.values_list(
        "listing", "text__description", "text__characteristics__Состояние", "text__seller", "text__seller_id"
    )
    marks = {}
    for listing_id, description, condition, name, profile in rows:
        card = _mark(f"{description} {condition}") if description else None
        marks[listing_id] = Marks(
            title=None, snippet=None, card=card, seller=_name_mark(name), profile=_profile_mark(profile)
        )
    return marks


def _mark(text: str) -> int | None:
    """A checksum of a text's words, whatever their case and spacing. None if it has none."""
    words = " ".join(text.casefold().split())
    if not words:
        return None
    digest = hashlib.sha256(words.encode()).digest()
    return int.from_bytes(digest[:_MARK_BYTES])


def _name_mark(name: str) -> int | None:
    if name.casefold() in NAMELESS or not seller_key(name):
        return None
    return seller_mark(name)


def _profile_mark(profile: str) -> int | None:
    if not profile:
        return None
    return seller_mark(profile)


def _pruned_showings(pruned: QuerySet[PrunedSearch], searches: Sequence[PastSearch]) -> Iterator[tuple[int, Showing]]:
    """The showings that `keep_traces` stored of these searches, each with its listing's id."""
    by_id = {search.id: search for search in searches}
    rows = pruned.filter(search_id__in=list(by_id)).values_list("search_id", "listings")
    for search_id, listings in dict(rows).items():
        for listing_id, (price, is_reserved, *marks) in listings.items():
            yield int(listing_id), Showing(by_id[search_id], price, is_reserved, Marks(*marks))


def keep_traces(articles: QuerySet[Article]) -> None:
    """Store what the history needs of these articles' searches. Call it before they lose their listings."""
    searches = _stored_searches(articles)
    showings = _stored_showings([search for _part, search in searches])
    listings_by_search: dict[int, dict[int, list[object]]] = defaultdict(dict)
    for listing_id, of_listing in showings.items():
        for showing in of_listing:
            listings_by_search[showing.search.id][listing_id] = [showing.price, showing.is_reserved, *showing.marks]
    PrunedSearch.objects.bulk_create(
        PrunedSearch(
            part_id=part_id,
            search_id=search.id,
            at=search.at,
            path=search.path,
            asked=sorted(search.asked),
            is_whole=search.is_whole,
            listings=listings_by_search[search.id],
        )
        for part_id, search in searches
    )
