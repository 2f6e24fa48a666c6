from django.contrib import admin
from django.urls import include, path

from avito_parser.console.api.root import api, internal_api, parser_api

admin.autodiscover()

urlpatterns = [
    path("api/", api.urls),
    path("", include("avito_parser.console.urls")),
    path("parser/", parser_api.urls),
    path("internal/", internal_api.urls),
    path("admin/", admin.site.urls),
]
