from operator import attrgetter
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from avito_parser.common.problems import NO_PROBLEM
from avito_parser.console.admin.base import RecordAdmin
from avito_parser.proxies.addresses import DIRECT
from avito_parser.proxies.checking import AT_ONCE, OK, check_proxies, why_skipped
from avito_parser.proxies.models import Proxy, ProxyStatus
from avito_parser.shops.models import ShopRest

# The operator waits for the answer, at worst a minute.
_MOST_TO_CHECK = 4 * AT_ONCE
_MOST_NAMED = 20


class StatusFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return ProxyStatus.choices

    def queryset(self, request: HttpRequest, proxies: QuerySet[Any]) -> QuerySet[Any]:
        return proxies.filter(status=self.value()) if self.value() else proxies


@admin.register(Proxy)
class ProxyAdmin(RecordAdmin):
    # What tells whether a proxy works comes first: a narrow screen cuts the last columns off.
    list_display = [
        *("__str__", "status", "check_in_words", "problem"),
        *("pages", "walls", "errors", "last_good_at", "has_link", "link_called_at"),
    ]
    list_before_template = "console/check_proxies.html"
    actions = ["check_chosen"]
    list_filter = [StatusFilter]
    search_fields = ["host", "=port"]
    # Never the password, the link or the cookies. The user name is left out too: sellers put keys in it.
    fields = [
        *("scheme", "host", "port", "status", "ready_at", "blocked_at", "last_good_at", "problem"),
        *("pages", "walls", "errors", "has_link", "link_called_at", "checked_at", "check_in_words"),
    ]
    delete_confirmation_template = "console/delete_proxy.html"
    delete_selected_confirmation_template = "console/delete_proxies.html"

    class Media:
        css = {"all": ["console/proxies.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Proxy]:
        return Proxy.objects.with_status()

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Otherwise ?password__startswith= would give a password away letter by letter.
        return lookup == StatusFilter.parameter_name

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("proxies.add_proxy")

    def has_delete_permission(self, request: HttpRequest, obj: Proxy | None = None) -> bool:
        return request.user.has_perm("proxies.delete_proxy")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        # Nobody may delete a shop's rest by itself, but it goes with its proxy.
        shown, counts, lacking, protected = super().get_deleted_objects(objs, request)
        return shown, counts, lacking - {ShopRest._meta.verbose_name}, protected

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("upload_proxies")

    def get_urls(self) -> list[URLPattern]:
        check = self.admin_site.admin_view(require_POST(self.check_view))
        return [path("check/", check, name="proxies_proxy_check"), *super().get_urls()]

    def check_view(self, request: HttpRequest) -> HttpResponse:
        """Check the pool. Of a large one, each press takes those that have gone longest without a check."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        pool = Proxy.objects.usable().exclude(scheme=DIRECT).order_by(F("checked_at").asc(nulls_first=True), "-id")
        self._check(request, pool[:_MOST_TO_CHECK])
        if (left := pool.count() - _MOST_TO_CHECK) > 0:
            self.message_user(
                request, _("Not tried this time: %d. Press again for the next ones.") % left, messages.WARNING
            )
        return redirect("admin:proxies_proxy_changelist")

    @admin.action(description=_("Check, without requesting a page"), permissions=["add"])
    def check_chosen(self, request: HttpRequest, proxies: QuerySet[Proxy]) -> None:
        if proxies.count() > _MOST_TO_CHECK:
            advice = _("Choose at most %d, or run the command check_proxies.") % _MOST_TO_CHECK
            self.message_user(request, advice, messages.ERROR)
            return
        self._check(request, proxies)
        self._name_skipped(request, proxies)

    def _check(self, request: HttpRequest, proxies: QuerySet[Proxy]) -> None:
        results = [proxy.check_result for proxy in check_proxies(proxies)]
        counts = {"tried": len(results), "working": results.count(OK)}
        level = messages.SUCCESS if set(results) == {OK} else messages.WARNING
        self.message_user(request, _("Proxies tried: %(tried)d. Working: %(working)d.") % counts, level)

    def _name_skipped(self, request: HttpRequest, proxies: QuerySet[Proxy]) -> None:
        for reason in sorted(set(map(why_skipped, proxies)) - {NO_PROBLEM}, key=attrgetter("english")):
            names = [str(proxy) for proxy in proxies if why_skipped(proxy) == reason]
            shown = ", ".join(names[:_MOST_NAMED]) + ("…" if names[_MOST_NAMED:] else "")
            parts = {"count": len(names), "reason": reason, "names": shown}
            self.message_user(request, _("Skipped %(count)d (%(reason)s): %(names)s") % parts, messages.WARNING)

    @admin.display(description=_("change-IP link"))
    def has_link(self, proxy: Proxy) -> Any:
        return _("yes") if proxy.change_link else None

    @admin.display(description=_("result of the check"), ordering="check_result")
    def check_in_words(self, proxy: Proxy) -> str:
        if not proxy.checked_at:
            return str(_("not checked"))
        when = date_format(localtime(proxy.checked_at), "d.m.Y H:i")
        return format_html("<span>{}<br><small>{}</small></span>", proxy.check_result, when)

    @admin.display(description=_("status"), ordering="status")
    def status(self, proxy: Any) -> Any:
        return ProxyStatus(proxy.status).label
