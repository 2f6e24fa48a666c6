"""Reading what a part's searches showed of each listing, from their sightings or from what pruning has left of them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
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
from avito_parser.validation.models import ListingDecision, PrunedSearch
from avito_parser.validation.rules.rulebook import seller_key
from avito_parser.validation.stored_rules import seller_mark

# The window has so many searches in a row, and before them one a day of each kind, up to the most.
IN_A_ROW, MOST_SEARCHES = 10, 53


class PastSearch(NamedTuple):
    """A search that has ended, failed or been cancelled. They sort by time."""

    at: datetime
    id: int
    path: str
    asked: frozenset[str]
    is_whole: bool
    is_pruned: bool


class Marks(NamedTuple):
    """Checksums of a listing's words and of its seller. Each is None where no page showed that."""

    title: int | None
    snippet: int | None
    card: int | None
    seller: int | None
    profile: int | None

    def completed_by(self, other: "Marks") -> "Marks":
        return Marks(*(theirs if ours is None else ours for ours, theirs in zip(self, other, strict=True)))


class Showing(NamedTuple):
    """A listing in one search."""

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
    return frozenset(map(normalize_number, [query, *queries]))


def read_traces(part_id: int, around: int | None, listing_ids: Collection[int]) -> Traces:
    """The searches next to this one, or else the latest, and however old it is, the last to show each given listing."""
    pruned = PrunedSearch.objects.filter(part=part_id)
    stored = [search for _part, search in _stored_searches(Article.objects.filter(part=part_id))]
    every = sorted({search.id: search for search in [*_pruned_searches(pruned), *stored]}.values())
    if all(search.id == around for search in every):
        return Traces(every)
    place = next((place for place, search in enumerate(every) if search.id == around), len(every) - 1)
    chosen = _window(every[place::-1]) | _window(every[place:])
    if listing_ids and len(chosen) < len(every):
        chosen |= _last_to_show(listing_ids, stored, pruned)
    searches = [search for search in every if search.id in chosen]
    showings = _stored_showings([search for search in searches if not search.is_pruned])
    for listing_id, showing in _pruned_showings(pruned, [search for search in searches if search.is_pruned]):
        showings[listing_id].append(showing)
    return Traces(searches, {id: sorted(each, key=lambda showing: showing.search) for id, each in showings.items()})


def _window(nearest_first: Sequence[PastSearch]) -> set[int]:
    """The ids of those that are read. Frequent searches, or those of another list, do not crowd out the weeks."""
    by_kind: dict[Hashable, dict[date, int]] = defaultdict(dict)
    for search in nearest_first:
        by_day = by_kind[search.path, search.asked, search.is_whole]
        if len(by_day) < MOST_SEARCHES:
            by_day.setdefault(search.at.date(), search.id)
    in_a_row = {search.id for search in nearest_first[:IN_A_ROW]}
    return in_a_row.union(*(by_day.values() for by_day in by_kind.values()))


def _stored_searches(articles: QuerySet[Article]) -> list[tuple[int, PastSearch]]:
    """Those that have their listings, each with a part that it was for."""
    is_over = Q(search__ended_at__isnull=False) | Q(state__in=[State.FAILED, State.CANCELLED])
    rows = articles.filter(is_over, search__is_pruned=False).values_list(
        "part",
        Coalesce("search__ended_at", "state_changed_at"),
        *("search", "search__path", "search__query", "search__queries", "search__is_whole"),
    )
    searches = {
        (part_id, id): PastSearch(at, id, path, asked_in(query, queries), is_whole, is_pruned=False)
        for part_id, at, id, path, query, queries, is_whole in rows
    }
    return [(part_id, search) for (part_id, _id), search in searches.items()]


def _pruned_searches(pruned: QuerySet[PrunedSearch]) -> list[PastSearch]:
    rows = pruned.values_list("at", "search_id", "path", "asked", "is_whole")
    return [PastSearch(at, id, path, frozenset(asked), whole, is_pruned=True) for at, id, path, asked, whole in rows]


def _last_to_show(
    listing_ids: Collection[int], stored: Sequence[PastSearch], pruned: QuerySet[PrunedSearch]
) -> set[int]:
    sightings = Sighting.objects.filter(search__in=[search.id for search in stored], listing__in=listing_ids)
    last = dict(sightings.values_list("listing").annotate(Max("search")))
    for listing_id in set(listing_ids) - last.keys():
        showing = pruned.filter(listings__has_key=str(listing_id))
        last[listing_id] = showing.aggregate(last=Max("search_id"))["last"]
    return set(last.values())


def _stored_showings(searches: Sequence[PastSearch]) -> defaultdict[int, list[Showing]]:
    """A text is read once, however many searches repeat it."""
    by_id = {search.id: search for search in searches}
    rows = list(
        Sighting.objects.filter(search__in=list(by_id))
        .values("listing", "price", "price_unit", "is_reserved")
        .annotate(**{name: F(f"text__{name}") for name in ("title", "snippet", "seller", "seller_id")})
        .annotate(searches=ArrayAgg("search"))
    )
    on_cards = _marks_on_cards({row["listing"] for row in rows})
    showings: defaultdict[int, list[Showing]] = defaultdict(list)
    for row in rows:
        marks = Marks(_mark(row["title"]), _mark(row["snippet"]), None, *_seller_marks(row["seller"], row["seller_id"]))
        marks = marks.completed_by(on_cards.get(row["listing"], marks))
        price = price_of_one(row["price"], row["price_unit"])
        showings[row["listing"]] += [Showing(by_id[id], price, row["is_reserved"], marks) for id in row["searches"]]
    return showings


def _marks_on_cards(listing_ids: Collection[int]) -> dict[int, Marks]:
    latest = Snapshot.objects.filter(listing__in=listing_ids).order_by("listing", "-id").distinct("listing")
    rows = latest.values_list(
        "listing", "text__description", "text__characteristics__Состояние", "text__seller", "text__seller_id"
    )
    return {
        id: Marks(None, None, _mark(description and f"{description} {condition}"), *_seller_marks(name, profile))
        for id, description, condition, name, profile in rows
    }


def _mark(text: str) -> int | None:
    words = " ".join(text.casefold().split())
    return int.from_bytes(hashlib.sha256(words.encode()).digest()[:6]) if words else None


def _seller_marks(name: str, profile: str) -> tuple[int | None, int | None]:
    is_named = name.casefold() not in NAMELESS and seller_key(name)
    return seller_mark(name) if is_named else None, seller_mark(profile) if profile else None


def _pruned_showings(pruned: QuerySet[PrunedSearch], searches: Sequence[PastSearch]) -> Iterable[tuple[int, Showing]]:
    by_id = {search.id: search for search in searches}
    listings_by_search = dict(pruned.filter(search_id__in=list(by_id)).values_list("search_id", "listings"))
    for search_id, listings in listings_by_search.items():
        for listing_id, (price, is_reserved, *marks) in listings.items():
            yield int(listing_id), Showing(by_id[search_id], price, is_reserved, Marks(*marks))


def keep_traces(articles: QuerySet[Article]) -> None:
    """Store what the history needs of these articles' searches. Call it before they lose their listings."""
    searches = _stored_searches(articles)
    listings: dict[int, dict[int, list[object]]] = defaultdict(dict)
    for listing_id, showings in _stored_showings([search for _part, search in searches]).items():
        for each in showings:
            listings[each.search.id][listing_id] = [each.price, each.is_reserved, *each.marks]
    PrunedSearch.objects.bulk_create(
        PrunedSearch(
            part_id=part_id,
            search_id=search.id,
            at=search.at,
            path=search.path,
            asked=sorted(search.asked),
            is_whole=search.is_whole,
            listings=listings[search.id],
        )
        for part_id, search in searches
    )


def forget_traces(pruned: QuerySet[PrunedSearch]) -> None:
    """Of searches that are deleted, keep only what lets a decision follow a repost: the listings with its title."""
    pruned.exclude(part__in=ListingDecision.objects.values("part")).delete()
    for search in pruned.iterator():
        decided = dict(ListingDecision.objects.filter(part=search.part_id).values_list("listing_id", "title"))
        search.listings = _with_titles_of(decided, search.listings)
        # It no longer tells what was absent.
        search.is_whole = False
        if search.listings:
            search.save()
        else:
            search.delete()


def _with_titles_of(decided: Mapping[int, str], listings: Mapping[str, list]) -> dict[str, list]:
    titles = {id: Marks(*marks).title for id, (_price, _is_reserved, *marks) in listings.items()}
    wanted = {*map(_mark, decided.values()), *(title for id, title in titles.items() if int(id) in decided)}
    return {id: listings[id] for id, title in titles.items() if title in wanted}
