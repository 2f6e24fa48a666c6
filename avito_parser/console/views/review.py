"""A list's review queue, one listing at a time. The tab is loaded once, and each step answers with the next screen."""

from collections.abc import Callable
from typing import NamedTuple

from django import forms
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import Part, PartList
from avito_parser.common.errors import OperatorError
from avito_parser.common.markets import Market
from avito_parser.console.review_screen import next_screen
from avito_parser.console.review_sitting import ON_LISTING, ON_SELLER, SKIP, Pair, Sitting
from avito_parser.console.subjects import with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to, fragment
from avito_parser.parsing.models import Listing
from avito_parser.reports.markets import MARKETS
from avito_parser.reports.reasons import VERDICTS
from avito_parser.reports.seller_record import SellerName, kind_of, seller_of_listing, standing_to_offer
from avito_parser.validation import careful_decisions
from avito_parser.validation.models import ListingDecision, SellerDecision

_LONGEST_TITLE = 70
_AN_ID = forms.IntegerField(min_value=1, max_value=2**63 - 1)


class SellerOffer(NamedTuple):
    """One decision for a seller, offered after several like ones. The seller is named by one of their listings."""

    listing_id: int
    seller: SellerName
    standing: str


class Result(NamedTuple):
    """What came of a step."""

    message: str = ""
    tone: str = ""
    offer: SellerOffer | None = None
    # The listing to show again.
    wanted: Pair | None = None


@allowed_to("articles.view_batch")
@with_subject
def review_tab(request: HttpRequest, part_list: PartList) -> HttpResponse:
    _require(request, "articles.view_article")
    screen = next_screen(request, part_list, Sitting(request, part_list))
    return tab_page(request, part_list, "review", "review", **screen)


@allowed_to("articles.view_batch")
@require_POST
@with_subject
@transaction.atomic  # A request that fails has decided nothing.
def take_step(request: HttpRequest, part_list: PartList) -> HttpResponse:
    """Does what a key or a button asks, and answers with the next screen."""
    _require(request, "articles.view_article")
    action = _ACTIONS.get(request.POST.get("do", ""))
    if not action:
        raise BadRequest
    sitting = Sitting(request, part_list)
    result = action(request, part_list, sitting)
    screen = next_screen(request, part_list, sitting, result.wanted)
    return fragment(request, "review/screen", subject=part_list, result=result, **screen)


def _require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied


def _posted_id(request: HttpRequest, name: str) -> int:
    try:
        return _AN_ID.clean(request.POST.get(name))
    except forms.ValidationError as error:
        raise BadRequest from error


def _posted_listing(request: HttpRequest, part_list: PartList) -> tuple[Part, Listing] | None:
    """The step's part and listing. None unless the list has the part, and a search for it showed the listing."""
    part = Part.objects.filter(pk=_posted_id(request, "part"), rows__part_list=part_list).first()
    listing_id = _posted_id(request, "listing")
    if not part or not part.articles.filter(search__sightings__listing=listing_id).exists():
        return None
    return part, get_object_or_404(Listing, pk=listing_id)


def _gone() -> Result:
    return Result(_("That listing is no longer among this list's. Nothing was decided."), "warning")


def _short(title: str) -> str:
    return Truncator(title).chars(_LONGEST_TITLE)


def _in_words(decision: ListingDecision) -> str:
    if decision.market:
        return _("moved to the market “%s”") % MARKETS[decision.market]
    return str(VERDICTS[kind_of(decision)])


def _decide(request: HttpRequest, part_list: PartList, sitting: Sitting) -> Result:
    """Confirms the listing, rejects it or moves it to another market, unless someone has decided on it already."""
    _require(request, "validation.add_overruling")
    posted = _posted_listing(request, part_list)
    if not posted:
        return _gone()
    part, listing = posted
    action = request.POST["do"]
    market = action if action in MARKETS else ""
    decision, is_new = careful_decisions.decide_first_on_listing(
        part, listing.pk, action == "confirm", request.user.get_username(), market
    )
    title = _short(listing.title)
    words = {"title": title, "verdict": _in_words(decision), "author": decision.author}
    if not is_new:
        return Result(_("“%(title)s” was already %(verdict)s by %(author)s. That decision stands.") % words, "warning")
    sitting.note(ON_LISTING, title, (part.pk, listing.pk), decision.pk)
    tone = "good" if decision.passed else ""
    return Result(_("“%(title)s”: %(verdict)s.") % words, tone, _offer_after(request, decision))


def _offer_after(request: HttpRequest, decision: ListingDecision) -> SellerOffer | None:
    """The decision on the listing's seller that the dealer may now want, if there is one."""
    if not request.user.has_perm("validation.add_seller"):
        return None
    seller = seller_of_listing(decision.listing_id)
    standing = standing_to_offer(seller)
    if not standing:
        return None
    return SellerOffer(decision.listing_id, seller, standing)


def _decide_on_seller(request: HttpRequest, _part_list: PartList, sitting: Sitting) -> Result:
    """Blocks or trusts the seller, unless someone has decided on them already."""
    _require(request, "validation.add_seller")
    seller = seller_of_listing(_posted_id(request, "seller_of"))
    try:
        decision, is_new = careful_decisions.decide_first_on_seller(
            seller.name, seller.profile, request.POST["do"], request.user.get_username()
        )
    except OperatorError as error:
        return Result(str(error), "warning")
    name = _short(str(seller))
    words = {"seller": name, "standing": decision.get_standing_display(), "author": decision.author}
    if not is_new:
        message = _("%(author)s has already decided on the seller “%(seller)s”: %(standing)s. That decision stands.")
        return Result(message % words, "warning")
    sitting.note(ON_SELLER, name, decision_id=decision.pk)
    return Result(_("The seller “%(seller)s”: %(standing)s. Their parts are being judged again.") % words, "good")


def _skip(request: HttpRequest, part_list: PartList, sitting: Sitting) -> Result:
    posted = _posted_listing(request, part_list)
    if not posted:
        return _gone()
    part, listing = posted
    title = _short(listing.title)
    sitting.skip((part.pk, listing.pk), title)
    return Result(_("“%s”: skipped.") % title)


def _undo(request: HttpRequest, _part_list: PartList, sitting: Sitting) -> Result:
    """Takes back the last step, if it is the one that the screen showed."""
    step = sitting.last_step
    if not step or step.token != request.POST.get("step"):
        return Result(_("That was no longer your last step, so nothing was undone."), "warning")
    if step.kind == SKIP:
        is_undone = True
    elif step.kind == ON_LISTING:
        _require(request, "validation.add_overruling")
        is_undone = careful_decisions.take_back_on_listing(step.decision_id)
    else:
        _require(request, "validation.add_seller")
        is_undone = careful_decisions.take_back_on_seller(step.decision_id, request.user.get_username())
    sitting.drop_last_step()
    if not is_undone:
        return Result(
            _("Your decision on “%s” has been changed since, so nothing was undone.") % step.subject, "warning"
        )
    return Result(_("“%s”: undone.") % step.subject, wanted=step.pair)


def _bring_back(_request: HttpRequest, _part_list: PartList, sitting: Sitting) -> Result:
    sitting.bring_back_skipped()
    return Result(_("The skipped listings are back in the queue."))


def _look(_request: HttpRequest, _part_list: PartList, _sitting: Sitting) -> Result:
    """Changes nothing, so that the screen is only drawn again."""
    return Result()


# The steps, by the value of `do`.
_ACTIONS: dict[str, Callable[[HttpRequest, PartList, Sitting], Result]] = {
    "confirm": _decide,
    "reject": _decide,
    **dict.fromkeys(Market, _decide),
    SellerDecision.Standing.BLOCK: _decide_on_seller,
    SellerDecision.Standing.TRUST: _decide_on_seller,
    "skip": _skip,
    "undo": _undo,
    "bring_back": _bring_back,
    "look": _look,
}

ROUTES = [
    path("", review_tab, name="list_review"),
    path("step/", take_step, name="list_review_step"),
]
