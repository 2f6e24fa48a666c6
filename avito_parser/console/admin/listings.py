from django.contrib import admin

from avito_parser.console.admin.base import LargeRecordAdmin, RecordAdmin
from avito_parser.parsing.models import (
    CardText,
    Listing,
    Search,
    SearchText,
    Seller,
    Sighting,
    Snapshot,
    TaskTally,
    ViewCount,
)
from avito_parser.parsing.models.listings import LISTING_WORDS
from avito_parser.validation.models import Answer


@admin.register(Listing)
class ListingAdmin(LargeRecordAdmin):
    list_display = ["id", "title", "price", "seller", "first_seen_at", "removed_at"]
    search_fields = ["=id", "title", "seller"]
    search_words, search_listing = LISTING_WORDS, "id"


@admin.register(Seller)
class SellerAdmin(RecordAdmin):
    list_display = ["name", "profile"]
    search_fields = ["name", "profile"]


@admin.register(Search)
class SearchAdmin(LargeRecordAdmin):
    list_display = ["id", "query", "ended_at", "found", "is_whole", "problem", "is_pruned"]
    search_fields = ["query"]
    search_part = "articles__part"


@admin.register(Sighting)
class SightingAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "search", "text", "price", "seen_at"]
    list_select_related = ["search", "text"]
    search_fields = ["=listing__id", "text__title"]
    search_words, search_listing, search_part = LISTING_WORDS, "listing", "search__articles__part"
    search_text = "text"


@admin.register(Snapshot)
class SnapshotAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "text", "price", "views_total", "seen_at"]
    list_select_related = ["text"]
    search_fields = ["=listing__id", "text__title"]
    search_words, search_listing = LISTING_WORDS, "listing"
    search_text = "text"


@admin.register(Answer)
class AnswerAdmin(LargeRecordAdmin):
    list_display = ["part", "measured_at", "found", "confirmed", "lowest", "median", "highest", "views_per_day"]
    list_select_related = ["part"]
    search_fields = ["part__number"]
    search_part = "part"


@admin.register(SearchText, CardText)
class PageTextAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "title", "seller"]
    search_fields = ["=listing__id", "title", "seller"]
    search_words, search_listing = LISTING_WORDS, "listing"


@admin.register(ViewCount)
class ViewCountAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "views_total", "seen_at"]
    search_fields = ["=listing_id"]
    search_listing = "listing_id"


@admin.register(TaskTally)
class TaskTallyAdmin(RecordAdmin):
    search_fields = ["outcome"]
