from django.contrib import admin

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.parsing.models import Finding, Listing, Snapshot
from avito_parser.validation.models import ValidationResult


@admin.register(Listing)
class ListingAdmin(RecordAdmin):
    list_display = ["id", "title", "price", "seller", "first_seen_at", "removed_at"]
    search_fields = ["=id", "title", "seller"]


@admin.register(Finding)
class FindingAdmin(RecordAdmin):
    list_display = ["listing_id", "article", "title", "price", "seller", "passed", "reason", "removed"]
    list_filter = ["passed", "removed", "batch"]
    list_select_related = ["article"]
    search_fields = ["=listing__id", "article__number", "title", "seller"]


@admin.register(Snapshot)
class SnapshotAdmin(RecordAdmin):
    list_display = ["listing_id", "title", "price", "views_total", "seen_at"]
    search_fields = ["=listing__id", "title"]


@admin.register(ValidationResult)
class ValidationResultAdmin(RecordAdmin):
    list_display = ["finding", "stage", "passed", "reason"]
    list_filter = ["stage", "passed"]
    list_select_related = ["finding"]
    search_fields = ["=finding__listing__id", "reason"]
