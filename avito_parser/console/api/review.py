"""/api/lists/ID/review"""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import BaseModel, Field

from avito_parser.articles.models import PartList
from avito_parser.batches.status import left_to_judge
from avito_parser.console.api.reports import filters_of
from avito_parser.console.api.schemas import Page, Paging
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.reports.exports import at_one_moment
from avito_parser.reports.filters import chosen_ids
from avito_parser.reports.review import review_queue

router = Router(auth=TokenAuth("articles.view_batch"), tags=["lists"])


class ReviewItemOut(BaseModel):
    id: int = Field(description="The listing's, on Avito.")
    number: str
    at_stake: float = Field(description="The change of the lowest price times the stock, in roubles.")
    brand: str | None
    market: str = Field(description="The part's own.")
    price: float = Field(description="The listing's, for one piece.")
    lowest: float | None = Field(description="The part's lowest price now.")
    url: str


class Review(Page):
    review: list[ReviewItemOut]
    total_at_stake: float = Field(description="Each part counts once, by the most that it has at stake.")
    judging_left: int = Field(description="The parts that wait to be judged again, which may change the queue.")


@router.get("/{int:list_id}/review", response=Review)
def get_list_review(request: HttpRequest, list_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """The unconfirmed listings that could set a lowest price, the most money first. It takes the report's filters."""
    part_list = get_object_or_404(PartList, pk=list_id)
    waiting = left_to_judge(part_list)
    with at_one_moment(part_list):
        queue = review_queue(part_list, chosen_ids(part_list, filters_of(request)))
        return {
            **paging.about(queue.count()),
            "review": [item.as_json() for item in queue.items(paging.offset, paging.limit)],
            "total_at_stake": queue.total_at_stake(),
            "judging_left": waiting,
        }
