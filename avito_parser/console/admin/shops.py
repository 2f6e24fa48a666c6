from django.contrib import admin

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.shops.models import ShopJob, ShopOffer, ShopQuery, ShopRest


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
