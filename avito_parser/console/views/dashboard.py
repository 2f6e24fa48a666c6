from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from avito_parser.articles.models import Article, State
from avito_parser.console.status import read_status
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.parsing.models import TaskStatus
from avito_parser.proxies.models import ProxyStatus


@allowed_to("articles.view_batch")
def dashboard(request: HttpRequest) -> HttpResponse:
    return page(request, "dashboard", _("Dashboard"), **_figures())


@allowed_to("articles.view_batch")
def live(request: HttpRequest) -> HttpResponse:
    return render(request, "console/live.html", _figures())


def _figures() -> dict[str, Any]:
    status = read_status()
    panels = [
        (_("Part numbers"), "articles", State),
        (_("Search tasks"), "catalog_tasks", TaskStatus),
        (_("Card tasks"), "object_tasks", TaskStatus),
        (_("Proxies"), "proxies", ProxyStatus),
    ]
    last_checked = Article.objects.exclude(ai_checked=None).order_by("-id").first()
    return {
        "panels": [(title, [(kind(name).label, n) for name, n in status[key].items()]) for title, key, kind in panels],
        "workers": status["workers"],
        "paused": status["paused"],
        "ai_problem": status["ai_problem"],
        "demo": settings.DEMO,
        "ai_off": not (last_checked.ai_checked if last_checked else settings.AI_VALIDATION),
    }
