"""The page of all the dealer's decisions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.common.errors import OperatorError
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.parsing.models import Seller
from avito_parser.validation.current import count_stale
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import ListingDecision, SellerDecision

_LISTINGS_ON_A_PAGE = 100
_STANDINGS = {**{standing: standing for standing in SellerDecision.Standing.values}, "undo": None}


@allowed_to("articles.view_article")
def decisions(request: HttpRequest) -> HttpResponse:
    return _decisions_page(request)


def _decisions_page(request: HttpRequest, error: str = "") -> HttpResponse:
    on_sellers = list(SellerDecision.objects.order_by("-created_at", "-id"))
    profiles = Seller.objects.filter(profile__in=[each.name for each in on_sellers])
    names = dict(profiles.values_list("profile", "name"))
    on_listings = ListingDecision.objects.select_related("part").order_by("-created_at", "-id")
    return page(
        request,
        "decisions",
        _("Decisions"),
        sellers=[(each, names.get(each.name)) for each in on_sellers],
        shown=Paginator(on_listings, _LISTINGS_ON_A_PAGE).get_page(request.GET.get("page")),
        standings=SellerDecision.Standing.choices,
        left=count_stale(),
        error=error,
    )


@allowed_to("validation.add_seller")
@require_POST
def decide_seller(request: HttpRequest) -> HttpResponse:
    word = request.POST.get("standing", "")
    if word not in _STANDINGS:
        return HttpResponseBadRequest()
    try:
        decide_on_seller(request.POST.get("seller", ""), _STANDINGS[word], request.user.get_username())
    except OperatorError as error:
        return _decisions_page(request, str(error))
    messages.success(request, _("The decision is saved.") if _STANDINGS[word] else _("The decision is taken back."))
    return redirect("decisions")


@allowed_to("validation.add_overruling")
@require_POST
def undo_on_listing(request: HttpRequest, decision_id: int) -> HttpResponse:
    """A second press finds it gone, which is no fault."""
    if decision := ListingDecision.objects.filter(pk=decision_id).first():
        decide_on_listing(decision.part, decision.listing_id, None, request.user.get_username())
        messages.success(request, _("The decision is taken back."))
    return redirect(reverse("decisions", query=request.GET))
