"""The admin theme's settings: the name, the colours and the menu."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _


def _link(title: Any, icon: str, route: str) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": reverse_lazy(route)}


def _list(title: Any, icon: str, model: str) -> dict[str, Any]:
    app, name = model.split("_")
    allowed = {"permission": lambda request: request.user.has_perm(f"{app}.view_{name}")}
    return _link(title, icon, f"admin:{model}_changelist") | allowed


def environment(request: HttpRequest) -> list[Any] | None:
    return [_("Demo: made-up data"), "warning"] if settings.DEMO else None


_LIGHTNESS_AND_CHROMA = {
    50: "97% .014", 100: "93% .032", 200: "88% .059", 300: "81% .105", 400: "71% .165", 500: "62% .2",
    600: "54% .21", 700: "49% .21", 800: "42% .19", 900: "38% .14", 950: "28% .09",
}  # fmt: skip

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "avito-parser",
    "SITE_HEADER": "avito-parser",
    "SITE_SYMBOL": "directions_car",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": "data:,"}],
    "SHOW_HISTORY": False,
    "ENVIRONMENT": environment,
    "STYLES": ["/static/console/console.css"],
    "SCRIPTS": ["/static/console/console.js"],
    "COLORS": {"primary": {str(shade): f"oklch({color} 258)" for shade, color in _LIGHTNESS_AND_CHROMA.items()}},
    "SIDEBAR": {
        "navigation": [
            {
                "items": [
                    _link(_("Lists"), "list_alt", "lists"),
                    _link(_("Dashboard"), "monitoring", "dashboard") | {"active": lambda request: request.path == "/"},
                    _link(_("Batches"), "inventory_2", "batches")
                    | {"active": lambda request: request.path.startswith("/batches/")},
                    _link(_("Upload a list"), "upload_file", "upload")
                    | {"permission": lambda request: request.user.has_perm("articles.add_batch")},
                    _link(_("Decisions"), "gavel", "decisions")
                    | {"permission": lambda request: request.user.has_perm("articles.view_article")},
                    _link(_("Repeats"), "event_repeat", "repeats"),
                    _list(_("Proxies"), "lan", "proxies_proxy"),
                    _link(_("Probe the site"), "troubleshoot", "probe"),
                    _link(_("Failures"), "error", "failures"),
                ]
            },
            {
                "title": _("Shops"),
                "collapsible": True,
                "items": [
                    _link(_("Shop prices"), "shopping_cart", "shop_searches"),
                    _list(_("Sources"), "rss_feed", "shops_parsingsource"),
                    _list(_("Products"), "category", "shops_shopproduct"),
                    _list(_("Price history"), "timeline", "shops_productprice"),
                    _list(_("Categories"), "folder", "shops_category"),
                    _list(_("Outside categories"), "swap_horiz", "shops_categorymap"),
                ],
            },
            {
                "title": _("Rules"),
                "collapsible": True,
                "items": [
                    _link(_("Try the rules"), "science", "try_rules"),
                    _link(_("The AI check"), "smart_toy", "ai_help"),
                    _list(_("Stop words"), "block", "validation_stopword"),
                    _list(_("Brands"), "verified", "validation_brand"),
                    _list(_("Pricing rule"), "price_change", "validation_pricingrule"),
                    _list(_("Least reviews"), "reviews", "validation_sellerpolicy"),
                ],
            },
            {
                "title": _("Records"),
                "collapsible": True,
                "items": [
                    _list(_("Part numbers"), "tag", "articles_article"),
                    _list(_("Found listings"), "sell", "parsing_sighting"),
                    _list(_("Listings"), "list", "parsing_listing"),
                    _list(_("Card readings"), "article", "parsing_snapshot"),
                    _list(_("Answers"), "fact_check", "validation_answer"),
                    _list(_("Choices of columns"), "view_column", "articles_columnchoice"),
                    _list(_("Import notes"), "report", "articles_importnote"),
                    _list(_("Search tasks"), "search", "parsing_catalogtask"),
                    _list(_("Card tasks"), "task", "parsing_objecttask"),
                    _list(_("Workers"), "engineering", "fleet_worker"),
                ],
            },
            {
                "title": _("Access"),
                "collapsible": True,
                "items": [
                    _list(_("Users"), "person", "auth_user"),
                    _list(_("API tokens"), "key", "console_token"),
                    _link(_("API reference"), "api", "api:openapi-view"),
                ],
            },
        ]
    },
}
