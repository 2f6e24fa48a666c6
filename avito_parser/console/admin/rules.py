from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from avito_parser.articles.models import Brand
from avito_parser.console.admin.base import RecordAdmin
from avito_parser.validation.models import (
    AIAnswer,
    AIFault,
    PricingRule,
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
    list_display = ["names", "kind", "group", "active"]
    list_filter = ["kind", "active"]
    search_fields = ordering = ["names"]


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


@admin.register(AIAnswer)
class AIAnswerAdmin(ForgettableAdmin):
    list_display = ["part", "listing_id", "kind", "model", "passed", "confirmed", "reason", "created_at"]
    search_fields = ["part__number", "model", "reason"]


@admin.register(AIFault)
class AIFaultAdmin(RecordAdmin):
    problem_fields = ["message"]
    list_display = ["message", "permanent", "since", "retry_at"]
    search_fields = ["message"]
