from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.proxies.checking import AT_ONCE, OK, check_proxies
from avito_parser.proxies.models import Proxy, ProxyStatus

# The operator waits for the answer, at worst a minute.
_MOST_TO_CHECK = 4 * AT_ONCE


class StatusFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return ProxyStatus.choices

    def queryset(self, request: HttpRequest, proxies: QuerySet[Any]) -> QuerySet[Any]:
        return proxies.filter(status=self.value()) if self.value() else proxies


@admin.register(Proxy)
class ProxyAdmin(RecordAdmin):
    list_display = ["__str__", "status", "pages", "walls", "errors", "last_good_at", "check_result", "problem"]
    actions = ["check_chosen"]
    list_filter = [StatusFilter]
    search_fields = ["host", "=port"]
    # Never the password or the cookies. The user name is left out too: sellers put keys in it.
    fields = [
        *("scheme", "host", "port", "status", "ready_at", "blocked_at", "last_good_at", "problem"),
        *("pages", "walls", "errors", "checked_at", "check_result"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Proxy]:
        return Proxy.objects.with_status()

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Otherwise ?password__startswith= would give a password away letter by letter.
        return lookup == StatusFilter.parameter_name

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("proxies.add_proxy")

    def has_delete_permission(self, request: HttpRequest, obj: Proxy | None = None) -> bool:
        # A blocked proxy that was forgotten could be imported again.
        return request.user.has_perm("proxies.delete_proxy") and not (obj and obj.blocked_at)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("upload_proxies")

    @admin.action(description=_("Check, without requesting a page"), permissions=["add"])
    def check_chosen(self, request: HttpRequest, proxies: QuerySet[Proxy]) -> None:
        if proxies.count() > _MOST_TO_CHECK:
            advice = _("Choose at most %d, or run the command check_proxies.") % _MOST_TO_CHECK
            self.message_user(request, advice, messages.ERROR)
            return
        results = [proxy.check_result for proxy in check_proxies(proxies)]
        counts = {"tried": len(results), "working": results.count(OK)}
        self.message_user(request, _("Proxies tried: %(tried)d. Working: %(working)d.") % counts)

    @admin.display(description=_("status"), ordering="status")
    def status(self, proxy: Any) -> Any:
        return ProxyStatus(proxy.status).label
