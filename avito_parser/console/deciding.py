"""Decisions as `decide` and the API take them: in words, on a part or a seller that is named by text."""

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import Article, Part
from avito_parser.articles.parts import Catalogue
from avito_parser.common.errors import OperatorError
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key
from avito_parser.common.text import one_line
from avito_parser.parsing.models import Listing, Seller
from avito_parser.parsing.pages.sellers import profile_in
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller, decision_on_listing, decisions_on
from avito_parser.validation.models import ListingDecision, SellerDecision

MOVE = "move"
UNDO = "undo"
# The words, and what each is stored as.
ON_A_LISTING = {"confirm": True, "reject": False, MOVE: False, UNDO: None}
_STANDINGS = {standing: standing for standing in SellerDecision.Standing.values}
ON_A_SELLER = {**_STANDINGS, UNDO: None}


def decide_listing(
    listing_id: int, number: str, brand: str, word: str, author: str, market: str | None = None, to: str | None = None
) -> Part:
    """Carry out one of ON_A_LISTING, and give the part that was meant. `to` is the market that MOVE leads to."""
    parts = _parts_named(one_line(number), one_line(brand))
    if market:
        parts = _in_market(parts, market)
    narrow = _decided_for if word == UNDO else _found_for
    part = _only_part(narrow(parts, listing_id))
    decide_on_listing(part, listing_id, ON_A_LISTING[word], author, to or "")
    return part


def _parts_named(number: str, brand: str) -> list[Part]:
    """The parts with this number, in every market. With no brand given, those of every brand."""
    of_number = Part.objects.filter(number_key=number_key(number))
    parts = list(of_number.order_by("id"))
    if not parts:
        raise OperatorError(_("No part has the number “%s”.") % number)
    if not brand:
        return parts
    catalogue = Catalogue([number], load_brands())
    of_brand = []
    for market in Market:
        if part := catalogue.known(number, brand, market):
            of_brand.append(part)
    if not of_brand:
        known = _quoted([str(part) for part in parts])
        raise OperatorError(_("No part has this number and this brand. There is: %s.") % known)
    return of_brand


def _in_market(parts: list[Part], market: str) -> list[Part]:
    in_market = [part for part in parts if part.market == market]
    if not in_market:
        raise OperatorError(_("No part has this number in the market “%s”.") % market)
    return in_market


def _only_part(parts: list[Part]) -> Part:
    """The one part that is left. Where there are several, the error says what would tell them apart."""
    brand_keys = {part.brand_key for part in parts}
    if len(brand_keys) > 1:
        brands = _quoted([part.brand for part in parts])
        raise OperatorError(_("This number stands under several brands: %s. Give the brand.") % brands)
    markets = sorted({part.market for part in parts})
    if len(markets) > 1:
        raise OperatorError(_("This number stands in several markets: %s. Give the market.") % ", ".join(markets))
    return parts[0]


def _quoted(names: list[str]) -> str:
    """The names for a message, each once and in quotes."""
    return ", ".join(f"“{name}”" for name in dict.fromkeys(names))


def _decided_for(parts: list[Part], listing_id: int) -> list[Part]:
    """The parts that have a decision on the listing."""
    decided = [part for part in parts if decision_on_listing(part, listing_id)]
    if not decided:
        raise OperatorError(_("There is no decision on listing %d for this part.") % listing_id)
    return decided


def _found_for(parts: list[Part], listing_id: int) -> list[Part]:
    """The parts whose searches showed the listing. One with a decision counts, since its searches may be pruned."""
    searches = Article.objects.filter(part=OuterRef("pk"), search__sightings__listing=listing_id)
    decisions = ListingDecision.objects.filter(part=OuterRef("pk"), listing_id=listing_id)
    named = Part.objects.filter(pk__in=[part.pk for part in parts])
    with_listing = named.filter(Exists(searches) | Exists(decisions))
    if found := list(with_listing.order_by("id")):
        return found
    if Listing.objects.filter(pk=listing_id).exists():
        raise OperatorError(_("No search for this part has shown listing %d.") % listing_id)
    raise OperatorError(_("There is no listing %d.") % listing_id)


def decide_seller(seller: str, word: str, author: str) -> None:
    """Carry out one of ON_A_SELLER."""
    name = seller
    if word == UNDO:
        name = _as_decided(seller)
    if not decide_on_seller(name, ON_A_SELLER[word], author):
        raise OperatorError(_("There is no decision on the seller “%s”.") % one_line(seller))


def _as_decided(seller: str) -> str:
    """The name under which the decision is kept. One made on a profile can be undone by its name, and the reverse."""
    given = profile_in(seller) or one_line(seller)
    if not given or decisions_on(given):
        return given
    sellers = Seller.objects.filter(Q(profile=given) | Q(name__iexact=given))
    other_names = []
    for profile, name in sellers.values_list("profile", "name"):
        other_names += [profile, name]
    decisions = decisions_on(*other_names)
    if not decisions:
        return given
    if len(decisions) > 1:
        names = ", ".join(decision.name for decision in decisions)
        raise OperatorError(_("Several sellers have this name. Give one of the profiles: %s.") % names)
    return decisions[0].name
