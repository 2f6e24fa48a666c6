"""All that the dealer is shown of one listing in the review queue."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from avito_parser.articles.models import ListRow, PartList
from avito_parser.parsing.models.listings import photos_of
from avito_parser.reports.marked_text import Mark, Piece, marked, marks_of
from avito_parser.reports.review import ReviewItem
from avito_parser.reports.seller_record import SellerName, SellerRecord, record_of
from avito_parser.validation.cases import Seen
from avito_parser.validation.judging import Judged, Trial
from avito_parser.validation.models import Answer, StalePart
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.supposing import figures_if, figures_of, trial_behind

# Looking for a listing that still waits takes a trial for each part. After so many, stale parts are passed over.
_MOST_TRIALS = 3


@dataclass
class ReviewCase:
    item: ReviewItem
    row: ListRow
    trial: Trial
    # The part's figures as they stand.
    now: Answer

    @cached_property
    def listing(self) -> Judged:
        return next(each for each in self.trial.listings if each.seen.id == self.item.listing_id)

    @property
    def seen(self) -> Seen:
        return self.listing.seen

    @property
    def offer(self) -> Offer:
        """The card's words if it was read, or else the search's."""
        return self.seen.on_card or self.seen.in_search

    @cached_property
    def photos(self) -> list[str]:
        return photos_of([self.item.listing_id]).get(self.item.listing_id, [])

    @cached_property
    def marks(self) -> list[Mark]:
        return marks_of(self.listing.verdict.signals, self.row.part.market)

    def title(self) -> list[Piece]:
        return marked(self.offer.title, "title", self.marks)

    def description(self) -> list[Piece]:
        return marked(self.offer.description, "description", self.marks)

    def if_confirmed(self) -> Answer:
        return figures_if(self.trial, self.item.listing_id, passed=True)

    def if_rejected(self) -> Answer:
        return figures_if(self.trial, self.item.listing_id, passed=False)

    @property
    def seller(self) -> SellerName:
        return SellerName(*self.seen.seller)

    @property
    def rating(self) -> float | None:
        on_card = self.seen.card.seller_rating if self.seen.card else None
        return on_card or self.seen.sighting.seller_rating

    def record(self) -> SellerRecord | None:
        return record_of(self.seller, self.row.part_list)


def first_case(part_list: PartList, items: Sequence[ReviewItem]) -> ReviewCase | None:
    """The first of these that still waits. A stored answer may be stale, as after a seller is blocked."""
    notes = StalePart.objects.filter(part__in={item.part_id for item in items})
    stale = set(notes.values_list("part", flat=True))
    part_ids = list(dict.fromkeys(item.part_id for item in items))
    later_fresh = [part_id for part_id in part_ids[_MOST_TRIALS:] if part_id not in stale]
    for part_id in part_ids[:_MOST_TRIALS] + later_fresh[:_MOST_TRIALS]:
        if case := _case_among(part_list, [item for item in items if item.part_id == part_id]):
            return case
    return None


def _case_among(part_list: PartList, items: Sequence[ReviewItem]) -> ReviewCase | None:
    """The items are of one part."""
    answer = Answer.objects.only("part", "search", "search_path", "least_price").filter(pk=items[0].answer_id).first()
    row = part_list.rows.select_related("part").filter(part=items[0].part_id).order_by("id").first()
    trial = trial_behind(answer) if answer else None
    if not (trial and row):
        return None
    now = figures_of(trial)
    return next((ReviewCase(item, row, trial, now) for item in items if item.listing_id in now.review_listings), None)
