from functools import partial

from django.urls import URLPattern, include, path, re_path

from avito_parser.articles.models import Batch, PartList
from avito_parser.console.subjects import route_name
from avito_parser.console.views import (
    actions,
    ai,
    batches,
    captchas,
    changes,
    dashboard,
    lists,
    prices,
    repeats,
    report,
    repricings,
    review,
    rivals,
    rules,
    seller,
    settings,
    shops,
    unlisted,
    upload,
    watches,
)


def _report_routes(model: type[Batch | PartList]) -> list[URLPattern]:
    """The pages that a list and a batch share."""
    of = {"model": model}
    name = partial(route_name, model)
    return [
        path("", report.table, {**of, "route": "report"}, name=name("report")),
        path("overpriced/", report.table, {**of, "route": "overpriced"}, name=name("overpriced")),
        path("columns/", report.choose_columns, of, name=name("columns")),
        path("status/", report.status, of, name=name("status")),
        path("downloads/", report.downloads, of, name=name("downloads")),
        re_path(r"^export\.(?P<kind>json|csv|xlsx|pricelist|numbers)$", report.export, of, name=name("export")),
        path("act/", actions.act, of, name=name("act")),
        path("settings/", settings.settings, of, name=name("settings")),
        path("sellers/", rivals.rival_list, of, name=name("rivals")),
        path("sellers/listings/", seller.rival, of, name=name("rival")),
        path("sellers/rate/", rivals.rate_rival, of, name=name("rate_rival")),
        path("changes/", changes.changes, of, name=name("changes")),
    ]


_PRICE_ROUTES = [
    path("", prices.prices_tab, name="list_prices"),
    path("decide/", prices.decide_on_rows, name="list_decide_prices"),
    path("decide/<int:part_id>/", prices.decide_on_row, name="list_decide_price"),
    path("write/", repricings.write_file, name="list_reprice"),
    path("written/<slug:token>/", repricings.written, name="list_written"),
    path("<int:repricing_id>/", repricings.record, name="list_repricing"),
    path("<int:repricing_id>/put-back/", repricings.write_file, name="list_put_back"),
]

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
    path("ai/", ai.ai_help, name="ai_help"),
    re_path(r"^kept/(?P<label>[a-z]+-[0-9-]{1,24})\.(?P<kind>png|html)$", dashboard.kept_page, name="kept"),
    path("upload/", upload.upload_batch, name="upload"),
    path("upload/estimate/<int:count>/", upload.estimate_again, name="estimate"),
    path("upload/estimate/<int:count>/watch/", upload.estimate_watch_again, name="watch_estimate"),
    path("upload/queue/", upload.queue_batch, name="queue"),
    path("upload/proxies/", upload.upload_proxies, name="upload_proxies"),
    path("batches/", batches.batch_list, name="batches"),
    path("batches/<int:pk>/", include(_report_routes(Batch))),
    path("lists/", lists.lists, name="lists"),
    path("lists/<int:pk>/", include(_report_routes(PartList))),
    path("lists/<int:pk>/batches/", batches.batches_of_list, {"model": PartList}, name="list_batches"),
    path("lists/<int:pk>/prices/", include(_PRICE_ROUTES), {"model": PartList}),
    path("lists/<int:pk>/review/", include(review.ROUTES), {"model": PartList}),
    path("lists/<int:pk>/unlisted/", include(unlisted.ROUTES), {"model": PartList}),
    path("lists/<int:pk>/watch/", watches.watch_tab, {"model": PartList}, name="list_watch"),
    path("lists/<int:pk>/watch/panel/", watches.panel, {"model": PartList}, name="list_watch_panel"),
    path("lists/<int:pk>/watch/control/", watches.control, {"model": PartList}, name="list_watch_control"),
    path("repeats/", repeats.repeats, name="repeats"),
    path("repeats/<slug:kind>/<int:row_id>/stop/", repeats.stop_repeat, name="stop_repeat"),
    path("", include("avito_parser.console.part_urls")),
    path("parser/", shops.shop_searches, name="shop_searches"),
    path("parser/<int:job_id>/", shops.shop_search, name="shop_search"),
    path("parser/<int:job_id>/stop/", shops.stop_shop_search, name="stop_shop_search"),
    path("parser/<int:job_id>/retry/", shops.retry_shop_search, name="retry_shop_search"),
    path("rules/try/", rules.try_rules, name="try_rules"),
]
