"""The tabs of a list's or a batch's page. A new one needs a line here, a route, and a view that calls `tab_page`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import PartList
from avito_parser.batches.remeasuring import Subject, is_of_ids
from avito_parser.console import panels
from avito_parser.console.models import SavedView
from avito_parser.console.subjects import subject_url
from avito_parser.console.views.pages import page
from avito_parser.reports.filters import ReportFilter


def _is_list(subject: Subject) -> bool:
    return isinstance(subject, PartList)


def _has_parts(subject: Subject) -> bool:
    return not is_of_ids(subject)


@dataclass(frozen=True)
class Tab:
    route: str
    label: Any
    is_for: Callable[[Subject], bool] = _has_parts
    permission: str = "articles.view_batch"
    is_filtered: bool = True
    # Whether it is drawn again while work goes on, which would wipe what is typed in it.
    is_live: bool = True
    # The report's columns that its question needs, if it shows the report's table.
    columns: tuple[str, ...] = ()
    # The part of the filter that is its own, and does not go with the user to other tabs.
    preset: dict[str, str] = field(default_factory=dict)

    def filter_of(self, request: HttpRequest) -> ReportFilter:
        """The filter that chooses its rows: the user's, and its own where that is silent."""
        data = request.GET.copy()
        for name, value in self.preset.items():
            data[name] = data.get(name) or value
        return ReportFilter(data)


_OWN = ("your_price", "rank", "gap")
_INTEREST = ("views_per_day", "days_on_market", "gone_per_month")
_STOCK = ("number", "lowest", "confidence", "median", "sellers", *_INTEREST, "margin", *_OWN, "shop_price")
_OVERPRICED = ("number", *_OWN, "lowest", "confidence", "median", "suggested_price")

TABS = {
    tab.route: tab
    for tab in (
        Tab("report", _("What to stock"), columns=(*_STOCK, "measured_at")),
        Tab(
            "overpriced",
            _("Where I am overpriced"),
            columns=(*_OVERPRICED, "measured_at"),
            preset={"gap_from": "0.01", "sort": "-gap"},
        ),
        Tab("prices", _("Prices"), is_for=_is_list, is_live=False),
        Tab("review", _("Review"), is_for=_is_list, is_live=False),
        Tab("rivals", _("Rivals")),
        Tab("changes", _("What changed")),
        Tab("unlisted", _("Numbers you lack"), is_for=_is_list, is_live=False),
        Tab("downloads", _("Downloads"), is_for=lambda subject: True),
        Tab("batches", _("Batches"), is_for=_is_list, is_filtered=False),
        Tab("watch", _("Watch"), _is_list, "articles.change_batch", is_filtered=False, is_live=False),
        Tab("settings", _("Settings"), lambda subject: True, "articles.change_batch", is_filtered=False, is_live=False),
    )
}
_LISTINGS = Tab("report", _("Listings"))


def tab_page(request: HttpRequest, subject: Subject, route: str, template: str, **context: Any) -> HttpResponse:
    """One of the tabs, in the frame that they share: the facts, the actions, the panels and the filter."""
    tab = TABS[route]
    filters = ReportFilter(request.GET)
    own_filters = tab.filter_of(request)
    tabs = [each for each in TABS.values() if each.is_for(subject) and request.user.has_perm(each.permission)]
    if is_of_ids(subject):
        tabs.insert(0, _LISTINGS)
    views = list(SavedView.objects.order_by("name"))
    return page(
        request,
        f"report/{template}",
        subject.name,
        **panels.facts(subject),
        **panels.status(subject),
        tab=tab,
        tab_url=subject_url(subject, route),
        tabs=[(each, subject_url(subject, each.route, query=filters.query)) for each in tabs],
        filters=filters,
        query=_with_mark(filters.query),
        rows_query=_with_mark(own_filters.query),
        sort=own_filters.given.get("sort"),
        is_narrowed=own_filters.is_narrowing,
        views=views,
        is_saved_view=any(view.query == filters.query for view in views),
        is_fullwidth="1",
        **context,
    )


def _with_mark(query: str) -> str:
    return f"?{query}" if query else ""
