"""Which batches are open, and what can be done to one that is: cancel it, or change its priority or its limits."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now

from avito_parser.articles.models import NEEDS_VALIDATOR, OPEN_STATES, Article, Batch, BatchQuerySet, State
from avito_parser.common import schedules
from avito_parser.fleet import database
from avito_parser.fleet.models import LONGEST_WAIT
from avito_parser.parsing.cards import WAITING, fold_requests
from avito_parser.parsing.models import CardRequest, CatalogTask, ObjectTask, TaskStatus
from avito_parser.parsing.page_limits import AT_LIMIT, unpark
from avito_parser.shops.search.jobs import cancel_jobs
from avito_parser.shops.search.runner import pending_queries
from avito_parser.validation.answers import judge_article
from avito_parser.validation.current import mark_stale
from avito_parser.validation.models import AIFault


def open_batches() -> BatchQuerySet:
    """The batches that still wait for a shop's reply, an article or a card."""
    shop_queries = pending_queries().filter(job__batch=OuterRef("pk"))
    articles = Article.objects.filter(batch=OuterRef("pk"), state__in=OPEN_STATES)
    cards = CardRequest.objects.filter(WAITING, batch=OuterRef("pk"))
    return Batch.objects.filter(Exists(shop_queries) | Exists(articles) | Exists(cards))


def batches_with_openness() -> Any:
    """All batches, each with `is_open`."""
    itself_if_open = open_batches().filter(pk=OuterRef("pk"))
    return Batch.objects.annotate(is_open=Exists(itself_if_open))


def at_their_limit() -> QuerySet[Batch]:
    """The open batches that have loaded their most pages."""
    return open_batches().filter(AT_LIMIT)


def waiting_at_their_limit() -> QuerySet[Batch]:
    """The batches at their limit in which nothing more will happen: all is judged, and no page is in flight."""
    being_read = ObjectTask.objects.filter(worker__isnull=False).values("listing")
    searches_in_flight = CatalogTask.objects.filter(batch=OuterRef("pk"), worker__isnull=False)
    cards_in_flight = CardRequest.objects.filter(WAITING, batch=OuterRef("pk"), listing__in=being_read)
    to_judge = Article.objects.filter(NEEDS_VALIDATOR, batch=OuterRef("pk"))
    shop_queries = pending_queries().filter(job__batch=OuterRef("pk"))
    return at_their_limit().filter(
        ~Exists(searches_in_flight),
        ~Exists(cards_in_flight),
        ~Exists(to_judge),
        ~Exists(shop_queries),
    )


@transaction.atomic
def raise_page_limit(batch: Batch, limit: int | None) -> None:
    """Let the batch go on until it has loaded this many pages in all. None lifts the limit."""
    database.lock(database.FLEET_LOCK)
    Batch.objects.filter(pk=batch.pk).update(page_limit=limit)
    batch.page_limit = limit
    with database.without_nested_loops():
        unpark(batch)


def cancel(batches: QuerySet[Batch], *, keep_repeats: bool = False) -> int:
    """Close the batches' open work and revoke its leases. Results stay, and so do cards that another batch needs.

    A batch of listing ids loses its repeat. A list's repeat belongs to the list, and goes on.
    """
    with transaction.atomic():
        database.lock(database.FLEET_LOCK)
        sources = dict(open_batches().filter(pk__in=batches).values_list("id", "source"))
        ids = list(sources)
        if not keep_repeats:
            source_ids = [source_id for source_id in sources.values() if source_id]
            for batch_id in ids + source_ids:
                schedules.set_repeat("repeat_batch", batch_id, None)
        half_read = _close_articles(ids)
        _close_tasks(ids)
        cancelled = Batch.objects.filter(pk__in=ids).update(cancelled_at=Now())
    # The cards that came before the cancellation still count. The workers need not wait for that.
    for article_id in half_read:
        _judge_last_cards(article_id)
    return cancelled


def _close_articles(batch_ids: Sequence[int]) -> list[int]:
    """Cancel the batches' open articles, and give the ids of those that had been given cards."""
    requests = CardRequest.objects.filter(batch__in=batch_ids)
    requests.filter(WAITING).update(outcome=CardRequest.Outcome.CANCELLED)
    articles = Article.objects.filter(batch__in=batch_ids, state__in=OPEN_STATES)
    reading = list(articles.filter(state=State.OBJECT_PARSING).values_list("id", flat=True))
    settled_requests = requests.exclude(outcome=CardRequest.Outcome.CANCELLED)
    answered = set(settled_requests.values_list("article", flat=True))
    with database.without_nested_loops():
        mark_stale(articles.exclude(state__in=[State.NEW, State.CATALOG_PARSING]))
        fold_requests(reading)
    articles.move_to(State.CANCELLED, worker=None, awaits_validator=False)
    return [article_id for article_id in reading if article_id in answered]


def _close_tasks(batch_ids: Sequence[int]) -> None:
    """Cancel the batches' searches and shop jobs, and every card task that no request waits for any more."""
    closed = {"outcome": TaskStatus.CANCELLED, "worker": None, "finished_at": Now()}
    needed = CardRequest.objects.filter(WAITING, listing=OuterRef("listing"))
    CatalogTask.objects.filter(batch__in=batch_ids, outcome="").update(**closed)
    with database.without_nested_loops():
        cancel_jobs(batch__in=batch_ids)
        ObjectTask.objects.filter(~Exists(needed), outcome="").update(**closed)


@transaction.atomic
def _judge_last_cards(article_id: int) -> None:
    """Bring a cancelled article's answer up to date, unless its batch has been deleted or pruned meanwhile."""
    database.lock(database.FLEET_LOCK, shared=True)
    stored = Article.objects.filter(pk=article_id, batch__pruned_at=None).select_related("batch", "search", "part")
    article = stored.select_for_update(no_key=True, of=["self"]).first()
    if article:
        judge_article(article)


def give_last_tries(batches: QuerySet[Batch]) -> bool:
    """If only tasks in trouble keep these batches open, each is tried at once and fails at its next trouble.

    Left alone they never would, since trouble counts against a task only while others succeed.
    """
    awaited = CardRequest.objects.filter(WAITING, batch__in=batches).values("listing")
    searches = CatalogTask.objects.filter(batch__in=batches, outcome="")
    cards = ObjectTask.objects.filter(listing__in=awaited, outcome="")
    if Article.objects.filter(NEEDS_VALIDATOR, batch__in=batches).exists():
        return False
    for tasks in (searches, cards):
        if tasks.filter(troubled_since=None).exists():
            return False
    given = 0
    for tasks in (searches, cards):
        given += tasks.update(own_trouble=settings.TROUBLE_LIMIT + LONGEST_WAIT, ready_at=Now())
    return given > 0


@transaction.atomic
def set_priority(batch: Batch, priority: int) -> None:
    """Move the batch's open work in the queues. A shared card keeps the highest priority of those who wait for it."""
    database.lock(database.FLEET_LOCK)
    Batch.objects.filter(pk=batch.pk).update(priority=priority)
    batch.articles.filter(state__in=OPEN_STATES).update(priority=priority)
    batch.search_tasks.filter(outcome="").update(priority=priority)
    waiting = CardRequest.objects.filter(WAITING, listing=OuterRef("listing"))
    waiting_batches = Batch.objects.filter(pk__in=CardRequest.objects.filter(WAITING).values("batch"))
    cards = ObjectTask.objects.filter(Exists(waiting.filter(batch=batch)), outcome="")
    with database.without_nested_loops():
        cards.update(priority=priority)
        # Rising, so that the highest is written last.
        for higher in waiting_batches.filter(priority__gt=priority).order_by("priority"):
            cards.filter(Exists(waiting.filter(batch=higher))).update(priority=higher.priority)


@transaction.atomic
def set_ai_plan(batch: Batch, **changes: Any) -> None:
    """Change the batch's `ai_budget`, `photo_limit` or `skips_ai`. What waited for the AI is tried at once."""
    database.lock(database.FLEET_LOCK)
    if any(getattr(batch, name) != value for name, value in changes.items()):
        Batch.objects.filter(pk=batch.pk).update(**changes)
        batch.articles.filter(NEEDS_VALIDATOR).update(ready_at=Now())
        AIFault.objects.filter(permanent=True).delete()
    # A lowest price whose photos have not been seen is less sure once they are asked for.
    if changes.get("photo_limit", batch.photo_limit) != batch.photo_limit:
        mark_stale(batch.articles.filter(answer__isnull=False))
