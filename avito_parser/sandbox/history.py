"""The demo's list as it was a week ago. It runs in the demo's environment, and reads its pages with no browser."""

import random
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db.models import F
from django.db.models.functions import Now

from avito_parser.articles.brands import load_brands
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import USUAL_PHOTO_LIMIT, Article, Batch, PartList, Upload
from avito_parser.batches.submitting import submit_list
from avito_parser.batches.watches import set_watch
from avito_parser.common.llm import LLM
from avito_parser.common.tables.report import ImportReport
from avito_parser.crawler.jobs import claim_job
from avito_parser.fleet.models import Worker
from avito_parser.parsing.models import CatalogTask, Listing, ObjectTask, Search, Sighting, Snapshot
from avito_parser.parsing.pages.state import read_page
from avito_parser.sandbox import markup
from avito_parser.sandbox.demo import LIST_NAME, stock_demo
from avito_parser.sandbox.market import Market
from avito_parser.validation.current import current_answers
from avito_parser.validation.decisions import decide_on_listing, decide_on_seller
from avito_parser.validation.models import Answer, ListingDecision, SellerDecision
from avito_parser.validation.validator import validate_next

_AGO = timedelta(days=7)
_OWN_SELLER = "Гараж 52"
_AUTHOR = "demo"
_TIMES: dict[Any, tuple[str, ...]] = {
    **dict.fromkeys((PartList, Upload, Batch, ListingDecision, SellerDecision), ("created_at",)),
    **dict.fromkeys((CatalogTask, ObjectTask), ("created_at", "finished_at")),
    **dict.fromkeys((Sighting, Snapshot), ("seen_at",)),
    Article: ("state_changed_at",),
    Search: ("ended_at",),
    Listing: ("first_seen_at", "removed_at"),
    Answer: ("measured_at", "demand_from", "movement_from"),
}


def measure_last_week() -> None:
    """Make the list with its watch, measure it, decide on a seller and on a listing, and date it all a week back."""
    market = Market()
    upload = stock_demo(market)
    _turn_back(market)
    decide_on_seller(_OWN_SELLER, SellerDecision.Standing.MINE, _AUTHOR)
    part_list = PartList(name=LIST_NAME, photo_limit=USUAL_PHOTO_LIMIT)
    submit_list(PriceList(ImportReport(), load_brands()), upload.encode(), part_list, "Demo, a week ago")
    _do_all_work(market)
    _confirm_a_listing()
    for model, names in _TIMES.items():
        model.objects.update(**{name: F(name) - _AGO for name in names})
    # Not due at once: the demo itself uploads the list again, and its story is that batch.
    set_watch(part_list, 2 * _AGO.days)


def _do_all_work(market: Market) -> None:
    worker = Worker.objects.create(kind=Worker.Kind.BROWSER, host="demo", pid=0, expires_at=Now() + timedelta(hours=1))
    llm = LLM()
    while _read_next(worker, market) or validate_next(worker, llm):
        pass
    worker.delete()


def _confirm_a_listing() -> None:
    for answer in current_answers().filter(unconfirmed_listing__isnull=False).order_by("-part")[:1]:
        decide_on_listing(answer.part, answer.unconfirmed_listing or 0, True, _AUTHOR)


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
        return markup.search_body(market.search(task.query), task.next_page)
    return markup.card_body(market.ads[task.listing_id])
