from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.proxies.models import Proxy, ProxyStatus


class StatusFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return ProxyStatus.choices

    def queryset(self, request: HttpRequest, proxies: QuerySet[Any]) -> QuerySet[Any]:
        return proxies.filter(status=self.value()) if self.value() else proxies


@admin.register(Proxy)
class ProxyAdmin(RecordAdmin):
    list_display = ["__str__", "status", "last_good_at", "problem"]
    list_filter = [StatusFilter]
    search_fields = ["host", "=port"]
    # The user name is left out too: sellers put keys in it.
    fields = ["scheme", "host", "port", "status", "ready_at", "blocked_at", "last_good_at", "problem"]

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

    @admin.display(description=_("status"), ordering="status")
    def status(self, proxy: Any) -> Any:
        return ProxyStatus(proxy.status).label
