from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.problems import without_paths
from avito_parser.console.admin.base import RecordAdmin
from avito_parser.shops.models import (
    Category,
    CategoryMap,
    MappedBy,
    ParsingSource,
    ProductPrice,
    ShopJob,
    ShopOffer,
    ShopProduct,
    ShopQuery,
    ShopRest,
    SourceType,
)
from avito_parser.shops.quotes import follow_products
from avito_parser.shops.sources.categories import reconsider_unmatched
from avito_parser.shops.sources.crawl import Crawl
from avito_parser.shops.sources.scheduling import queue_due_sources

_TRIAL_PAGES, _TRIAL_PRODUCTS, _TRIAL_SECONDS = 2, 200, 45
_SELECTORS = [
    f"{part}_selector" for part in ("product", "title", "price", "link", "sku", "brand", "category", "next_page")
]


@admin.register(ShopJob)
class ShopJobAdmin(RecordAdmin):
    list_display = ["name", "include_analogs", "created_at"]
    search_fields = ["name"]


@admin.register(ShopQuery)
class ShopQueryAdmin(RecordAdmin):
    list_display = ["number", "brand", "shop", "status", "problem"]
    list_filter = ["status"]
    search_fields = ["number"]


@admin.register(ShopOffer)
class ShopOfferAdmin(RecordAdmin):
    list_display = ["brand", "article", "price", "quantity", "deadline_days", "supplier", "is_analog"]
    search_fields = ["article"]


@admin.register(ShopRest)
class ShopRestAdmin(RecordAdmin):
    list_display = ["shop", "proxy", "until", "problem"]
    list_select_related = ["proxy"]
    search_fields = ["shop", "problem"]


@admin.register(ParsingSource)
class ParsingSourceAdmin(ModelAdmin):
    list_display = [
        "name",
        "id",
        "type",
        "active",
        "priority",
        "next_sync_at",
        "last_run_at",
        "last_count",
        "last_error_without_paths",
    ]
    list_filter = ["type", "active"]
    search_fields = ["name"]
    ordering = ["-priority", "name"]
    actions = ["run_now"]
    readonly_fields = ["trial", "host", "last_run_at", "last_count", "last_error", "last_error_without_paths"]
    fieldsets = [
        (None, {"fields": ["name", "url", "type", "strategy", "max_pages", "currency", "trial"]}),
        (_("CSS selectors"), {"fields": _SELECTORS, "classes": ["collapse"]}),
        (_("Schedule"), {"fields": ["active", "priority", "every_hours", "next_sync_at"]}),
        (_("Last run"), {"fields": ["last_run_at", "last_count", "last_error"]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """A feed's address holds its key, so those who may only look see the host alone."""
        if obj is None or self.has_change_permission(request, obj):
            return self.fieldsets
        last_run = (_("Last run"), {"fields": ["last_run_at", "last_count", "last_error_without_paths"]})
        return [
            (None, {"fields": ["name", "host", "type", "strategy", "max_pages", "currency"]}),
            *self.fieldsets[1:-1],
            last_run,
        ]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Otherwise ?url__contains= or ?last_error__contains= would give a feed's key away letter by letter.
        return lookup.split("__")[0] in ("id", *self.list_filter) and super().lookup_allowed(lookup, value, request)

    @admin.display(description=_("address"))
    def host(self, source: ParsingSource) -> str:
        return f"{urlsplit(source.url).hostname}/…"

    @admin.display(description=_("last error"))
    def last_error_without_paths(self, source: ParsingSource) -> str:
        return without_paths(str(source.last_error))

    def save_model(self, request: HttpRequest, obj: ParsingSource, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "active" in form.changed_data:
            follow_products(obj.products.all())

    @admin.display(description=_("trial"))
    def trial(self, source: ParsingSource) -> str:
        # Enter presses a form's first button.
        button = (
            '<button name="_save" hidden></button>'
            '<button name="_try" formtarget="_blank" class="text-primary-600 font-semibold cursor-pointer">{}</button>'
        )
        return format_html(button, _("Try it"))

    @admin.action(description=_("Run now"), permissions=["change"])
    def run_now(self, request: HttpRequest, sources: QuerySet[ParsingSource]) -> None:
        sources.update(next_sync_at=Now())
        queue_due_sources()
        self.message_user(request, _("The active sources among them are queued."))

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        scheme = {"assume_scheme": "https"} if db_field.name == "url" else {}
        return super().formfield_for_dbfield(db_field, request, **kwargs, **scheme)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Products go with their source, though nobody may delete one alone, and they are too many to list."""
        counts = {ShopProduct._meta.verbose_name_plural: ShopProduct.objects.filter(source__in=objs).count()}
        return [str(source) for source in objs], counts, set(), []

    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if "_try" in request.POST:
            return self._try(request, self.get_object(request, object_id) if object_id else None)
        return super().changeform_view(request, object_id, *args, **kwargs)

    def _try(self, request: HttpRequest, saved: ParsingSource | None) -> HttpResponse:
        """Reads the source as the form has it now, saved or not."""
        if not (self.has_change_permission(request, saved) if saved else self.has_add_permission(request)):
            raise PermissionDenied
        form = self.get_form(request, saved, change=bool(saved))(request.POST, instance=saved)
        context = {**self.admin_site.each_context(request), "title": _("What the source would yield"), "form": form}
        if form.is_valid() and form.instance.type != SourceType.EXTERNAL:
            crawl = Crawl(form.instance, _TRIAL_PAGES, _TRIAL_SECONDS)
            context |= {"products": list(islice(crawl, _TRIAL_PRODUCTS)), "problem": crawl.problem}
        return TemplateResponse(request, "console/try_source.html", context)


@admin.register(Category)
class CategoryAdmin(ModelAdmin):
    search_fields = ordering = ["name"]

    def save_model(self, request: HttpRequest, obj: Category, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        reconsider_unmatched()


@admin.register(CategoryMap)
class CategoryMapAdmin(ModelAdmin):
    list_display = ["external_name", "category", "mapped_by"]
    list_filter = ["mapped_by", "category"]
    list_select_related = ["category"]
    search_fields = ["external_name", "category__name"]
    ordering = ["external_name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["external_name", "mapped_by"] if obj else []

    def save_model(self, request: HttpRequest, obj: CategoryMap, form: Any, change: bool) -> None:
        obj.mapped_by = MappedBy.OPERATOR
        super().save_model(request, obj, form, change)


class NumberedAdmin(RecordAdmin):
    """Its search also finds a part number, however that is spelt."""

    number_field: str

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Any], term: str) -> tuple[Any, bool]:
        found, has_duplicates = super().get_search_results(request, rows, term)
        if number := normalize_number(term):
            found |= rows.filter(**{self.number_field: number})
        return found, has_duplicates


@admin.register(ShopProduct)
class ShopProductAdmin(NumberedAdmin):
    list_display = [
        "title",
        "brand",
        "normalized",
        "price",
        "currency",
        "available",
        "condition",
        "category",
        "source",
        "seen_at",
    ]
    list_filter = ["source", "available", "category_map__category"]
    list_select_related = ["source", "category_map__category"]
    search_fields = ["title", "sku", "normalized", "brand"]
    number_field = "normalized"

    @admin.display(description=_("category"), ordering="category_map__category")
    def category(self, product: ShopProduct) -> Category | None:
        return product.category_map.category if product.category_map else None


@admin.register(ProductPrice)
class ProductPriceAdmin(NumberedAdmin):
    list_display = ["product", "brand", "number", "price", "currency", "source", "seen_at"]
    list_select_related = ["product__source"]
    search_fields = ["product__title", "product__sku", "product__normalized", "product__brand"]
    number_field = "product__normalized"

    @admin.display(description=_("brand"))
    def brand(self, price: ProductPrice) -> str:
        return price.product.brand

    @admin.display(description=_("part number"))
    def number(self, price: ProductPrice) -> str:
        return price.product.normalized

    @admin.display(description=_("scheduled source"))
    def source(self, price: ProductPrice) -> ParsingSource:
        return price.product.source
