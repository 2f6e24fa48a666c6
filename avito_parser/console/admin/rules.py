from django.contrib import admin
from unfold.admin import ModelAdmin

from avito_parser.validation.models import StopWord


@admin.register(StopWord)
class StopWordAdmin(ModelAdmin):
    list_display = ["text", "active"]
    search_fields = ["text"]
    ordering = ["text"]
