"""The dealer's file with new prices, or with the old ones put back, and the record of each writing."""

import io
import json
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import PartList
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.reading import check_size
from avito_parser.console.drafts import keep_draft, read_draft
from avito_parser.console.once import once
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.pricing.models import Repricing
from avito_parser.pricing.repricing import put_back, reprice

_ROWS_ON_A_PAGE = 200


@allowed_to("pricing.add_approval")
@require_POST
@once
@with_subject
def write_file(request: HttpRequest, part_list: PartList, repricing_id: int | None = None) -> HttpResponse:
    """Writes the dealer's file with the approved prices, or with the old ones of a repricing."""
    undone = None
    if repricing_id is not None:
        undone = get_object_or_404(part_list.repricings, pk=repricing_id)
    try:
        token = _write(request, part_list, undone)
    except OperatorError as error:
        messages.error(request, str(error))
        if undone:
            return redirect(subject_url(part_list, "repricing", undone.pk))
        return redirect(subject_url(part_list, "prices"))
    return redirect(subject_url(part_list, "written", token))


def _write(request: HttpRequest, part_list: PartList, undone: Repricing | None) -> str:
    """Writes the file, keeps it and its report for a day, and returns the report's token."""
    file = request.FILES.get("file")
    if file is None:
        raise OperatorError(_("Choose your current file."))
    check_size(file.size or 0)
    name = file.name or ""
    author = request.user.get_username()
    output = io.BytesIO()
    if undone:
        outcome = put_back(undone, file.read(), name, author, output)
    else:
        outcome = reprice(file.read(), name, part_list, author, output)
    report: dict[str, Any] = {
        "list_id": part_list.pk,
        "name": name,
        "file": None,
        "repricing_id": None,
        "summary": outcome.summary(),
        "left": [(row.sheet, row.line, row.number, str(row.reason)) for row in outcome.left],
    }
    if outcome.repricing:
        report["file"] = keep_draft(output.getvalue())
        report["repricing_id"] = outcome.repricing.pk
    return keep_draft(json.dumps(report).encode())


@allowed_to("pricing.add_approval")
@with_subject
def written(request: HttpRequest, part_list: PartList, token: str) -> HttpResponseBase:
    """What came of a writing. With `?download`, the file itself."""
    try:
        report = _report(part_list, token)
        if "download" in request.GET and report["file"]:
            file = io.BytesIO(read_draft(report["file"]))
            return FileResponse(file, as_attachment=True, filename=report["name"])
    except (OperatorError, ValueError):
        messages.error(request, _("A written file is kept for a day, and this one is gone. Upload yours again."))
        return redirect(subject_url(part_list, "prices"))
    shown = Paginator(report["left"], _ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    return page(request, "written_file", part_list.name, subject=part_list, report=report, shown=shown)


def _report(part_list: PartList, token: str) -> dict[str, Any]:
    """The report that `_write` kept. Any other draft, or another list's report, is a ValueError."""
    report = json.loads(read_draft(token))
    if not isinstance(report, dict) or report.get("list_id") != part_list.pk:
        raise ValueError(token)
    return report


@allowed_to("articles.view_batch")
@with_subject
def record(request: HttpRequest, part_list: PartList, repricing_id: int) -> HttpResponse:
    """The prices that a repricing wrote."""
    repricing = get_object_or_404(part_list.repricings, pk=repricing_id)
    prices = repricing.prices.select_related("part").order_by("id")
    shown = Paginator(prices, _ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    return page(request, "repricing", part_list.name, subject=part_list, repricing=repricing, shown=shown)
