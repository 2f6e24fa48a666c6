from django.contrib import admin
from django.urls import path

from avito_parser.console.views import dashboard, rules, upload

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("live/", dashboard.live, name="live"),
    path("upload/", upload.upload_batch, name="upload"),
    path("upload/proxies/", upload.upload_proxies, name="upload_proxies"),
    path("rules/try/", rules.try_rules, name="try_rules"),
    path("admin/", admin.site.urls),
]
