"""Adding and removing a part's other numbers, from its page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import OtherNumber, Part
from avito_parser.batches.other_numbers import add_other_number, remove_other_number
from avito_parser.common.errors import OperatorError
from avito_parser.common.text import one_line
from avito_parser.console.views.pages import allowed_to
from avito_parser.console.views.parts import back_to_part


@allowed_to("articles.change_batch")
@require_POST
def add(request: HttpRequest, part_id: int) -> HttpResponse:
    part = get_object_or_404(Part, pk=part_id)
    kind = request.POST.get("kind", "")
    if kind not in OtherNumber.Kind.values:
        return HttpResponseBadRequest()
    try:
        add_other_number(part, one_line(request.POST.get("number", "")), OtherNumber.Kind(kind))
        messages.success(request, _("The number is added."))
    except OperatorError as error:
        messages.error(request, str(error))
    return back_to_part(request, part)


@allowed_to("articles.change_batch")
@require_POST
def remove(request: HttpRequest, part_id: int) -> HttpResponse:
    part = get_object_or_404(Part, pk=part_id)
    remove_other_number(part, one_line(request.POST.get("number", "")))
    messages.success(request, _("The number is removed."))
    return back_to_part(request, part)
