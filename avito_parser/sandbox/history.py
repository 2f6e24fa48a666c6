"""The demo's measurement of a week ago. It runs in the demo's environment, and reads its pages with no browser."""

import random
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db.models import F
from django.db.models.functions import Now

from avito_parser.articles.models import Batch
from avito_parser.batches.repeats import set_repeat
from avito_parser.batches.submitting import import_articles
from avito_parser.common.llm import LLM
from avito_parser.crawler.jobs import claim_job
from avito_parser.fleet.models import Worker
from avito_parser.parsing.models import CatalogTask, Finding, Listing, ObjectTask, Snapshot
from avito_parser.parsing.pages.state import read_page
from avito_parser.sandbox import markup
from avito_parser.sandbox.demo import stock_demo
from avito_parser.sandbox.market import Market
from avito_parser.validation.models import AIAnswer, Seller
from avito_parser.validation.validator import validate_next

_AGO = timedelta(days=7)
_OWN_SELLER = "Гараж 52"


def measure_last_week() -> None:
    market = Market()
    upload = stock_demo(market)
    _turn_back(market)
    Seller.objects.create(name=_OWN_SELLER, own=True)
    import_articles(upload.encode(), batch := Batch(name="Demo, a week ago", photo_limit=3))
    set_repeat(batch, _AGO.days)
    worker = Worker.objects.create(kind=Worker.Kind.BROWSER, host="demo", pid=0, expires_at=Now() + timedelta(hours=1))
    llm = LLM()
    while _read_next(worker, market) or validate_next(worker, llm):
        pass
    worker.delete()
    AIAnswer.objects.all().delete()
    times: dict[Any, str] = {Batch: "created_at", Finding: "seen_at", Snapshot: "seen_at", Listing: "removed_at"}
    times |= dict.fromkeys((CatalogTask, ObjectTask), "finished_at")
    for model, name in times.items():
        model.objects.update(**{name: F(name) - _AGO})


def _turn_back(market: Market) -> None:
    pick = random.Random(2)
    for place, (number, ads) in enumerate(market.searches.items()):
        for ad in ads:
            ad.views, ad.removed = max(0, ad.views - pick.randint(0, 60)), False
        if not (good := sorted((ad for ad in ads if not ad.rejected_by), key=lambda ad: ad.price or 0)):
            continue
        if place % 4 == 0:
            good[0].price = (good[0].price or 0) * 12 // 100 * 10
        elif place % 4 == 1:
            ads.remove(good[0])
        elif place % 4 == 2:
            market.add(number, replace(good[0], id=good[0].id + 1, price=(good[0].price or 0) * 85 // 1000 * 10))


def _read_next(worker: Worker, market: Market) -> bool:
    job: Any = claim_job(worker)
    if not job:
        return False
    with worker.writing():
        while job.task.is_held:
            job.save(read_page(markup.document(_body(job.task, market)), 200))
    return True


def _body(task: Any, market: Market) -> str:
    if isinstance(task, CatalogTask):
        return markup.search_body(market.search(task.article.number), task.checkpoint + 1)
    return markup.card_body(market.ads[task.listing_id])
