"""Asking for cards, and handing each one to all who wait for it.

Both sides lock the listing's row first, so a request never attaches itself to a task that is just finishing.
A query filters on `awaits_card` only with a batch and an article: otherwise, on old statistics, PostgreSQL would read
the index of all who await any card.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Now
from django.db.models.lookups import IsNull

from avito_parser.articles.models import Article, State
from avito_parser.fleet import database
from avito_parser.parsing.models import Finding, Listing, ObjectTask, Snapshot, TaskStatus, TaskTally, ViewCount
from avito_parser.parsing.models.listings import KEPT_PHOTOS
from avito_parser.parsing.pages.values import Card, Page
from avito_parser.parsing.queue import finish

# Takes the condition on the tasks.
FOLD_TASKS = """
    WITH gone AS (DELETE FROM parsing_objecttask WHERE {} RETURNING outcome)
    INSERT INTO parsing_tasktally (connection, outcome, total)
    SELECT pg_backend_pid(), outcome, count(*) FROM gone GROUP BY outcome
    ON CONFLICT (connection, outcome) DO UPDATE SET total = parsing_tasktally.total + excluded.total
"""
LEAST_GAP_FOR_DEMAND = timedelta(hours=12)


def request_cards(findings: QuerySet[Finding], priority: int) -> None:
    """Give each finding a card read within CARD_MAX_AGE, or make it wait for the listing's one open task.

    A card that tells no demand is read again as soon as a new reading would.
    """
    _lock_listings(findings.values("listing_id"))
    since = Now() - settings.CARD_MAX_AGE
    findings.filter(listing__removed_at__gt=since).update(removed=True)
    fresh = Snapshot.objects.filter(listing=OuterRef("listing"), seen_at__gt=since).order_by("-id")
    earlier = [
        Exists(rows.filter(**_old_enough(OuterRef("listing")))) for rows in (Snapshot.objects, ViewCount.objects)
    ]
    fresh = fresh.filter(Q(views_per_day__isnull=False) | Q(views_total=None) | (~earlier[0] & ~earlier[1]))
    findings.filter(removed=False).update(card=Subquery(fresh.values("id")[:1]), awaits_card=~Exists(fresh))
    wanted = [id for id, awaits_card in findings.order_by("id").values_list("listing_id", "awaits_card") if awaits_card]
    ObjectTask.objects.bulk_create(
        (ObjectTask(listing_id=id, priority=priority) for id in wanted), ignore_conflicts=True
    )
    ObjectTask.objects.filter(listing__in=wanted, outcome="", worker=None, priority__lt=priority).update(
        priority=priority
    )


def has_all_cards() -> IsNull:
    """A condition on articles. PostgreSQL would turn an EXISTS into a join, with the same fault."""
    awaiting = Finding.objects.filter(batch=OuterRef("batch"), article=OuterRef("pk"), awaits_card=True)
    return IsNull(Subquery(awaiting.values("id")[:1]), True)


def complete_if_all_read(article_ids: Sequence[int]) -> None:
    reading = Article.objects.filter(pk__in=article_ids, state=State.OBJECT_PARSING, awaits_validator=False)
    reading.filter(has_all_cards()).move_to(State.COMPLETED)


def _lock_listings(ids: Any) -> None:
    list(Listing.objects.filter(pk__in=ids).order_by("id").select_for_update(no_key=True).values_list("id"))


def _with_articles_locked(finding_ids: Sequence[int]) -> list[Finding]:
    """Of two workers that finish an article's last two cards, the second waits here and then sees the first one's."""
    if not finding_ids:
        return []
    findings = Finding.objects.filter(pk__in=finding_ids, article__isnull=False).select_related("article__batch")
    return list(findings.order_by("article_id").select_for_update(no_key=True, of=["article"]))


def _old_enough(listing: Any) -> dict[str, Any]:
    return {"listing_id": listing, "seen_at__lte": Now() - LEAST_GAP_FOR_DEMAND, "views_total__isnull": False}


def _views_per_day(card: Card) -> float | None:
    """Since the latest reading that is old enough to tell."""
    stored, kept = (
        rows.filter(**_old_enough(card.id)).annotate(age=Now() - F("seen_at")).values_list("views_total", "age")
        for rows in (Snapshot.objects, ViewCount.objects)
    )
    views, age = stored.union(kept, all=True).order_by("age").first() or (None, None)
    # A counter that fell was reset, and says nothing.
    if views is None or age is None or card.views_total is None or card.views_total < views:
        return None
    return (card.views_total - views) / (age / timedelta(days=1))


def save_card(task: ObjectTask, page: Page) -> list[Finding]:
    """The searches' findings that waited for it, with their articles locked: they are now to be judged."""
    if page.card:
        _finish(task, TaskStatus.COMPLETED)
        fold_earlier(task)
        return _deliver(task, card=_store(page.card))
    _finish(task, TaskStatus.INVALID, page.detail)
    Listing.objects.filter(pk=task.listing_id).update(removed_at=Now())
    return _deliver(task, removed=True)


def fail_card(task: ObjectTask, problem: str) -> list[Finding]:
    """As `save_card`, for a card that will not come."""
    _finish(task, TaskStatus.FAILED, problem)
    return _deliver(task)


def _finish(task: ObjectTask, outcome: TaskStatus, problem: str = "") -> None:
    _lock_listings([task.listing_id])
    finish(task, outcome, problem)


def _store(card: Card) -> Snapshot:
    seller = {"seller": card.seller} if card.seller else {}
    Listing.objects.filter(pk=card.id).update(
        title=card.title, price=card.price, card_photos=[*card.photos[:KEPT_PHOTOS]], removed_at=None, **seller
    )
    snapshot = Snapshot.of(card, views_per_day=_views_per_day(card))
    snapshot.save()
    return snapshot


def _deliver(task: ObjectTask, card: Snapshot | None = None, removed: bool = False) -> list[Finding]:
    rows = Finding.objects.filter(listing=task.listing_id).values_list("id", "article_id", "awaits_card")
    waiting = {pk: article_id for pk, article_id, awaits_card in rows if awaits_card}
    searched = _with_articles_locked([pk for pk, article_id in waiting.items() if article_id])
    Finding.objects.filter(pk__in=waiting).update(
        awaits_card=False, card=card, removed=removed, card_failed=not (card or removed)
    )
    for finding in searched:
        finding.card = card
    return searched


def fold_earlier(task: ObjectTask) -> None:
    """A listing's earlier completed tasks tell nothing that its readings do not. Call with the listing locked."""
    database.execute(
        FOLD_TASKS.format("listing_id = %s AND outcome = 'completed' AND id < %s"), task.listing_id, task.pk
    )


def with_folded(counts: dict[str, int]) -> dict[str, int]:
    """Given the card tasks' rows by status, all the card tasks by status."""
    folded = dict(TaskTally.objects.values_list("outcome").annotate(Sum("total")))
    return {status: count + int(folded.get(status, 0)) for status, count in counts.items()}
