from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.postgres.search import SearchQuery, SearchVector
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from avito_parser.articles.models import Batch, Part
from avito_parser.common.part_numbers import number_key
from avito_parser.fleet.database import tune_for_large_reads

MOST_COUNTED = 10_000
MOST_FOUND = 1000
_BATCHES_OFFERED = 15
_RECENT_IDS = 20_000


class _MoreThan(int):
    def __str__(self) -> str:
        return f"{int(self)}+"


class CappedPaginator(Paginator):
    """Counting a million rows, or skipping them to reach the last page, is slow."""

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        counted = rows.order_by()[: MOST_COUNTED + 1].count()
        return _MoreThan(MOST_COUNTED) if counted > MOST_COUNTED else counted


class RecentBatchFilter(admin.RelatedFieldListFilter):
    """Offers the newest batches and the chosen one. Any other is reached by its id in the address."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[Any, Any]]:
        newest = Batch.objects.order_by("-id")
        chosen = [value for value in self.lookup_val or [] if _is_id(value)]
        offered = newest.filter(Q(pk__in=newest[:_BATCHES_OFFERED]) | Q(pk__in=chosen))
        return list(offered.values_list("id", "name"))


class RecordAdmin(ModelAdmin):
    """Rows that the workers write. Editing them by hand would break the queue's rules or rewrite history."""

    ordering = ["-pk"]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    paginator = CappedPaginator

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class LargeRecordAdmin(RecordAdmin):
    """A table of millions, searched and sorted by its indexes alone. `search_fields` only brings up the box."""

    sortable_by = ["id"]
    search_help_text = _("Whole words, an Avito id or a part number. The newest 1,000 matches are shown.")
    # An indexed expression, and the paths to the Avito id and to the part.
    search_words: SearchVector | None = None
    # The pointer to the shared text that has those words, unless the row has them itself.
    search_text = ""
    search_listing = ""
    search_part = ""

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Any], term: str) -> tuple[Any, bool]:
        if not (term := term.strip()):
            return rows, False
        with transaction.atomic():
            # Short of memory, PostgreSQL forgets which rows the index matched and parses their text again.
            tune_for_large_reads()
            # A common word fills the list from the recent rows, and its older matches need not be read.
            recent = rows.filter(pk__gt=(rows.aggregate(last=Max("pk"))["last"] or 0) - _RECENT_IDS)
            if len(ids := self._matching_ids(recent, term)) < MOST_FOUND:
                ids = self._matching_ids(rows, term)
        return rows.filter(pk__in=sorted(ids)[-MOST_FOUND:]), False

    def _matching_ids(self, rows: QuerySet[Any], term: str) -> set[int]:
        return {pk for matches in self.searches(rows, term) for pk in _newest_ids(matches)}

    def searches(self, rows: QuerySet[Any], term: str) -> Iterator[QuerySet[Any]]:
        """Each is asked apart, because an OR across tables uses no index."""
        if self.search_words:
            yield self._with_words(rows, term)
        if self.search_listing and _is_id(term):
            yield rows.filter(**{self.search_listing: int(term)})
        if self.search_part and (number := number_key(term)):
            yield rows.filter(**{f"{self.search_part}__in": Part.objects.filter(number_key=number)})

    def _with_words(self, rows: QuerySet[Any], term: str) -> QuerySet[Any]:
        texts = rows.model._meta.get_field(self.search_text).related_model.objects if self.search_text else rows
        matches = texts.alias(words=self.search_words).filter(words=SearchQuery(term, config="russian"))
        if not self.search_text:
            return matches
        # The pointer has no index, so the way back from a text is through its listing.
        return rows.filter(Exists(matches.filter(pk=OuterRef(self.search_text), listing=OuterRef(self.search_listing))))


def _newest_ids(rows: QuerySet[Any]) -> QuerySet[Any, int]:
    # Sorted by the bare id, PostgreSQL would walk the whole table backwards in search of a rare word.
    return rows.order_by((F("pk") + 0).desc()).values_list("pk", flat=True)[:MOST_FOUND]


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 18
