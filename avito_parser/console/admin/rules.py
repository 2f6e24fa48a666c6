from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.validation.models import (
    AIAnswer,
    AIFault,
    Brand,
    Overruling,
    PricingRule,
    Seller,
    SellerPolicy,
    StopWord,
)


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
    list_display = ["name", "own", "trusted"]
    search_fields = ordering = ["name"]


class _SingleRowAdmin(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not self.model.objects.exists()


@admin.register(SellerPolicy)
class SellerPolicyAdmin(_SingleRowAdmin):
    search_fields = ["least_reviews"]


@admin.register(PricingRule)
class PricingRuleAdmin(_SingleRowAdmin):
    list_display = ["__str__", "margin_percent", "margin_roubles"]
    search_fields = ["base"]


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
    list_display = ["number", "listing_id", "kind", "model", "passed", "confirmed", "reason", "created_at"]
    search_fields = ["number", "model", "reason"]


@admin.register(AIFault)
class AIFaultAdmin(RecordAdmin):
    problem_fields = ["message"]
    list_display = ["message", "permanent", "since", "retry_at"]
    search_fields = ["message"]
