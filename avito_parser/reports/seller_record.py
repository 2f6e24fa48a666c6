"""A seller's record with us: the verdicts on their listings, and the dealer's decisions."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from avito_parser.articles.models import PartList
from avito_parser.parsing.models import CardText, SearchText, Sighting
from avito_parser.parsing.pages.sellers import NAMELESS, seller_digest
from avito_parser.reports.reasons import verdict_of
from avito_parser.validation.current import answers_for
from avito_parser.validation.decisions import decisions_on
from avito_parser.validation.models import Answer, ListingDecision, SellerDecision
from avito_parser.validation.stored_rules import seller_mark
from avito_parser.validation.verdicts import Verdict

# A large shop is in thousands of parts, and reading all their verdicts would take seconds.
_MOST_PARTS_READ = 40
# A decision does not name its seller, so each one that is read costs a look at its listing.
_MOST_DECISIONS_READ = 2000
_LIKE_DECISIONS = 3
_STANDING_AFTER = {"confirmed": SellerDecision.Standing.TRUST, "rejected": SellerDecision.Standing.BLOCK}


class SellerName(NamedTuple):
    """A seller as a listing shows them. They are known by the profile, or else by the name."""

    name: str
    profile: str

    def __str__(self) -> str:
        return self.name or self.profile

    @property
    def digest(self) -> int | None:
        """None for a nameless seller."""
        return seller_digest(self.name, self.profile)

    def shown_in(self, prefix: str = "") -> Q:
        """Chooses the texts that show this seller."""
        if self.profile:
            return Q(**{f"{prefix}seller_id": self.profile})
        return Q(**{f"{prefix}seller_id": "", f"{prefix}seller": self.name})


class SellerRecord(NamedTuple):
    # Their listings in the list's parts, counted by `reasons.VERDICTS`.
    verdicts: Counter[str]
    # If the seller is in more parts than were read: how many were, the last measured.
    parts_read: int | None
    # The dealer's decisions on their listings in any part, as "confirmed", "rejected" or "moved".
    decisions: Counter[str]
    # If there are more decisions in all than were read: how many were, the latest.
    decisions_read: int | None
    standing: SellerDecision | None


def record_of(seller: SellerName, part_list: PartList) -> SellerRecord | None:
    """None for a nameless seller."""
    if seller.digest is None:
        return None
    answers = answers_for(part_list).filter(
        seller_marks__contains=[seller_mark(seller.profile or seller.name)], part__in=part_list.rows.values("part")
    )
    latest = list(answers.order_by("-measured_at", "id").values_list("id", flat=True)[: _MOST_PARTS_READ + 1])
    return SellerRecord(
        verdicts=_verdicts(seller, latest[:_MOST_PARTS_READ]),
        parts_read=_MOST_PARTS_READ if len(latest) > _MOST_PARTS_READ else None,
        decisions=Counter(_decisions(seller)),
        decisions_read=_MOST_DECISIONS_READ if ListingDecision.objects.count() > _MOST_DECISIONS_READ else None,
        standing=next(iter(decisions_on(*seller)), None),
    )


def _verdicts(seller: SellerName, answer_ids: list[int]) -> Counter[str]:
    answers = list(Answer.objects.filter(pk__in=answer_ids).values_list("search", "verdicts"))
    sightings = Sighting.objects.filter(search__in=[search_id for search_id, _verdicts in answers])
    on_a_card = CardText.objects.filter(seller.shown_in(), listing=OuterRef("listing"))
    by_search = sightings.filter(seller.shown_in("text__"))
    by_card = sightings.filter(Exists(on_a_card), text__seller_id="")
    theirs = {*by_search.values_list("listing", flat=True), *by_card.values_list("listing", flat=True)}
    stored = [each for _search_id, verdicts in answers for each in verdicts or [] if each["id"] in theirs]
    return Counter(verdict_of(Verdict.of_json(each)) for each in stored)


def _decisions(seller: SellerName) -> list[str]:
    """The last word on each of their listings, the oldest first."""
    in_a_search = SearchText.objects.filter(seller.shown_in(), listing=OuterRef("listing_id"))
    on_a_card = CardText.objects.filter(seller.shown_in(), listing=OuterRef("listing_id"))
    latest = ListingDecision.objects.order_by("-id")[:_MOST_DECISIONS_READ]
    recent = ListingDecision.objects.filter(pk__gte=min(latest.values_list("id", flat=True), default=0))
    last_words: dict[int, str] = {}
    for decision in recent.filter(Exists(in_a_search) | Exists(on_a_card)).order_by("id"):
        last_words.pop(decision.listing_id, None)
        last_words[decision.listing_id] = kind_of(decision)
    return list(last_words.values())


def kind_of(decision: ListingDecision) -> str:
    if decision.market:
        return "moved"
    return "confirmed" if decision.passed else "rejected"


def standing_to_offer(seller: SellerName) -> str | None:
    """Block or trust, if the last few decisions agree on a seller who has a name and no standing yet."""
    if seller.name.casefold() in NAMELESS or decisions_on(*seller):
        return None
    latest = _decisions(seller)[-_LIKE_DECISIONS:]
    if len(latest) < _LIKE_DECISIONS or len(set(latest)) > 1:
        return None
    return _STANDING_AFTER.get(latest[0])


def seller_of_listing(listing_id: int) -> SellerName:
    """As a search or else the card last showed them."""
    texts = [model.objects.filter(listing=listing_id).order_by("id").last() for model in (SearchText, CardText)]
    name = next((text.seller for text in texts if text and text.seller), "")
    profile = next((text.seller_id for text in texts if text and text.seller_id), "")
    return SellerName(name, profile)
