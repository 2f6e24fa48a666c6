"""What a batch or a watch will take, and what is left of a batch. All of it is rough."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Avg, Count, F, Min, Q, Sum
from django.db.models.functions import Coalesce, Least

from avito_parser.articles.models import MEASURED_STATES, NEEDS_VALIDATOR, Article, Batch, State
from avito_parser.fleet import ai, database
from avito_parser.fleet.models import Worker
from avito_parser.parsing.cards import WAITING
from avito_parser.parsing.models import CatalogTask, ObjectTask
from avito_parser.proxies.models import Proxy
from avito_parser.validation.photo_check import PHOTOS_PER_REQUEST, TOKENS_PER_PHOTO

# Until there is history to go by.
_SEARCH_PAGES, _PASSED_LISTINGS = 1.1, 6.0
# On the real searches of `bench answers`.
_CARDS_UNTIL_SURE = 2.0
_HISTORY, _LEAST_HISTORY = 2000, 20
_FASTEST_PAGE = timedelta(seconds=1)
# Real pages of 2.5 and 1.4 MB, taken to compress six times.
_SEARCH_MB, _CARD_MB = 0.4, 0.25
_TOKENS_PER_REQUEST, _TOKENS_IN_PER_LISTING, _TOKENS_OUT_PER_LISTING = 540, 140, 15
# Of the real searches, under half have a confirmed offer to look at, and few looks reject.
_LOOKS, _TOKENS_OUT_PER_LOOK, _PHOTO_MB = 0.5, 30, 0.06
_PACE_WINDOW = timedelta(minutes=5)
# A refresh reads a card only where the cheapest offer is new, or its verdict has run out.
_CARDS_IN_A_REFRESH = 0.2
# Reported: an address is served for this long, and then refused for that long.
_ADDRESS_WORKS, _ADDRESS_RESTS = timedelta(minutes=18), timedelta(minutes=30)
_DAY = timedelta(days=1)
# A watch spends what is left of its daily most, but searches no part more often than this.
_MOST_SEARCHES_A_DAY = 5


@dataclass(frozen=True)
class Estimate:
    pages: int
    time: timedelta
    browsers: int
    megabytes: float
    # None with the AI off.
    dollars: float | None


def estimate(
    numbers: int,
    listing_ids: int = 0,
    card_limit: int | None = None,
    until_sure: bool = False,
    photo_limit: int = 0,
    other_numbers: int = 0,
) -> Estimate:
    search_pages, cards_each = _usual_pages(card_limit, until_sure)
    searches = (numbers + other_numbers) * search_pages
    cards = numbers * cards_each + listing_ids
    browsers = _browsers()
    looks = numbers * min(photo_limit, _LOOKS)
    return Estimate(
        pages=round(searches + cards),
        time=(searches + cards) * _page_time() / browsers,
        browsers=browsers,
        megabytes=searches * _SEARCH_MB + cards * _CARD_MB + looks * PHOTOS_PER_REQUEST * _PHOTO_MB,
        dollars=token_cost(*_tokens(numbers, looks)) if ai.is_on() else None,
    )


@dataclass(frozen=True)
class Budget:
    """The pages a day that search every part once in so many days."""

    pages_a_day: int
    days: int


@dataclass(frozen=True)
class WatchEstimate:
    """A day of a watch, once every part has been measured."""

    pages_a_day: int
    time: timedelta
    browsers: int
    megabytes: float
    # The fewest fixed addresses that can load those pages within a day.
    proxies: int
    # Whether the interval can be kept, and the pages a day that keep it.
    fits: bool
    enough: int
    # How old answers get: the interval, or more if the list does not fit.
    oldest_days: int
    # The browsers, and not the daily most, are what keeps the list from fitting.
    lacks_browsers: bool
    # What a larger budget would buy. None if every part is searched daily.
    larger: Budget | None


def estimate_watch(
    parts: int, days: int, most_pages: int | None = None, other_numbers: int = 0, cards_each: float | None = None
) -> WatchEstimate:
    """`cards_each` is for a watch that reads more cards than a refresh does."""
    searches = (parts + other_numbers) * _usual_pages(None)[0]
    cards = parts * (_CARDS_IN_A_REFRESH if cards_each is None else cards_each)
    whole_pass = round(searches + cards)
    browsers = _browsers()
    can_load = max(1, int(browsers * _DAY / _page_time()))
    enough = math.ceil(whole_pass / days)
    pages = min(most_pages or enough, whole_pass * _MOST_SEARCHES_A_DAY, can_load)
    fits = pages >= enough
    days_of_a_pass = math.ceil(whole_pass / max(pages, 1))
    shorter = min(days, days_of_a_pass) // 2 if fits else days
    pages_of_an_address = _DAY / _page_time() * (_ADDRESS_WORKS / (_ADDRESS_WORKS + _ADDRESS_RESTS))
    return WatchEstimate(
        pages_a_day=pages,
        time=pages * _page_time() / browsers,
        browsers=browsers,
        megabytes=(searches * _SEARCH_MB + cards * _CARD_MB) * pages / max(whole_pass, 1),
        proxies=math.ceil(pages / pages_of_an_address),
        fits=fits,
        enough=enough,
        oldest_days=days if fits else days_of_a_pass,
        lacks_browsers=not fits and pages == can_load,
        larger=Budget(math.ceil(whole_pass / shorter), shorter) if shorter and parts else None,
    )


def usual_cards(card_limit: int | None) -> float:
    """How many cards a part takes when all are read, up to this limit."""
    return _usual_pages(card_limit)[1]


def _browsers() -> int:
    running = Worker.objects.alive().filter(kind=Worker.Kind.BROWSER).count() or settings.TOTAL_BROWSER_WORKERS
    return max(1, min(running, Proxy.objects.usable().count() or running))


def _page_time() -> timedelta:
    return max(settings.PAGE_INTERVAL, _FASTEST_PAGE)


def open_work_ai_cost() -> tuple[int, float]:
    """How many part numbers the AI would check if it were on, and for how many dollars."""
    unjudged = Q(state__in=[State.NEW, State.CATALOG_PARSING]) | NEEDS_VALIDATOR
    counts = Article.objects.filter(unjudged, batch__skips_ai=False).aggregate(
        numbers=Count("*"), with_photos=Count("pk", filter=Q(batch__photo_limit__gt=0))
    )
    return counts["numbers"], token_cost(*_tokens(counts["numbers"], counts["with_photos"] * _LOOKS))


def token_cost(read: float, written: float) -> float:
    return ai.terms().cost(read, written)


def _tokens(numbers: int, looks: float) -> tuple[float, float]:
    asked = numbers * _usual_pages(None)[1]
    read = numbers * _TOKENS_PER_REQUEST + asked * _TOKENS_IN_PER_LISTING
    read += looks * (_TOKENS_PER_REQUEST + PHOTOS_PER_REQUEST * TOKENS_PER_PHOTO)
    return read, asked * _TOKENS_OUT_PER_LISTING + looks * _TOKENS_OUT_PER_LOOK


def _usual_pages(card_limit: int | None, until_sure: bool = False) -> tuple[float, float]:
    """Pages for one query, and cards for one part."""
    if until_sure:
        search_pages, cards = _usual_pages(None)
        return search_pages, min(cards, _CARDS_UNTIL_SURE)
    most = float("inf") if card_limit is None else card_limit
    recent = Article.objects.filter(state__in=MEASURED_STATES).order_by("-id")[:_HISTORY]
    passed = Coalesce("answer__passed", 0)
    usual = Article.objects.filter(pk__in=recent).aggregate(
        count=Count("*"),
        pages=Avg(F("search__task__checkpoint") / (F("search__task__query_place") + 1.0)),
        cards=Avg(passed if card_limit is None else Least(passed, card_limit)),
    )
    if usual["count"] < _LEAST_HISTORY:
        return _SEARCH_PAGES, min(_PASSED_LISTINGS, most)
    return usual["pages"] or _SEARCH_PAGES, usual["cards"]


def pages_per_minute() -> float:
    """Over the last few minutes. A search's pages count when it ends."""
    now = database.now()
    recent = {"finished_at__gt": now - _PACE_WINDOW, "outcome__in": ("completed", "invalid")}
    searches = CatalogTask.objects.filter(**recent).aggregate(pages=Sum("checkpoint"), since=Min("finished_at"))
    cards = ObjectTask.objects.filter(**recent).aggregate(pages=Count("*"), since=Min("finished_at"))
    since = min(filter(None, [searches["since"], cards["since"]]), default=now)
    return ((searches["pages"] or 0) + cards["pages"]) / (
        max(now - since, timedelta(seconds=10)) / timedelta(minutes=1)
    )


def time_left(batch: Batch, states: dict[str, int], pace: float) -> timedelta | None:
    if batch.kind == Batch.Kind.JUDGE:
        return None
    search_pages, cards_each = _usual_pages(batch.card_limit, batch.cards_until_sure)
    unsearched = states[State.NEW] + states[State.CATALOG_PARSING]
    unjudged = unsearched + states[State.CATALOG_PARSED] + states[State.VALIDATING] + states[State.VALIDATED]
    pages = unsearched * search_pages + unjudged * cards_each + batch.card_requests.filter(WAITING).count()
    return timedelta(minutes=pages / pace) if pace and pages else None
