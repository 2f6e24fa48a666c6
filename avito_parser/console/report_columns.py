"""Which columns a tab shows: its own, those that the user has added, and those that the filter speaks of."""

from collections.abc import Sequence
from datetime import timedelta

from django.http import HttpRequest, HttpResponse

from avito_parser.console.tabs import Tab
from avito_parser.reports.columns import ReportColumn

_REMEMBERED = timedelta(days=400)


def added_columns(request: HttpRequest, tab: Tab) -> list[str]:
    return request.COOKIES.get(_cookie_name(tab), "").split(".")


def remember_columns(response: HttpResponse, tab: Tab, names: Sequence[str]) -> None:
    response.set_cookie(_cookie_name(tab), ".".join(names), _REMEMBERED, httponly=True, samesite="Lax")


def _cookie_name(tab: Tab) -> str:
    return f"columns_{tab.route}"


def shown_columns(request: HttpRequest, tab: Tab, available: Sequence[ReportColumn]) -> list[ReportColumn]:
    by_name = {column.name: column for column in available}
    wanted = {*added_columns(request, tab), *tab.filter_of(request).columns}
    own = [by_name[name] for name in tab.columns if name in by_name]
    return own + [column for column in available if column.name in wanted and column.name not in tab.columns]
