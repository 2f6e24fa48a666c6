"""The background job that answers pending queries.

One runs for each shop across all machines, so the shop's pace holds. It keeps no state of its own: whichever runs next
goes on with what is still pending.
"""

import asyncio
import logging
import time
from contextlib import aclosing
from dataclasses import asdict
from functools import partial

from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django_q.tasks import async_task

from avito_parser.common.problems import NO_PROBLEM, Problem, problem_of_error
from avito_parser.fleet import database
from avito_parser.jobs import path_of
from avito_parser.proxies.models import Proxy
from avito_parser.shops.brands import load_brands, loaded_brands
from avito_parser.shops.models import QueryStatus, ShopOffer, ShopQuery, ShopRest
from avito_parser.shops.pages.values import Offer
from avito_parser.shops.quotes import choose_prices
from avito_parser.shops.search.client import REQUESTS_PER_PROXY, AllResting, GivesWay, ShopClient
from avito_parser.shops.search.offers import cheapest, with_analogs_marked
from avito_parser.shops.search.shop import SearchFailed, Shop
from avito_parser.shops.search.sites import SHOPS

logger = logging.getLogger(__name__)

# Short, so that other background jobs get their turn and a changed proxy list is picked up.
_SHIFT_SECONDS = 120
_IDLE_SECONDS = 0.2


def pending_queries() -> QuerySet[ShopQuery]:
    return ShopQuery.objects.filter(status=QueryStatus.PENDING, shop__in=SHOPS)


def wake_runners() -> None:
    for name in pending_queries().values_list("shop", flat=True).distinct():
        async_task(path_of(answer_queries), name, save=False)


def shop_proxies() -> list[Proxy | None]:
    """With no proxy at all in the pool, the machine's own connection."""
    return [*Proxy.objects.usable().exclude(scheme="socks4").defer("cookies")] if Proxy.objects.exists() else [None]


def answer_queries(shop_name: str) -> None:
    with database.alone(f"shop {shop_name}") as is_ours:
        proxies = shop_proxies()
        if not (is_ours and proxies):
            return
        load_brands()
        rests = list(ShopRest.objects.filter(shop=shop_name))
        shift = _Shift(SHOPS[shop_name], ShopClient(SHOPS[shop_name], proxies, rests))
        async_to_sync(shift.work)(min(settings.SHOP_CONCURRENCY, REQUESTS_PER_PROXY * len(proxies)))
    if not shift.all_resting:
        wake_runners()


class _Shift:
    def __init__(self, shop: Shop, client: ShopClient) -> None:
        self._shop, self._client = shop, client
        self._taken: set[int] = set()
        # They are taken again when nothing else is left.
        self._gave_way: set[int] = set()
        # Those in hand that were taken before the shift's end. It lasts until they are done.
        self._begun_in_time: set[int] = set()
        self._looking = asyncio.Lock()
        self._ends_at = time.monotonic() + _SHIFT_SECONDS
        self.all_resting = False

    async def work(self, lanes: int) -> None:
        async with aclosing(self._client), asyncio.TaskGroup() as group:
            for _ in range(lanes):
                group.create_task(self._work_one_lane())

    async def _work_one_lane(self) -> None:
        try:
            while query := await self._next_query():
                try:
                    await self._answer(query)
                finally:
                    self._begun_in_time.discard(query.pk)
        except AllResting:
            self.all_resting = True

    async def _next_query(self) -> ShopQuery | None:
        """While a slow number keeps the shift going no other can start, so idle lanes watch for new searches."""
        async with self._looking:
            while (is_in_time := time.monotonic() < self._ends_at) or self._begun_in_time:
                if query := await sync_to_async(self._take)(or_retry=is_in_time):
                    if is_in_time:
                        self._begun_in_time.add(query.pk)
                    return query
                if not self._begun_in_time:
                    break
                await asyncio.sleep(_IDLE_SECONDS)
        return None

    def _take(self, *, or_retry: bool) -> ShopQuery | None:
        waiting = pending_queries().filter(shop=self._shop.name).exclude(pk__in=self._taken)
        waiting = waiting.select_related("job__batch").order_by("place", "id")
        query = waiting.exclude(pk__in=self._gave_way).first()
        if not query and or_retry:
            self._gave_way.clear()
            query = waiting.first()
        self._taken.update([query.pk] if query else [])
        return query

    async def _answer(self, query: ShopQuery) -> None:
        job = query.job
        offers = []
        problem = NO_PROBLEM
        try:
            offers = await self._shop.search(partial(self._client.fetch, tries=query.tries), query.number, query.brand)
        except GivesWay:
            await sync_to_async(self._put_back)(query)
            return
        except AllResting:
            await sync_to_async(self._put_back)(query)
            raise
        except (SearchFailed, ValueError) as failure:
            problem = problem_of_error(failure)
            logger.warning("%s failed: %s", query, problem.english)
        offers = with_analogs_marked(query.number, query.brand, offers)
        kept = cheapest(offers, job.include_analogs, job.batch.shop_days if job.batch else None)
        await sync_to_async(self._save)(query, kept, problem)

    def _put_back(self, query: ShopQuery) -> None:
        pending_queries().filter(pk=query.pk).update(tries=query.tries)
        self._gave_way.add(query.pk)
        self._taken.discard(query.pk)

    @transaction.atomic
    def _save(self, query: ShopQuery, offers: list[Offer], problem: Problem) -> None:
        status = QueryStatus.FAILED if problem else QueryStatus.DONE
        # Not if it was cancelled meanwhile.
        if pending_queries().filter(pk=query.pk).update(status=status, problem=problem, finished_at=Now(), tries={}):
            ShopOffer.objects.bulk_create(ShopOffer(query=query, **asdict(offer)) for offer in offers)
            choose_prices(query.job, [query.normalized], loaded_brands())
        self._taken.discard(query.pk)
