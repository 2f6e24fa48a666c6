from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from avito_parser.common.text import one_line
from avito_parser.console.templatetags.parts import part_url
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.reports.lookup import find_parts

_PARTS_ON_A_PAGE = 50


@allowed_to("articles.view_article")
def find(request: HttpRequest) -> HttpResponse:
    text = one_line(request.GET.get("q", ""))
    parts = find_parts(text).prefetch_related("rows__part_list")
    shown = Paginator(parts, _PARTS_ON_A_PAGE).get_page(request.GET.get("page"))
    if shown.paginator.count == 1:
        return redirect(part_url(shown[0]))
    return page(request, "find", _("Find a part"), text=text, shown=shown)
