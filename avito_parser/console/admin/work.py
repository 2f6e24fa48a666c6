from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from avito_parser.common.problem_field import stored_with_words
from avito_parser.console.admin.base import LargeRecordAdmin, RecordAdmin
from avito_parser.fleet.models import Pause, Streak, Worker
from avito_parser.parsing.models import CatalogTask, ObjectTask


@admin.register(Worker)
class WorkerAdmin(RecordAdmin):
    list_display = ["id", "kind", "host", "pid", "display", "started_at", "heartbeat_at"]
    search_fields = ["host", "kind"]


@admin.register(Pause)
class PauseAdmin(RecordAdmin):
    list_display = ["since", "reason", "lifted_at"]
    search_fields = ["reason"]


@admin.register(Streak)
class StreakAdmin(RecordAdmin):
    list_display = ["queue", "length"]
    search_fields = ["queue"]


class TaskAdmin(LargeRecordAdmin):
    list_filter = ["status"]

    def searches(self, rows: QuerySet[Any], term: str) -> Iterator[QuerySet[Any]]:
        yield from super().searches(rows, term)
        yield rows.filter(problem__in=stored_with_words(rows, "problem", term))


@admin.register(CatalogTask)
class CatalogTaskAdmin(TaskAdmin):
    list_display = ["id", "search", "status", "checkpoint", "problem", "finished_at"]
    list_select_related = ["search"]
    search_fields = ["search__query", "problem"]
    search_part = "search__articles__part"


@admin.register(ObjectTask)
class ObjectTaskAdmin(TaskAdmin):
    list_display = ["id", "listing_id", "status", "problem", "finished_at"]
    search_fields = ["=listing__id", "problem"]
    search_listing = "listing"
