"""The dealer's decisions, which act on the current answers by themselves."""

import re

from django.db import transaction
from django.utils.translation import gettext as _

from avito_parser.articles.models import Part
from avito_parser.common.errors import OperatorError
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.parsing.models import Listing
from avito_parser.parsing.pages.sellers import NAMELESS, profile_in
from avito_parser.validation.current import ANSWERS_LOCK, current_answers, mark_stale, notice_edits, refresh_part
from avito_parser.validation.history import read_history
from avito_parser.validation.models import ListingDecision, SellerDecision
from avito_parser.validation.rules.rulebook import seller_key
from avito_parser.validation.stored_rules import seller_mark

_ADDRESS = re.compile(r"://|avito\.ru", re.IGNORECASE)
_LONGEST_NAME = 200


@transaction.atomic
def decide_on_listing(part: Part, listing_id: int, passed: bool | None, author: str, market: str = "") -> None:
    """Confirm or reject a listing as an offer of this part, at once and for good. None hands it back to the rules.

    With a `market`, the listing is moved there, which confirms it if that is the part's own.
    """
    if market:
        passed = market == part.market
    database.lock(database.FLEET_LOCK, shared=True)
    # Otherwise an edit of the rules that was undone before any validator saw it would stay in this answer.
    notice_edits()
    database.lock(ANSWERS_LOCK, shared=True)
    part = Part.objects.select_for_update(no_key=True).get(pk=part.pk)
    if passed is None:
        _take_back(part, listing_id)
    else:
        part.decisions.filter(listing_id=listing_id).delete()
        titles = Listing.objects.filter(pk=listing_id).values_list("title", flat=True)
        title = titles.first() or ""
        moved_to = "" if passed else market
        part.decisions.create(listing_id=listing_id, title=title, passed=passed, market=moved_to, author=author)
    refresh_part(part)


def decision_on_listing(part: Part, listing_id: int) -> ListingDecision | None:
    """The decision that holds for the listing, which may have been made under another id of the same offer."""
    history = read_history(part.pk, also=[listing_id])
    held = history.decision_on(listing_id)
    if not held:
        return None
    return held.decision


def _take_back(part: Part, listing_id: int) -> None:
    """Delete the decision on the listing, and the earlier ones that the listing would fall back on."""
    while decision := decision_on_listing(part, listing_id):
        decision.delete()


@transaction.atomic
def decide_on_seller(seller: str, standing: str | None, author: str) -> bool:
    """Decide on a seller by its name, profile or profile's address. None takes the decision back.

    The parts that it sells are judged again in the background. False if there was nothing to take back.
    """
    name = profile_in(seller) or one_line(seller)
    if standing:
        _check_seller_name(name)
    database.lock(database.FLEET_LOCK, shared=True)
    database.lock(ANSWERS_LOCK)
    earlier = [decision.pk for decision in decisions_on(name)]
    SellerDecision.objects.filter(pk__in=earlier).delete()
    if standing:
        SellerDecision.objects.create(name=name, standing=standing, author=author)
    elif not earlier:
        return False
    mark_stale(current_answers().filter(seller_marks__contains=[seller_mark(name)]))
    return True


def decisions_on(*names: str) -> list[SellerDecision]:
    """The decisions that hold for a seller with these names or profile ids."""
    keys = {seller_key(name) for name in names if name}
    decisions = SellerDecision.objects.order_by("id")
    return [decision for decision in decisions if seller_key(decision.name) in keys]


def _check_seller_name(name: str) -> None:
    if _ADDRESS.search(name):
        raise OperatorError(_("This is not a profile's address, which has /brands/ or /user/ in it."))
    if name.casefold() in NAMELESS or not seller_key(name) or len(name) > _LONGEST_NAME:
        raise OperatorError(_("This names no one seller. Give the address of the profile."))
