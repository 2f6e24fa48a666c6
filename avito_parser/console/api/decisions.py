"""/api/decisions"""

from datetime import datetime
from typing import Any, Literal, Self

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, ConfigDict, Field, model_validator

from avito_parser.batches.status import left_to_judge
from avito_parser.common.markets import Market
from avito_parser.console.api.schemas import Page, Paging, Text
from avito_parser.console.api.tokens import TokenAuth, require
from avito_parser.console.deciding import MOVE, ON_A_LISTING, ON_A_SELLER, decide_listing, decide_seller
from avito_parser.validation.models import ListingDecision, SellerDecision

router = Router(tags=["decisions"])


class DecisionIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    decision: Literal["confirm", "reject", "move", "mine", "block", "trust", "undo"]
    listing: int | None = Field(None, gt=0, lt=10**18, description="Its id on Avito. It needs `number`.")
    number: Text | None = None
    brand: Text | None = Field(None, description="If the number stands under several.")
    market: Market | None = Field(None, description="If the number stands in several.")
    to: Market | None = Field(None, description="The market that `move` puts the listing in.")
    seller: Text | None = Field(None, description="Its name, its profile's id or that address.")

    @model_validator(mode="after")
    def _on_one_thing(self) -> Self:
        if self.seller is None and not (self.listing and self.number):
            raise ValueError("give listing and number, or seller")
        if self.seller is not None and (self.listing or self.number or self.brand or self.market):
            raise ValueError("seller takes no listing, number, brand or market")
        words = ON_A_LISTING if self.seller is None else ON_A_SELLER
        if self.decision not in words:
            raise ValueError(f"decision must be one of {', '.join(words)}")
        if (self.decision == MOVE) != bool(self.to):
            raise ValueError("move needs to, and no other decision takes it")
        return self


class DecisionOut(BaseModel):
    decision: str
    listing: int | None = None
    title: str | None = None
    number: str | None = None
    brand: str | None = None
    market: str | None = None
    to: str | None = Field(default=None, description="The market that the listing was moved to.")
    seller: str | None = None
    author: str
    created_at: datetime


class Decisions(Page):
    decisions: list[DecisionOut]


class Decided(BaseModel):
    judging_left: int = Field(description="The parts that wait to be judged again.")


@router.get("", response=Decisions, auth=TokenAuth("articles.view_batch"))
def list_decisions(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    """On listings and on sellers, newest first."""
    on_listings = ListingDecision.objects.select_related("part").order_by("-created_at", "-id")
    on_sellers = SellerDecision.objects.order_by("-created_at", "-id")
    last = paging.rows.stop
    decisions = [*map(_on_listing, on_listings[:last]), *map(_on_seller, on_sellers[:last])]
    decisions.sort(key=lambda each: each.created_at, reverse=True)
    return {**paging.about(on_listings.count() + on_sellers.count()), "decisions": decisions[paging.rows]}


@router.post("", response=Decided)
def decide(request: HttpRequest, given: DecisionIn) -> dict[str, int]:
    """A decision on a listing acts at once, and one on a seller in the background. `undo` takes either back."""
    author = request.user.get_username()
    if given.listing:
        require(request.user, "validation.add_overruling")
        number = given.number or ""
        decide_listing(given.listing, number, given.brand or "", given.decision, author, given.market, given.to)
    else:
        require(request.user, "validation.add_seller")
        decide_seller(given.seller or "", given.decision, author)
    return {"judging_left": left_to_judge()}


def _on_listing(decision: ListingDecision) -> DecisionOut:
    return DecisionOut(
        decision=_word_for(decision),
        listing=decision.listing_id,
        title=decision.title,
        number=decision.part.number,
        brand=decision.part.brand or None,
        market=decision.part.market,
        to=decision.market or None,
        author=decision.author,
        created_at=decision.created_at,
    )


def _word_for(decision: ListingDecision) -> str:
    if decision.market:
        return MOVE
    return "confirm" if decision.passed else "reject"


def _on_seller(decision: SellerDecision) -> DecisionOut:
    return DecisionOut(
        decision=decision.standing, seller=decision.name, author=decision.author, created_at=decision.created_at
    )
