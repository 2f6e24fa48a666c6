from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Article, Batch, ColumnChoice, ImportNote
from avito_parser.batches.controls import cancel
from avito_parser.batches.remeasuring import retry_failed
from avito_parser.common.part_numbers import normalize_number
from avito_parser.console.admin.base import RecentBatchFilter, RecordAdmin
from avito_parser.console.admin.rules import ForgettableAdmin


@admin.register(Batch)
class BatchAdmin(RecordAdmin):
    list_display = [
        "id",
        "name",
        "part_list",
        "priority",
        "created_at",
        "cancelled_at",
        "tokens_read",
        "tokens_written",
    ]
    list_display_links = ["id", "name"]
    list_select_related = ["part_list"]
    search_fields = ["name"]
    actions = ["cancel_batches", "retry_failed_parts"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("articles.add_batch")

    def has_cancel_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("articles.change_batch")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("upload")

    @admin.action(description=_("Cancel open work"), permissions=["cancel"])
    def cancel_batches(self, request: HttpRequest, batches: QuerySet[Batch]) -> None:
        self.message_user(request, _("Batches cancelled: %d.") % cancel(batches))

    @admin.action(description=_("Queue the failed again, as a new batch"), permissions=["add"])
    def retry_failed_parts(self, request: HttpRequest, batches: QuerySet[Batch]) -> None:
        made = [batch for batch in map(retry_failed, batches) if batch]
        self.message_user(request, _("New batches: %d.") % len(made))


@admin.register(Article)
class ArticleAdmin(RecordAdmin):
    list_display = ["number", "brand", "name", "batch", "state", "ai_checked", "problem"]
    list_filter = ["state", ("batch", RecentBatchFilter)]
    list_select_related = ["batch"]
    search_fields = ["brand", "name"]

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Article], term: str) -> tuple[Any, bool]:
        found, may_repeat = super().get_search_results(request, rows, term)
        number = normalize_number(term)
        return (found | rows.filter(normalized__contains=number) if number else found), may_repeat


@admin.register(ImportNote)
class ImportNoteAdmin(RecordAdmin):
    list_display = ["line", "kind", "value", "reason"]
    list_filter = ["kind"]
    search_fields = ["value", "reason"]


@admin.register(ColumnChoice)
class ColumnChoiceAdmin(ForgettableAdmin):
    list_display = ["headings", "columns"]
    search_fields = ["headings"]
