"""/api/lists/ID/prices, /approvals, /pins and /repricings"""

import base64
import io
from typing import Annotated, Any, Self

from django.db.models import Count, F, QuerySet
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import File, Form, Query, Router, Schema, Status, UploadedFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from avito_parser.articles.models import MOST_PRICE, PartList
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.reading import ENCODINGS, check_size
from avito_parser.console.api.reports import filters_of
from avito_parser.console.api.schemas import Paging, Text
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.pricing import approvals
from avito_parser.pricing.repricing import Outcome, Reading, put_back, reprice
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows

router = Router(auth=TokenAuth("articles.view_batch"), tags=["prices"])
_APPROVER = TokenAuth("articles.view_batch", "pricing.add_approval")


class ApprovalIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    part_id: int | None = Field(None, strict=True, gt=0, lt=10**18)
    price: Annotated[int, Field(strict=True, ge=1, le=MOST_PRICE)] | None = None
    filter: Text | None = Field(None, description="The report's query string; an empty one means every row.")

    @model_validator(mode="after")
    def _a_part_or_a_filter(self) -> Self:
        if (self.part_id is None) == (self.filter is None) or (self.price and not self.part_id):
            raise ValueError("give part_id, with or without price, or else filter")
        return self


class WritingIn(Schema):
    columns: Text = Field("", description="ROLE=HEADING,…")
    encoding: Text = ""
    report: bool = Field(False, description="Answer with JSON: the report, and the file in Base64.")


class RepriceIn(WritingIn):
    filter: Text = Field("", description="The report's query string: which approvals to write.")


@router.get("/{int:list_id}/prices")
def get_prices(request: HttpRequest, list_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """The rows with their suggestions, approvals and pins. It takes the report's filters and `sort`."""
    part_list = get_object_or_404(PartList, pk=list_id)
    rows = filters_of(request).apply(report_rows(part_list))
    shown = list(rows.filter(pk__in=list(rows.values_list("pk", flat=True)[paging.rows])))
    valid = approvals.valid_approvals(part_list).filter(part__in=[row.part_id for row in shown])
    told = ("price", "why", "author", "created_at")
    approved = {each.part_id: {name: getattr(each, name) for name in told} for each in valid}
    pinned = set(part_list.pins.values_list("part", flat=True))
    prices = [
        {
            "part_id": row.part_id,
            "number": row.number,
            "brand": row.brand,
            "own_price": approvals.own_price_of(row),
            "suggested_price": row.suggested_price,
            "held_by": row.held_by or None,
            "approval": approved.get(row.part_id),
            "pinned": row.part_id in pinned,
        }
        for row in shown
    ]
    return {**paging.about(rows.count()), "prices": prices}


@router.post("/{int:list_id}/approvals", auth=_APPROVER)
def approve(request: HttpRequest, list_id: int, given: ApprovalIn) -> dict[str, int]:
    """Approves one part's suggestion, a typed price for it, or the suggestions that a filter leaves."""
    part_list = get_object_or_404(PartList, pk=list_id)
    author = request.user.get_username()
    rows = ReportFilter.of_query(given.filter or "").apply(report_rows(part_list))
    if given.part_id:
        rows = rows.filter(part=given.part_id)
        if not rows.exists():
            raise Http404
    if given.price:
        return {"approved": int(approvals.approve_price(part_list, rows[0], given.price, author))}
    return {"approved": approvals.approve_rows(part_list, rows.iterator(), author)}


@router.delete("/{int:list_id}/approvals/{int:part_id}", response={204: None}, auth=_APPROVER)
def withdraw(request: HttpRequest, list_id: int, part_id: int) -> Any:
    approvals.withdraw(_list_with(list_id, part_id), [part_id])
    return Status(204, None)


@router.put("/{int:list_id}/pins/{int:part_id}", response={204: None}, auth=_APPROVER)
def pin(request: HttpRequest, list_id: int, part_id: int) -> Any:
    """The part's price is left alone, and its approval is withdrawn."""
    approvals.pin(_list_with(list_id, part_id), part_id)
    return Status(204, None)


@router.delete("/{int:list_id}/pins/{int:part_id}", response={204: None}, auth=_APPROVER)
def unpin(request: HttpRequest, list_id: int, part_id: int) -> Any:
    approvals.unpin(_list_with(list_id, part_id), part_id)
    return Status(204, None)


@router.post("/{int:list_id}/reprice", auth=_APPROVER)
def reprice_file(request: HttpRequest, list_id: int, file: File[UploadedFile], given: Form[RepriceIn]) -> Any:
    """Gives the file back with the approved prices, and records them."""
    part_list = get_object_or_404(PartList, pk=list_id)
    filters = ReportFilter.of_query(given.filter)
    part_ids = None
    if filters.is_narrowing:
        part_ids = set(filters.apply(report_rows(part_list)).values_list("part", flat=True))
    output = io.BytesIO()
    author = request.user.get_username()
    outcome = reprice(_read(file), file.name or "", part_list, author, output, _reading(given), part_ids)
    return _answer(outcome, output, file.name or "", given)


@router.get("/{int:list_id}/repricings")
def get_repricings(request: HttpRequest, list_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """Newest first."""
    repricings = get_object_or_404(PartList, pk=list_id).repricings.order_by("-id")
    found = repricings.values("id", "created_at", "author", "file_name", "undoes").annotate(written=Count("prices"))
    return _page("repricings", found, paging)


@router.get("/{int:list_id}/repricings/{int:repricing_id}")
def get_written_prices(request: HttpRequest, list_id: int, repricing_id: int, paging: Query[Paging]) -> dict[str, Any]:
    repricing = get_object_or_404(get_object_or_404(PartList, pk=list_id).repricings, pk=repricing_id)
    fields = ("part_id", "ad_id", "sheet", "line", "old_price", "new_price", "baseline", "why", "approved_by")
    prices = repricing.prices.order_by("id").values(*fields, number=F("part__number"), brand=F("part__brand"))
    return _page("prices", prices, paging)


@router.post("/{int:list_id}/repricings/{int:repricing_id}/put-back", auth=_APPROVER)
def put_back_file(
    request: HttpRequest, list_id: int, repricing_id: int, file: File[UploadedFile], given: Form[WritingIn]
) -> Any:
    """Gives the file back with the old prices wherever it still has those that the repricing wrote."""
    repricing = get_object_or_404(get_object_or_404(PartList, pk=list_id).repricings, pk=repricing_id)
    output = io.BytesIO()
    outcome = put_back(repricing, _read(file), file.name or "", request.user.get_username(), output, _reading(given))
    return _answer(outcome, output, file.name or "", given)


def _list_with(list_id: int, part_id: int) -> PartList:
    part_list = get_object_or_404(PartList, pk=list_id)
    if not part_list.rows.filter(part__id=part_id).exists():
        raise Http404
    return part_list


def _page(name: str, rows: QuerySet[Any, Any], paging: Paging) -> dict[str, Any]:
    return {**paging.about(rows.count()), name: list(rows[paging.rows])}


def _read(file: UploadedFile) -> bytes:
    check_size(file.size or 0)
    return file.read()


def _reading(given: WritingIn) -> Reading:
    encoding = given.encoding.lower()
    if encoding and encoding not in ENCODINGS:
        raise OperatorError(_("The encoding is none of these: %s.") % ", ".join(ENCODINGS))
    return Reading(given.columns, encoding or None)


def _answer(outcome: Outcome, output: io.BytesIO, name: str, given: WritingIn) -> Any:
    repricing_id = outcome.repricing.pk if outcome.repricing else None
    if given.report:
        return {
            "repricing_id": repricing_id,
            "written": outcome.written,
            "already": outcome.already,
            "missing": outcome.missing,
            "left_alone": [each._asdict() for each in outcome.left],
            "file": base64.b64encode(output.getvalue()).decode(),
        }
    headers = {"X-Prices-Written": outcome.written, "X-Rows-Left-Alone": len(outcome.left)}
    if repricing_id:
        headers["X-Repricing-Id"] = repricing_id
    output.seek(0)
    return FileResponse(
        output, as_attachment=True, filename=name, content_type="application/octet-stream", headers=headers
    )
