"""/api/lists"""

from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from avito_parser.articles.lists import list_named, named_or_new
from avito_parser.articles.models import PartList
from avito_parser.batches.status import left_to_judge
from avito_parser.console.api.reports import ExportKind, filters_of, results_page, sellers_page
from avito_parser.console.api.schemas import ListIn, ListOut, ListResults, Lists, ListSaved, Paging, Refusal, Sellers
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.console.api.uploads import outcome_json, refusal, submit
from avito_parser.console.downloads import download
from avito_parser.console.list_facts import list_facts
from avito_parser.reports.exports import at_one_moment

router = Router(auth=TokenAuth("articles.view_batch"), tags=["lists"])


@router.post("", response={200: ListSaved, 201: ListSaved, 400: Refusal}, auth=TokenAuth("articles.add_batch"))
def save_list(request: HttpRequest, given: ListIn) -> Any:
    """Makes the list of this name, or replaces its rows, and queues their measurement."""
    with transaction.atomic():
        part_list = named_or_new(given.name)
        status = 200 if part_list.pk else 201
        earlier_upload = part_list.upload_id
        batch, report = submit(given, part_list, "", skip_processed=given.skip_processed)
    if part_list.upload_id == earlier_upload:
        return refusal(report)
    return Status(status, list_facts(part_list) | outcome_json(report) | {"batch_id": batch and batch.pk})


@router.get("", response=Lists)
def list_lists(request: HttpRequest, paging: Query[Paging], name: str | None = None) -> dict[str, Any]:
    """Newest first. With `name`, only that one."""
    lists = PartList.objects.order_by("-id")
    if name is not None:
        named = list_named(name)
        lists = lists.filter(pk=named.pk) if named else lists.none()
    return {**paging.about(lists.count()), "lists": [list_facts(each) for each in lists[paging.rows]]}


@router.get("/{int:list_id}", response=ListOut)
def get_list(request: HttpRequest, list_id: int) -> dict[str, Any]:
    return list_facts(get_object_or_404(PartList, pk=list_id))


@router.get("/{int:list_id}/results", response=ListResults)
def get_list_results(request: HttpRequest, list_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """The rows with their current answers. This and the next two take the report's filters and `sort`."""
    part_list = get_object_or_404(PartList, pk=list_id)
    waiting = left_to_judge(part_list)
    with at_one_moment(part_list) as current:
        return results_page(current, paging, filters_of(request)) | {"judging_left": waiting}


@router.get("/{int:list_id}/sellers", response=Sellers)
def get_list_sellers(request: HttpRequest, list_id: int, paging: Query[Paging]) -> dict[str, Any]:
    return sellers_page(get_object_or_404(PartList, pk=list_id), paging, filters_of(request))


@router.get("/{int:list_id}/export/{kind}")
def get_list_export(request: HttpRequest, list_id: int, kind: ExportKind) -> Any:
    return download(get_object_or_404(PartList, pk=list_id), kind, filters_of(request))
