"""/api/lists/ID/sellers/KEY"""

from typing import Any, Literal

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import BaseModel, Field

from avito_parser.articles.models import PartList
from avito_parser.console.api.reports import filters_of
from avito_parser.console.api.schemas import Page, Paging
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.exports import at_one_moment
from avito_parser.reports.filters import chosen_ids
from avito_parser.reports.following import DAYS_TO_ANSWER, LEAST_CUTS
from avito_parser.reports.rivals import described, offers_of, one_rival, rival_json, seller_with_key
from avito_parser.reports.seller_history import MOST_PARTS
from avito_parser.validation.decisions import decisions_on

router = Router(auth=TokenAuth("articles.view_batch"), tags=["lists"])


class SellerOffer(BaseModel):
    number: str
    brand: str | None
    market: str
    id: int
    title: str
    url: str
    price: float | None = Field(description="For one piece.")
    lowest: float | None
    to_median: float | None


class SellerWeek(BaseModel):
    week: str = Field(description="Its Monday, as in 2026-01-05.")
    to_others: float = Field(description="Against the other sellers' median: -0.05 is 5% under it.")
    parts: int = Field(description="Searched that week, with this seller and another.")


class SellerFollowing(BaseModel):
    cuts: int = Field(description=f"Followed, or seen to stand unanswered for {DAYS_TO_ANSWER} days.")
    followed: int | None = Field(description=f"Null with fewer than {LEAST_CUTS} cuts.")
    within_days: int | None = Field(description="The median, counted from the last search before the cut.")
    unsettled: int = Field(description="Unanswered, but not seen for long enough. Not among `cuts`.")
    unordered: int = Field(description="Both prices fell between the same two searches. Not among `cuts`.")
    unknown: Literal["few_searches", "few_cuts"] | None = Field(description="Why `followed` is null.")


class SellerOut(Page):
    key: str
    id: str | None = Field(description="Of the profile on Avito.")
    name: str
    standing: Literal["mine", "block", "trust"] | None
    parts: int
    cheapest_in: int
    to_median: float | None
    listings: int
    history_parts: int | None = Field(description=f"Behind the next three: the dearest {MOST_PARTS} at most.")
    price_history: list[SellerWeek] | None
    following: SellerFollowing | None = Field(description="Of anybody's cuts.")
    following_you: SellerFollowing | None = Field(description="Of cuts by your own listings.")
    offers: list[SellerOffer]


@router.get("/{int:list_id}/sellers/{key}", response=SellerOut)
def get_list_seller(request: HttpRequest, list_id: int, key: str, paging: Query[Paging]) -> dict[str, Any]:
    """One seller by its `key`, with its history and a page of its offers. It takes the report's filters."""
    with at_one_moment(get_object_or_404(PartList, pk=list_id)) as part_list:
        seller = seller_with_key(key)
        if not seller:
            raise Http404
        chosen = chosen_ids(part_list, filters_of(request))
        offers = offers_of(seller, part_list, chosen)
        decisions = decisions_on(seller.profile) or decisions_on(seller.name)
        return {
            **paging.about(len(offers)),
            **rival_json(one_rival(seller, part_list, chosen)),
            "standing": decisions[0].standing if decisions else None,
            "offers": [_offer_json(each) for each in described(offers[paging.rows], part_list)],
        }


def _offer_json(offer: dict[str, Any]) -> dict[str, Any]:
    row = offer["part"]
    sighting = offer["sighting"]
    return {
        "number": row.number,
        "brand": row.brand or None,
        "market": row.part.market,
        "id": sighting.listing_id,
        "title": sighting.text.title,
        "url": card_url(sighting.listing_id),
        **{name: offer[name] for name in ("price", "lowest", "to_median")},
    }
