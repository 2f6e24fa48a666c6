"""What parts cost in pages, and how a watch's daily most is shared among its open turns."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Count, F, Sum

from avito_parser.articles.models import OPEN_STATES, Article, Batch, PartList, Watch
from avito_parser.batches.controls import raise_page_limit
from avito_parser.batches.estimates import token_cost
from avito_parser.batches.watch_order import Candidate
from avito_parser.batches.watches import pages_today, start_of_day, turns_of
from avito_parser.fleet import database

# Pages for a part, until the list's own batches tell better.
_REFRESHED, _FIRST_TIME, _WITH_ALL_CARDS = 1.2, 3, 11
_TURNS_TO_LEARN_FROM = 5


def pages_a_part(part_list: PartList, until_sure: bool) -> float:
    """By the latest turns that read cards in this way."""
    alike = (
        turns_of(part_list).filter(cards_until_sure=until_sure, cancelled_at=None).exclude(pk__in=open_turns(part_list))
    )
    latest = dict(alike.order_by("-id").values_list("id", "pages")[:_TURNS_TO_LEARN_FROM])
    parts = Article.objects.filter(batch__in=list(latest)).count()
    usual = _REFRESHED if until_sure else _WITH_ALL_CARDS
    return max(1, (sum(latest.values()) + usual) / (parts + 1))


def first_within(candidates: Iterable[Candidate], pages: float, each: float) -> tuple[list[Candidate], float]:
    """As many as these pages should be enough for, but at least one, and what they should take."""
    chosen: list[Candidate] = []
    total = 0.0
    for candidate in candidates:
        cost = max(each, _FIRST_TIME) if candidate.age is None else each
        if chosen and total + cost > pages:
            break
        chosen.append(candidate)
        total += cost
    return chosen, total


def open_turns(part_list: PartList) -> dict[int, int]:
    """How many open articles each turn has, by its id, the oldest first."""
    articles = Article.objects.filter(state__in=OPEN_STATES, batch__part_list=part_list, batch__kind=Batch.Kind.WATCH)
    return dict(articles.values_list("batch").annotate(Count("id")).order_by("batch"))


def pages_left(watch: Watch) -> float:
    """Of today's most."""
    if watch.pages_a_day is None:
        return math.inf
    return max(0, watch.pages_a_day - pages_today(watch.part_list))


def pages_needed(open_articles: int) -> int:
    """What is set aside for a turn while a later one runs. It gets more when it has used that."""
    return 2 * open_articles


def carry_over(watch: Watch, now: datetime) -> bool:
    """From now on, what the turns of earlier days load counts for today. False if there is none to carry."""
    midnight = start_of_day(now)
    earlier = Batch.objects.filter(pk__in=list(open_turns(watch.part_list)), created_at__lt=midnight)
    return earlier.exclude(carried_at__gte=midnight).update(carried_at=now, carried_pages=F("pages")) > 0


def share_pages(watch: Watch) -> None:
    """Set the open turns' limits so that together they cannot pass the day's most. Hold the fleet's lock alone."""
    turns = open_turns(watch.part_list)
    left = pages_left(watch)
    for batch in Batch.objects.filter(pk__in=list(turns)).order_by("id"):
        share = left if batch.pk == max(turns) else min(left, pages_needed(turns[batch.pk]))
        limit = None
        if watch.pages_a_day is not None:
            limit = batch.pages + int(share)
            left -= share
        if limit != batch.page_limit:
            raise_page_limit(batch, limit)


def ai_budget_left(watch: Watch) -> float | None:
    """The list's AI budget is for all the turns of one interval together."""
    if watch.part_list.ai_budget is None:
        return None
    turns = turns_of(watch.part_list).filter(created_at__gt=database.now() - timedelta(days=watch.every_days))
    tokens = turns.aggregate(read=Sum("tokens_read", default=0), written=Sum("tokens_written", default=0))
    return watch.part_list.ai_budget - token_cost(tokens["read"], tokens["written"])
