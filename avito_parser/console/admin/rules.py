from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from avito_parser.articles.models import Brand
from avito_parser.batches.merging import rekey_parts
from avito_parser.console.admin.base import RecordAdmin
from avito_parser.validation.current import count_stale, mark_stale, notice_edits
from avito_parser.validation.models import (
    AIAnswer,
    AIFault,
    SellerPolicy,
    StopWord,
)


def _say_parts_to_judge(model_admin: ModelAdmin, request: HttpRequest) -> None:
    if count := count_stale():
        model_admin.message_user(request, _("Parts that will be judged again in the background: %d.") % count)


class _RuleListAdmin(ModelAdmin):
    """A list that every answer depends on, so an edit of it acts on the current answers."""

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        self.take_effect(request)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        self.take_effect(request)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        super().delete_queryset(request, queryset)
        self.take_effect(request)

    def take_effect(self, request: HttpRequest) -> None:
        notice_edits()
        _say_parts_to_judge(self, request)


@admin.register(StopWord)
class StopWordAdmin(_RuleListAdmin):
    list_display = ["text", "kind", "active"]
    list_filter = ["kind", "active"]
    search_fields = ordering = ["text"]


@admin.register(Brand)
class BrandAdmin(_RuleListAdmin):
    list_display = ["names", "kind", "group", "active"]
    list_filter = ["kind", "active"]
    search_fields = ["names", "group"]
    ordering = ["names"]

    def take_effect(self, request: HttpRequest) -> None:
        if merged := rekey_parts():
            self.message_user(request, _("Parts merged with another of the same number and brand: %d.") % merged)
        super().take_effect(request)


class _SingleRowAdmin(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not self.model.objects.exists()


@admin.register(SellerPolicy)
class SellerPolicyAdmin(_RuleListAdmin, _SingleRowAdmin):
    search_fields = ["least_reviews"]


class ForgettableAdmin(RecordAdmin):
    """Rows that may be deleted. No finished report changes by it."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return ModelAdmin.has_delete_permission(self, request, obj)


@admin.register(AIAnswer)
class AIAnswerAdmin(ForgettableAdmin):
    list_display = ["part", "listing_id", "kind", "model", "passed", "confirmed", "reason", "created_at"]
    list_select_related = ["part"]
    search_fields = ["part__number", "model", "reason"]

    def delete_model(self, request: HttpRequest, obj: AIAnswer) -> None:
        self.delete_queryset(request, AIAnswer.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[AIAnswer]) -> None:
        mark_stale(queryset)
        super().delete_queryset(request, queryset)
        _say_parts_to_judge(self, request)


@admin.register(AIFault)
class AIFaultAdmin(RecordAdmin):
    list_display = ["message", "permanent", "since", "retry_at"]
    search_fields = ["message"]
