"""Asking for cards, and handing each one to all who wait for it.

Both sides lock the listing's row first, so a request never attaches itself to a task that is just finishing.
A query filters on waiting requests only with a batch and an article: otherwise, on old statistics, PostgreSQL would
read the index of all who await any card.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Greatest, Least, Now
from django.db.models.lookups import IsNull

from avito_parser.articles.models import Article, Batch
from avito_parser.articles.waves import first_wave
from avito_parser.common.problems import Problem
from avito_parser.fleet import database
from avito_parser.parsing.models import (
    CardRequest,
    CardText,
    Listing,
    ObjectTask,
    Snapshot,
    TaskStatus,
    TaskTally,
    ViewCount,
)
from avito_parser.parsing.models.listings import KEPT_PHOTOS
from avito_parser.parsing.pages.values import Card, Page
from avito_parser.parsing.queue import finish
from avito_parser.parsing.texts import store_texts

# Deletes finished card tasks and adds them to the totals that stand for them. Takes the condition on the tasks.
FOLD_TASKS = """
    WITH gone AS (DELETE FROM parsing_objecttask WHERE {} RETURNING outcome)
    INSERT INTO parsing_tasktally (connection, outcome, total)
    SELECT pg_backend_pid(), outcome, count(*) FROM gone GROUP BY outcome
    ON CONFLICT (connection, outcome) DO UPDATE SET total = parsing_tasktally.total + excluded.total
"""
# Moves what came of the requests into their articles' rows.
# A failed request stays, since the list of failures finds its batch by it.
_FOLD_REQUESTS = """
    WITH ended AS (
        SELECT article_id,
            array_agg(card_id ORDER BY listing_id) FILTER (WHERE outcome = 'read') AS cards,
            array_agg(listing_id ORDER BY listing_id) FILTER (WHERE outcome = 'removed') AS removed,
            array_agg(listing_id ORDER BY listing_id) FILTER (WHERE outcome = 'failed') AS failed
        FROM parsing_cardrequest WHERE article_id = ANY(%(articles)s::bigint[]) GROUP BY article_id
    ), folded AS (
        DELETE FROM parsing_cardrequest WHERE article_id = ANY(%(articles)s::bigint[]) AND outcome <> 'failed'
    )
    UPDATE articles_article article SET
        cards = article.cards || ended.cards,
        removed_listings = removed_listings || removed,
        failed_listings = failed_listings || failed
    FROM ended WHERE id = article_id AND id = ANY(%(articles)s::bigint[])
"""
LEAST_GAP_FOR_DEMAND = timedelta(hours=12)
WAITING = Q(outcome=CardRequest.Outcome.WAITING)


def request_cards(batch: Batch, listing_ids: Sequence[int], article: Article | None = None) -> list[CardRequest]:
    """Give each listing a card read within CARD_MAX_AGE, or make its request wait for the listing's one open task."""
    newest_fresh_card = _fresh_cards().values("id")[:1]
    listings = _locked(listing_ids).annotate(fresh_card=Subquery(newest_fresh_card))
    known = {row.id: row for row in listings.values_list("id", "removed_at", "fresh_card", named=True)}
    removal_counts_from = database.now() - settings.CARD_MAX_AGE
    if article and article.search and article.search.ended_at:
        # A listing that a search has shown since it was found removed may have come back.
        removal_counts_from = max(removal_counts_from, article.search.ended_at)
    requests = []
    for listing_id in listing_ids:
        request = CardRequest(batch=batch, article=article, listing_id=listing_id)
        listing = known[listing_id]
        if listing.removed_at and listing.removed_at > removal_counts_from:
            request.outcome = CardRequest.Outcome.REMOVED
        elif listing.fresh_card and not listing.removed_at:
            request.outcome = CardRequest.Outcome.READ
            request.card_id = listing.fresh_card
        requests.append(request)
    CardRequest.objects.bulk_create(requests)
    wanted = [request.listing_id for request in requests if request.outcome == CardRequest.Outcome.WAITING]
    if article:
        _queue_tasks(wanted, article.priority, article.wave)
    else:
        _queue_tasks(wanted, batch.priority, first_wave(batch))
    return requests


def _fresh_cards() -> QuerySet[Snapshot]:
    """The outer listing's fresh cards, newest first. One that tells no demand is not fresh once a new reading would."""
    recent = Snapshot.objects.filter(listing=OuterRef("pk"), seen_at__gt=Now() - settings.CARD_MAX_AGE)
    earlier = _old_enough_for_demand(OuterRef("listing"))
    tells_demand = Q(views_per_day__isnull=False)
    has_no_counter = Q(views_total=None)
    has_no_earlier = ~Exists(Snapshot.objects.filter(**earlier)) & ~Exists(ViewCount.objects.filter(**earlier))
    return recent.filter(tells_demand | has_no_counter | has_no_earlier).order_by("-id")


def _queue_tasks(listing_ids: Sequence[int], priority: int, wave: int) -> None:
    """Give each listing an open task that is at least this urgent."""
    # Also those that seem to need no change, since a claim may be parking them right now.
    shared = ObjectTask.objects.filter(listing__in=listing_ids, outcome="")
    shared.update(priority=Greatest("priority", priority), wave=Least("wave", wave), is_parked=False)
    tasks = (ObjectTask(listing_id=listing_id, priority=priority, wave=wave) for listing_id in listing_ids)
    ObjectTask.objects.bulk_create(tasks, ignore_conflicts=True)


def has_all_cards() -> IsNull:
    """A condition on articles: they wait for no card. PostgreSQL would turn an EXISTS into a join, and misplan it."""
    waiting = CardRequest.objects.filter(WAITING, batch=OuterRef("batch"), article=OuterRef("pk"))
    return IsNull(Subquery(waiting.values("id")[:1]), True)


def fold_requests(article_ids: Sequence[int]) -> None:
    """Write into articles that are ending what came of their requests, which then take no more room."""
    database.execute_named(_FOLD_REQUESTS, articles=list(article_ids))


def _locked(listing_ids: Sequence[int]) -> QuerySet[Listing]:
    """The listings, locked. What is read of them afterwards includes the work of whoever held them before."""
    listings = Listing.objects.filter(pk__in=listing_ids)
    list(listings.order_by("id").select_for_update(no_key=True).values_list("id"))
    return listings


def _old_enough_for_demand(listing: Any) -> dict[str, Any]:
    """The filter for a listing's earlier counts of views that one of now can be compared with."""
    return {"listing_id": listing, "seen_at__lte": Now() - LEAST_GAP_FOR_DEMAND, "views_total__isnull": False}


def _views_per_day(card: Card) -> float | None:
    """The views that the listing has gained a day, since the latest reading that is old enough to tell."""
    of_snapshots = _earlier_counts(Snapshot.objects.all(), card.id)
    of_pruned_snapshots = _earlier_counts(ViewCount.objects.all(), card.id)
    latest = of_snapshots.union(of_pruned_snapshots, all=True).order_by("age").first()
    if latest is None or card.views_total is None:
        return None
    views, age = latest
    # A counter that fell was reset, and says nothing.
    if card.views_total < views:
        return None
    days = age / timedelta(days=1)
    return (card.views_total - views) / days


def _earlier_counts(readings: QuerySet[Any], listing_id: int) -> QuerySet[Any, Any]:
    """The views and the age of each of the listing's readings that is old enough."""
    earlier = readings.filter(**_old_enough_for_demand(listing_id))
    return earlier.annotate(age=Now() - F("seen_at")).values_list("views_total", "age")


def save_card(task: ObjectTask, page: Page) -> list[int]:
    """Store the card, or that its listing is removed, and finish the task.

    Gives the ids of the articles that waited for it. They are locked, and now to be judged.
    """
    listing = _locked([task.listing_id])
    if page.card:
        finish(task, TaskStatus.COMPLETED)
        _fold_earlier_tasks(task)
        snapshot = _store(page.card, listing)
        return _deliver(task, CardRequest.Outcome.READ, snapshot)
    finish(task, TaskStatus.INVALID, page.detail)
    listing.update(removed_at=Now())
    return _deliver(task, CardRequest.Outcome.REMOVED)


def fail_card(task: ObjectTask, problem: Problem) -> list[int]:
    """As `save_card`, for a card that will not come."""
    _locked([task.listing_id])
    finish(task, TaskStatus.FAILED, problem)
    return _deliver(task, CardRequest.Outcome.FAILED)


def _store(card: Card, listing: QuerySet[Listing]) -> Snapshot:
    """Bring the listing's row up to date, and store the card as a snapshot."""
    seller = {"seller": card.seller} if card.seller else {}
    photos = list(card.photos[:KEPT_PHOTOS])
    listing.update(title=card.title, price=card.price, card_photos=photos, removed_at=None, **seller)
    text_ids = store_texts(CardText, [card])
    snapshot = Snapshot.of(
        card,
        text_id=text_ids[card.id],
        views_per_day=_views_per_day(card),
        wording=Subquery(listing.values("wording")),
    )
    snapshot.save()
    return snapshot


def _deliver(task: ObjectTask, outcome: CardRequest.Outcome, card: Snapshot | None = None) -> list[int]:
    """Give the outcome to every request that waits for the listing, and return the ids of their articles, locked."""
    requests = CardRequest.objects.filter(listing=task.listing_id).values_list("id", "article", "outcome", named=True)
    waiting = [request for request in requests if request.outcome == CardRequest.Outcome.WAITING]
    articles = Article.objects.filter(pk__in=[request.article for request in waiting if request.article])
    # Of two workers that finish an article's last two cards, the second waits here and then sees the first one's.
    locked = articles.order_by("id").select_for_update(no_key=True)
    article_ids = list(locked.values_list("id", flat=True))
    request_ids = [request.id for request in waiting]
    CardRequest.objects.filter(pk__in=request_ids).update(outcome=outcome, card=card)
    return article_ids


def _fold_earlier_tasks(task: ObjectTask) -> None:
    """Keep only a count of the listing's earlier completed tasks. Call with the listing locked."""
    database.execute(
        FOLD_TASKS.format("listing_id = %s AND outcome = 'completed' AND id < %s"), task.listing_id, task.pk
    )


def with_folded(counts: dict[str, int]) -> dict[str, int]:
    """Given the card tasks' rows by status, all the card tasks by status."""
    folded = dict(TaskTally.objects.values_list("outcome").annotate(Sum("total")))
    return {status: count + int(folded.get(status, 0)) for status, count in counts.items()}
