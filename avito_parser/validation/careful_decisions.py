"""Decisions of people who work side by side: none replaces another, and an undo takes back only the one named."""

from django.db import transaction

from avito_parser.articles.models import Part
from avito_parser.fleet import database
from avito_parser.validation.current import ANSWERS_LOCK, notice_edits, refresh_part
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller, decision_on_listing, decisions_on
from avito_parser.validation.models import ListingDecision, SellerDecision


@transaction.atomic
def decide_first_on_listing(
    part: Part, listing_id: int, passed: bool, author: str, market: str = ""
) -> tuple[ListingDecision, bool]:
    """The decision that holds, and whether it is this one."""
    _lock_part(part)
    if earlier := decision_on_listing(part, listing_id):
        return earlier, False
    decide_on_listing(part, listing_id, passed, author, market)
    return part.decisions.get(listing_id=listing_id), True


@transaction.atomic
def take_back_on_listing(decision_id: int) -> bool:
    """False if the decision has been replaced or taken back already."""
    named = ListingDecision.objects.filter(pk=decision_id)
    if decision := named.first():
        _lock_part(decision.part)
    if not (decision and named.exists()):
        return False
    # This one alone: a colleague's decision under another id of the same offer stays.
    named.delete()
    refresh_part(decision.part)
    return True


@transaction.atomic
def decide_first_on_seller(name: str, profile: str, standing: str, author: str) -> tuple[SellerDecision, bool]:
    """The decision that holds, and whether it is this one."""
    _lock_sellers()
    if earlier := decisions_on(name, profile):
        return earlier[0], False
    decide_on_seller(profile or name, standing, author)
    return SellerDecision.objects.latest("id"), True


@transaction.atomic
def take_back_on_seller(decision_id: int, author: str) -> bool:
    """False if the decision has been replaced or taken back already."""
    _lock_sellers()
    decision = SellerDecision.objects.filter(pk=decision_id).first()
    return decision is not None and decide_on_seller(decision.name, None, author)


def _lock_part(part: Part) -> None:
    """The locks of `decide_on_listing`, in its order."""
    database.lock(database.FLEET_LOCK, shared=True)
    notice_edits()
    database.lock(ANSWERS_LOCK, shared=True)
    Part.objects.select_for_update(no_key=True).filter(pk=part.pk).first()


def _lock_sellers() -> None:
    """The locks of `decide_on_seller`, in its order."""
    database.lock(database.FLEET_LOCK, shared=True)
    database.lock(ANSWERS_LOCK)
