from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from avito_parser.console.admin.base import LargeRecordAdmin, RecentBatchFilter, RecordAdmin
from avito_parser.parsing.models import (
    CardText,
    Finding,
    Grounds,
    KeptIds,
    Listing,
    SearchText,
    Snapshot,
    TaskTally,
    ViewCount,
)
from avito_parser.parsing.models.listings import LISTING_WORDS, REASON_WORDS
from avito_parser.validation.models import Summary, ValidationResult
from avito_parser.validation.stages import overrule


@admin.register(Listing)
class ListingAdmin(LargeRecordAdmin):
    list_display = ["id", "title", "price", "seller", "first_seen_at", "removed_at"]
    search_fields = ["=id", "title", "seller"]
    search_words, search_listing = LISTING_WORDS, "id"


@admin.register(Finding)
class FindingAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "article", "title", "price", "seller", "passed", "confirmed", "reason", "removed"]
    list_filter = ["passed", "removed", ("batch", RecentBatchFilter)]
    list_select_related = ["article"]
    search_fields = ["=listing__id", "article__number", "title", "seller"]
    search_words, search_listing, search_article = LISTING_WORDS, "listing", "article"
    search_text = "text"
    actions = ["pass_listings", "reject_listings", "leave_to_rules"]

    def has_overrule_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("validation.add_overruling")

    @admin.action(description=_("Overrule: pass"), permissions=["overrule"])
    def pass_listings(self, request: HttpRequest, findings: QuerySet[Finding]) -> None:
        _overrule_all(request, findings, True)

    @admin.action(description=_("Overrule: reject"), permissions=["overrule"])
    def reject_listings(self, request: HttpRequest, findings: QuerySet[Finding]) -> None:
        _overrule_all(request, findings, False)

    @admin.action(description=_("Take the overruling back"), permissions=["overrule"])
    def leave_to_rules(self, request: HttpRequest, findings: QuerySet[Finding]) -> None:
        _overrule_all(request, findings, None)


def _overrule_all(request: HttpRequest, findings: QuerySet[Finding], passed: bool | None) -> None:
    for finding in findings:
        overrule(finding, passed, request.user.get_username())


@admin.register(Summary)
class SummaryAdmin(RecordAdmin):
    list_display = ["article", "found", "passed", "confirmed", "lowest", "median", "highest", "views_per_day"]
    list_select_related = ["article"]
    search_fields = ["article__normalized"]


@admin.register(Snapshot)
class SnapshotAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "title", "price", "views_total", "seen_at"]
    search_fields = ["=listing__id", "title", "seller"]
    search_words, search_listing = LISTING_WORDS, "listing"
    search_text = "text"


@admin.register(ValidationResult)
class ValidationResultAdmin(LargeRecordAdmin):
    list_display = ["finding", "stage", "passed", "reason"]
    list_filter = ["stage", "passed"]
    list_select_related = ["finding"]
    search_fields = ["=finding__listing__id", "reason"]
    search_words, search_listing, search_article = REASON_WORDS, "finding__listing", "finding__article"
    search_text = "grounds"


@admin.register(SearchText, CardText)
class PageTextAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "title", "seller"]
    search_fields = ["=listing__id", "title", "seller"]
    search_words, search_listing = LISTING_WORDS, "listing"


@admin.register(Grounds)
class GroundsAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "reason", "details"]
    search_fields = ["=listing__id", "reason"]
    search_words, search_listing = REASON_WORDS, "listing"


@admin.register(ViewCount)
class ViewCountAdmin(LargeRecordAdmin):
    list_display = ["listing_id", "views_total", "seen_at"]
    search_fields = ["=listing_id"]
    search_listing = "listing_id"


@admin.register(KeptIds)
class KeptIdsAdmin(RecordAdmin):
    search_fields = ["batch__name"]


@admin.register(TaskTally)
class TaskTallyAdmin(RecordAdmin):
    search_fields = ["outcome"]
