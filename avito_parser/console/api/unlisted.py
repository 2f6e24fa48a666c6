"""/api/lists/ID/unlisted"""

from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field

from avito_parser.articles.models import PartList
from avito_parser.batches.other_numbers import add_other_number
from avito_parser.batches.status import left_to_judge
from avito_parser.batches.unlisted import add_to_list, part_of_list
from avito_parser.common.part_numbers import number_key
from avito_parser.common.text import one_line
from avito_parser.console.api.reports import filters_of
from avito_parser.console.api.schemas import Page, Paging, Text
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.reports.filters import chosen_ids
from avito_parser.reports.unlisted import described, named_beside, part_json, unlisted_numbers

router = Router(auth=TokenAuth("articles.view_batch"), tags=["lists"])


class UnlistedNumbers(Page):
    unlisted_numbers: list[dict[str, Any]] = Field(description="As in the JSON export.")
    judging_left: int


class UnlistedIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    number: Text


class OtherNumberIn(UnlistedIn):
    part_id: Annotated[int, Field(strict=True, gt=0)]
    kind: Literal["same", "cross"]


class RowAdded(BaseModel):
    part_id: int
    number: str
    brand: str | None
    market: str


class OtherNumberAdded(BaseModel):
    part_id: int
    number: str
    kind: str


@router.get("/{int:list_id}/unlisted", response=UnlistedNumbers)
def get_unlisted_numbers(request: HttpRequest, list_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """The numbers that the listings name and the list lacks, most sellers first. It takes the report's filters."""
    part_list = get_object_or_404(PartList, pk=list_id)
    waiting = left_to_judge(part_list)
    chosen = chosen_ids(part_list, filters_of(request))
    numbers = unlisted_numbers(part_list, chosen)
    shown = list(described(numbers[paging.rows], part_list, chosen))
    return {**paging.about(len(numbers)), "unlisted_numbers": shown, "judging_left": waiting}


@router.post(
    "/{int:list_id}/unlisted/rows", response={200: RowAdded, 201: RowAdded}, auth=TokenAuth("articles.add_batch")
)
def add_unlisted_row(request: HttpRequest, list_id: int, given: UnlistedIn) -> Any:
    """Adds one of them to the list, and loads no page. The status is 200 if the list has it already."""
    part_list = get_object_or_404(PartList, pk=list_id)
    number = one_line(given.number)
    row, is_new = add_to_list(part_list, number, named_beside(part_list, number_key(number)))
    return Status(201 if is_new else 200, part_json(row))


@router.post(
    "/{int:list_id}/unlisted/other-numbers", response=OtherNumberAdded, auth=TokenAuth("articles.change_batch")
)
def add_unlisted_to_part(request: HttpRequest, list_id: int, given: OtherNumberIn) -> dict[str, Any]:
    """Makes a number one of a part's other numbers: the same maker's, or a cross number."""
    part = part_of_list(get_object_or_404(PartList, pk=list_id), given.part_id)
    other = add_other_number(part, given.number, given.kind)
    return {"part_id": part.pk, "number": other.number, "kind": other.kind}
