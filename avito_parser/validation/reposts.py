"""Finding reposts: a seller takes a listing down and posts the same offer again under a new id."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, reduce
from itertools import groupby

from django.conf import settings
from django.db.models import Max

from avito_parser.parsing.models import Listing
from avito_parser.validation.traces import Marks, PastSearch, Showing, Traces

# The marks of a title, and of a seller's name or profile. Only postings that share one can be of one offer.
Heading = tuple[int | None, int]


@dataclass(eq=False)
class Posting:
    """One Avito id, with the searches that showed it, oldest first."""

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
        return {showing.search.path for showing in self.showings}

    @cached_property
    def first_marks(self) -> Marks:
        """Its marks as it was first shown, with what only later searches showed."""
        return _merged_marks(self.showings)

    @cached_property
    def last_marks(self) -> Marks:
        """Its marks as it was last shown, with what only earlier searches showed."""
        return _merged_marks(reversed(self.showings))

    @property
    def headings(self) -> set[Heading]:
        return _headings(self.first_marks) | _headings(self.last_marks)


def _merged_marks(showings: Iterable[Showing]) -> Marks:
    """Each mark from the first of these showings that has it."""
    distinct = dict.fromkeys(showing.marks for showing in showings)
    return reduce(Marks.completed_by, distinct)


def _headings(marks: Marks) -> set[Heading]:
    """The title with each of the seller's marks. A listing that names no seller has none, and is never a repost."""
    return {(marks.title, seller) for seller in (marks.seller, marks.profile) if seller is not None}


def linked_postings(traces: Traces) -> dict[int, Posting]:
    """By id, a posting for each listing in the traces, with the reposts joined to their offers."""
    postings = {listing_id: Posting(listing_id, showings) for listing_id, showings in traces.showings.items()}
    candidates = _sharing_a_heading(postings)
    _note_removals(candidates)
    _link_reposts(candidates.values(), traces.searches)
    return postings


def _sharing_a_heading(postings: Mapping[int, Posting]) -> dict[int, Posting]:
    uses: Counter[Heading] = Counter()
    for posting in postings.values():
        uses.update(posting.headings)
    sharing = {}
    for posting in postings.values():
        if any(uses[heading] > 1 for heading in posting.headings):
            sharing[posting.id] = posting
    return sharing


def _note_removals(postings: Mapping[int, Posting]) -> None:
    """Mark the postings whose cards say that they have been removed.

    A search may still show a listing whose card, read for that search, says so. That showing does not count.
    """
    removed = Listing.objects.filter(pk__in=list(postings), removed_at__isnull=False)
    rows = removed.values_list("id", "removed_at").annotate(Max("snapshot__seen_at"))
    for listing_id, removed_at, read_at in rows:
        posting = postings[listing_id]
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
    in_order = sorted(postings, key=lambda posting: (posting.first_seen, posting.id))
    for _at, newcomers in groupby(in_order, key=lambda posting: posting.first_seen):
        forerunners = {new: _possible_forerunners(new, unreplaced) for new in newcomers}
        claims: Counter[Posting] = Counter()
        for olds in forerunners.values():
            claims.update(olds)

        for new, olds in forerunners.items():
            is_one_to_one = len(olds) == 1 and claims[olds[0]] == 1
            if is_one_to_one and _surely_replaces(new, olds[0], searches):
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


def _possible_forerunners(new: Posting, unreplaced: Mapping[Heading, Sequence[Posting]]) -> list[Posting]:
    """The postings that a newcomer may be a repost of, each once."""
    alike: list[Posting] = []
    for heading in _headings(new.first_marks):
        alike += unreplaced.get(heading, [])
    return [old for old in dict.fromkeys(alike) if _may_replace(new, old)]


def _may_replace(new: Posting, old: Posting) -> bool:
    """Whether the same seller posted it in the same place, with no other text, after the old one was last seen."""
    if old.last_seen >= new.first_seen:
        return False
    if _differ(new.first_marks.profile, old.last_marks.profile):
        return False
    if _is_rewritten(new.first_marks, old.last_marks):
        return False
    return old.was_found_removed or not old.paths.isdisjoint(new.paths)


def _is_rewritten(one: Marks, other: Marks) -> bool:
    """Whether the texts are known to differ: by the snippets if both have one, and otherwise by the cards."""
    if one.snippet is not None and other.snippet is not None:
        return one.snippet != other.snippet
    return _differ(one.card, other.card)


def _differ(one: int | None, other: int | None) -> bool:
    """Whether both marks are known, and are not the same."""
    return one is not None and other is not None and one != other


def _surely_replaces(new: Posting, old: Posting, searches: Sequence[PastSearch]) -> bool:
    has_gone = old.was_found_removed or _is_missed(old, new, searches)
    return has_gone and _is_surely_one_text(new.first_marks, old.last_marks)


def _is_surely_one_text(one: Marks, other: Marks) -> bool:
    """Whether the texts are the same: by the cards if both were read, since a snippet is cut short or missing."""
    if one.card is not None and other.card is not None:
        return one.card == other.card
    return one.snippet == other.snippet


def _is_missed(old: Posting, new: Posting, searches: Sequence[PastSearch]) -> bool:
    """Whether a whole search lacks the old posting, though it found the new one or asked what had found the old."""
    for showing in new.showings:
        if showing.search.is_whole and showing.search.path in old.paths:
            return True
    later_searches = [search for search in searches if search.at > old.last_seen]
    return any(_would_show(search, old) for search in later_searches)


def _would_show(search: PastSearch, posting: Posting) -> bool:
    """Whether the search covers one that showed the posting."""
    return any(search.covers(showing.search) for showing in posting.showings)
