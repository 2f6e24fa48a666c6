from django.contrib import admin
from django.urls import include, path

from avito_parser.console.api.root import api

urlpatterns = [
    path("api/", api.urls),
    path("", include("avito_parser.console.urls")),
    path("admin/", admin.site.urls),
]
