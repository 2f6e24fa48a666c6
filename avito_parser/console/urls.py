from django.urls import path, re_path

from avito_parser.console.views import batches, captchas, dashboard, parts, rules, shops, upload

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("live/", dashboard.live, name="live"),
    path("pause/", dashboard.pause_or_resume, name="pause"),
    path("captchas/watch/", captchas.watch, name="captcha_watch"),
    path("captchas/<int:captcha_id>/picture/", captchas.picture, name="captcha_picture"),
    path("captchas/<int:captcha_id>/events/", captchas.events, name="captcha_events"),
    path("captchas/<int:captcha_id>/skip/", captchas.skip, name="captcha_skip"),
    path("failures/", dashboard.failures, name="failures"),
    path("probe/", dashboard.probe, name="probe"),
    path("probe/<int:probe_id>/", dashboard.probe, name="probe"),
    path("ai/", dashboard.ai_help, name="ai_help"),
    re_path(r"^kept/(?P<label>[a-z]+-[0-9-]{1,24})\.(?P<kind>png|html)$", dashboard.kept_page, name="kept"),
    path("upload/", upload.upload_batch, name="upload"),
    path("upload/estimate/<int:count>/", upload.estimate_again, name="estimate"),
    path("upload/queue/", upload.queue_batch, name="queue"),
    path("upload/proxies/", upload.upload_proxies, name="upload_proxies"),
    path("batches/", batches.batch_list, name="batches"),
    path("batches/<int:batch_id>/", batches.report, name="report"),
    path("batches/<int:batch_id>/act/", batches.act, name="act"),
    re_path(r"^batches/(?P<batch_id>[0-9]{1,18})/export\.(?P<kind>json|csv|xlsx)$", batches.export, name="export"),
    path("parts/<int:article_id>/", parts.part, name="part"),
    path("listings/<int:finding_id>/overrule/", parts.overrule_listing, name="overrule"),
    path("parser/", shops.shop_searches, name="shop_searches"),
    path("parser/<int:job_id>/", shops.shop_search, name="shop_search"),
    path("parser/<int:job_id>/stop/", shops.stop_shop_search, name="stop_shop_search"),
    path("rules/try/", rules.try_rules, name="try_rules"),
]
