"""An offer through time: the ids under which a seller has posted it, and so its decision, its age and its prices."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, reduce
from itertools import groupby
from typing import NamedTuple

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from avito_parser.articles.models import ListRow
from avito_parser.parsing.models import Listing
from avito_parser.validation.models import ListingDecision
from avito_parser.validation.traces import Marks, PastSearch, Showing, read_traces
from avito_parser.validation.verdicts import Age, PricePoint

# Two searches that are further apart do not tell when an offer came or went.
LONGEST_GAP = timedelta(days=35)

# The marks of a title, and of a seller's name or profile.
Heading = tuple[int | None, int]


@dataclass(eq=False)
class Posting:
    """One Avito id."""

    id: int
    showings: list[Showing]
    was_found_removed: bool = False
    # The postings of its offer, oldest first, with itself. They share the list.
    offer: list["Posting"] = field(default_factory=list, repr=False)
    # Those that it may be a repost of, where that cannot be settled.
    may_follow: list["Posting"] = field(default_factory=list, repr=False)
    # A later posting is, or may be, its repost.
    is_replaced: bool = False

    def __post_init__(self) -> None:
        self.offer = [self]

    @property
    def first_seen(self) -> datetime:
        return self.showings[0].search.at

    @property
    def last_seen(self) -> datetime:
        return self.showings[-1].search.at

    @cached_property
    def paths(self) -> set[str]:
        """The addresses of the searches that showed it. A seller may post one text in many towns."""
        return {each.search.path for each in self.showings}

    @cached_property
    def first_marks(self) -> Marks:
        """As it was first shown, with what only later searches showed."""
        return reduce(Marks.completed_by, dict.fromkeys(each.marks for each in self.showings))

    @cached_property
    def last_marks(self) -> Marks:
        return reduce(Marks.completed_by, dict.fromkeys(each.marks for each in reversed(self.showings)))

    @property
    def headings(self) -> set[Heading]:
        return _headings(self.first_marks) | _headings(self.last_marks)


class Held(NamedTuple):
    """The dealer's decision that holds for a listing."""

    decision: ListingDecision
    # It is a rejection of a listing that this one may or may not be a repost of.
    is_guess: bool = False


@dataclass(frozen=True)
class History:
    searches: Sequence[PastSearch]
    postings: Mapping[int, Posting]
    decisions: Mapping[int, ListingDecision]

    def ids_of(self, listing_id: int) -> list[int]:
        """All the ids of its offer, oldest first."""
        posting = self.postings.get(listing_id)
        return [each.id for each in posting.offer] if posting else [listing_id]

    def earlier_ids(self, listing_id: int) -> list[int]:
        ids = self.ids_of(listing_id)
        return ids[: ids.index(listing_id)]

    def own_among(self, listing_ids: Iterable[int]) -> set[int]:
        """Those that a list gives as the dealer's, by any id of their offers."""
        ids = {id: self.ids_of(id) for id in listing_ids}
        rows = ListRow.objects.filter(ad_ids__overlap=[id for of_offer in ids.values() for id in of_offer])
        given = {ad_id for ad_ids in rows.values_list("ad_ids", flat=True) for ad_id in ad_ids}
        return {id for id, of_offer in ids.items() if given.intersection(of_offer)}

    def decision_on(self, listing_id: int) -> Held | None:
        """The latest on any id of its offer. Where a repost is in doubt, a rejection follows and nothing else does."""
        return self._made_on(listing_id) or self._guesses.get(self.ids_of(listing_id)[0])

    def _made_on(self, listing_id: int) -> Held | None:
        made = [self.decisions[id] for id in self.ids_of(listing_id) if id in self.decisions]
        return Held(max(made, key=_made_at)) if made else None

    @cached_property
    def _guesses(self) -> dict[int, Held]:
        """By an offer's first id, the rejection that it takes over from one that it may follow."""
        guesses: dict[int, Held] = {}
        for posting in sorted(self.postings.values(), key=lambda each: each.first_seen):
            for old in _likeliest(posting):
                held = self._made_on(old.id) or guesses.get(old.offer[0].id)
                if held and not held.decision.passed:
                    guesses[posting.id] = Held(held.decision, is_guess=True)
        return guesses

    def age_of(self, listing_id: int, search_id: int) -> Age:
        """As of this search."""
        now = next((search for search in self.searches if search.id == search_id), None)
        if not now or listing_id not in self.postings:
            return Age()
        offer = self.postings[listing_id].offer
        first = offer[0].showings[0].search
        was_absent = any(
            first.at - LONGEST_GAP <= search.at < first.at and _would_show(search, first) for search in self.searches
        )
        return Age(
            days=round((now.at - first.at) / timedelta(days=1)),
            is_known=was_absent and not offer[0].may_follow,
            earlier_ids=tuple(self.earlier_ids(listing_id)),
            prices=_price_history(offer, now.at),
        )


def read_history(part_id: int, search_id: int | None = None, also: Iterable[int] = ()) -> History:
    """Around this search, or else the latest. It reaches back to every decided listing, and to those in `also`."""
    decisions = {each.listing_id: each for each in ListingDecision.objects.filter(part=part_id)}
    traces = read_traces(part_id, search_id, {*decisions, *also})
    postings = {id: Posting(id, showings) for id, showings in traces.showings.items()}
    uses = Counter(heading for posting in postings.values() for heading in posting.headings)
    alike = {id: posting for id, posting in postings.items() if any(uses[each] > 1 for each in posting.headings)}
    _note_removals(alike)
    _link_reposts(alike.values(), traces.searches)
    return History(traces.searches, postings, decisions)


def _note_removals(postings: Mapping[int, Posting]) -> None:
    """A search may still show a listing whose card, read for that search, says that it has been removed."""
    removed = Listing.objects.filter(pk__in=list(postings), removed_at__isnull=False)
    for id, removed_at, read_at in removed.values_list("id", "removed_at").annotate(Max("snapshot__seen_at")):
        posting = postings[id]
        if removed_at < posting.last_seen:
            continue
        posting.was_found_removed = True
        was_read_since = read_at is not None and read_at > posting.last_seen
        is_found_at_once = removed_at - posting.last_seen <= settings.CARD_MAX_AGE and not was_read_since
        if is_found_at_once and len(posting.showings) > 1:
            posting.showings.pop()


def _link_reposts(postings: Iterable[Posting], searches: Sequence[PastSearch]) -> None:
    """Join each newcomer to the one posting that it replaces. With several on either side, nothing is joined."""
    unreplaced: dict[Heading, list[Posting]] = defaultdict(list)
    in_order = sorted(postings, key=lambda each: (each.first_seen, each.id))
    for _at, group in groupby(in_order, key=lambda each: each.first_seen):
        replaced = {}
        for new in group:
            alike = dict.fromkeys(old for heading in _headings(new.first_marks) for old in unreplaced[heading])
            replaced[new] = [old for old in alike if _may_replace(new, old)]
        claims = Counter(old for olds in replaced.values() for old in olds)
        for new, olds in replaced.items():
            if len(olds) == 1 and claims[olds[0]] == 1 and _surely_replaces(new, olds[0], searches):
                new.offer = olds[0].offer
                new.offer.append(new)
            else:
                new.may_follow = olds
            for heading in _headings(new.last_marks):
                unreplaced[heading].append(new)
        for old in claims:
            old.is_replaced = True
            for heading in _headings(old.last_marks):
                unreplaced[heading].remove(old)


def _headings(marks: Marks) -> set[Heading]:
    """A listing that names no seller has none, and so is never taken for a repost."""
    return {(marks.title, seller) for seller in (marks.seller, marks.profile) if seller is not None}


def _may_replace(new: Posting, old: Posting) -> bool:
    """Whether the same seller posted it in the same place, with no other text, after the old one was last seen."""
    ours, theirs = new.first_marks, old.last_marks
    if old.last_seen >= new.first_seen or _differ(ours.profile, theirs.profile):
        return False
    has_snippets = None not in (ours.snippet, theirs.snippet)
    is_rewritten = _differ(ours.snippet, theirs.snippet) if has_snippets else _differ(ours.card, theirs.card)
    return not is_rewritten and (old.was_found_removed or not old.paths.isdisjoint(new.paths))


def _surely_replaces(new: Posting, old: Posting, searches: Sequence[PastSearch]) -> bool:
    has_gone = old.was_found_removed or _is_missed(old, new, searches)
    return has_gone and _is_surely_one_text(new.first_marks, old.last_marks)


def _is_surely_one_text(one: Marks, other: Marks) -> bool:
    """By the cards where both were read, since a snippet is cut short or may be missing."""
    if None not in (one.card, other.card):
        return one.card == other.card
    return one.snippet == other.snippet


def _differ(one: int | None, other: int | None) -> bool:
    return None not in (one, other) and one != other


def _is_missed(old: Posting, new: Posting, searches: Sequence[PastSearch]) -> bool:
    """Whether a whole search lacks it that would have found it: by the same queries, or as it found its double."""
    if any(showing.search.is_whole and showing.search.path in old.paths for showing in new.showings):
        return True
    earlier = [showing.search for showing in old.showings]
    return any(_would_show(search, each) for search in searches if search.at > old.last_seen for each in earlier)


def _would_show(search: PastSearch, other: PastSearch) -> bool:
    """Whether the search would have shown every listing that the other one showed, had it been there."""
    return search.is_whole and search.path == other.path and search.asked >= other.asked


def _likeliest(posting: Posting) -> list[Posting]:
    """Of those that it may follow, the ones that had its price, or else all."""
    price = posting.showings[0].price
    return [old for old in posting.may_follow if old.showings[-1].price == price] or posting.may_follow


def _made_at(decision: ListingDecision) -> tuple[datetime, int]:
    return decision.created_at, decision.pk


def _price_history(offer: Sequence[Posting], until: datetime) -> tuple[PricePoint, ...]:
    """A point for each new price or id. An offer that has had only one of each has none."""
    points: list[PricePoint] = []
    for posting in offer:
        for showing in posting.showings:
            is_news = not points or (points[-1].id, points[-1].price) != (posting.id, showing.price)
            if is_news and showing.search.at <= until:
                day = showing.search.at.astimezone(timezone.get_default_timezone()).date()
                points.append(PricePoint(day, posting.id, showing.price))
    return tuple(points) if len(points) > 1 else ()
