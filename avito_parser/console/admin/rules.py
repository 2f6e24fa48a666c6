from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.validation.models import AIAnswer, AIFault, Brand, Overruling, Seller, SellerPolicy, StopWord


@admin.register(StopWord)
class StopWordAdmin(ModelAdmin):
    list_display = ["text", "kind", "active"]
    list_filter = ["kind", "active"]
    search_fields = ordering = ["text"]


@admin.register(Brand)
class BrandAdmin(ModelAdmin):
    list_display = ["names", "kind", "active"]
    list_filter = ["kind", "active"]
    search_fields = ordering = ["names"]


@admin.register(Seller)
class SellerAdmin(ModelAdmin):
    list_display = ["name", "trusted"]
    search_fields = ordering = ["name"]


@admin.register(SellerPolicy)
class SellerPolicyAdmin(ModelAdmin):
    search_fields = ["least_reviews"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not SellerPolicy.objects.exists()


class ForgettableAdmin(RecordAdmin):
    """Deleting one changes later measurements only."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return ModelAdmin.has_delete_permission(self, request, obj)


@admin.register(Overruling)
class OverrulingAdmin(ForgettableAdmin):
    list_display = ["number", "listing_id", "passed", "author", "created_at"]
    search_fields = ["number", "listing_id"]


@admin.register(AIAnswer)
class AIAnswerAdmin(ForgettableAdmin):
    list_display = ["number", "passed", "reason", "created_at"]
    search_fields = ["number", "reason"]


@admin.register(AIFault)
class AIFaultAdmin(RecordAdmin):
    list_display = ["message", "permanent", "since", "retry_at"]
    search_fields = ["message"]
