"""What a batch will take, and what is left of one. All of it is rough."""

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
    running = Worker.objects.alive().filter(kind=Worker.Kind.BROWSER).count() or settings.TOTAL_BROWSER_WORKERS
    browsers = max(1, min(running, Proxy.objects.usable().count() or running))
    looks = numbers * min(photo_limit, _LOOKS)
    return Estimate(
        pages=round(searches + cards),
        time=(searches + cards) * max(settings.PAGE_INTERVAL, _FASTEST_PAGE) / browsers,
        browsers=browsers,
        megabytes=searches * _SEARCH_MB + cards * _CARD_MB + looks * PHOTOS_PER_REQUEST * _PHOTO_MB,
        dollars=token_cost(*_tokens(numbers, looks)) if ai.is_on() else None,
    )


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
