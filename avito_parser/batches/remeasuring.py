"""New batches made of old ones. No state moves back: history grows by batches."""

import json
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.importing import PART_FIELDS
from avito_parser.articles.models import Article, Batch, RepeatChoice, State
from avito_parser.batches.pruning import is_pruned, listing_ids
from avito_parser.batches.retries import ids_to_retry, parts_to_finish, parts_to_retry
from avito_parser.batches.submitting import give_last_tries, open_batches, queue_cards, queue_searches, set_priority
from avito_parser.common import schedules
from avito_parser.fleet import database
from avito_parser.fleet.database import insert_copies
from avito_parser.parsing.models import CatalogTask, Finding, TaskStatus
from avito_parser.parsing.searches import PRICE_FIELDS, SEEN_IN_SEARCH
from avito_parser.validation.models import Overruling

# Of two people who retry at once, the second must see the first's batch.
_RETRY_LOCK = "retries"
_SEEN_ON_CARD = ("card_id", "card_failed", "removed", "price_is_old")
_SEARCHED = Q(
    Exists(Finding.objects.filter(article=OuterRef("pk"))),
    ~Exists(CatalogTask.objects.filter(article=OuterRef("pk")).exclude(outcome=TaskStatus.COMPLETED)),
)
_OPTIONS = (
    "priority",
    "card_limit",
    "cards_until_sure",
    "least_price",
    "shop_days",
    "search_path",
    "photo_limit",
    "ai_budget",
)


@transaction.atomic
def measure_again(old: Batch, articles: QuerySet[Article] | None = None) -> Batch:
    """The whole batch, or these articles of it, from the search on."""
    items = listing_ids(old) if articles is None else []
    return _queue(_successor(old, _("again")), old.articles.all() if articles is None else articles, items)


@transaction.atomic
def retry_failed(old: Batch) -> Batch | None:
    """The failed or doubtful part numbers and the ids that gave no card, but for those already queued again."""
    database.lock(_RETRY_LOCK)
    failed = parts_to_retry(old)
    unread = ids_to_retry(old, listing_ids(old, only_unread=True))
    return _queue(_successor(old, _("failed, again")), failed, unread) if failed.exists() or unread else None


@transaction.atomic
def finish_cancelled(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """What a cancellation left unmeasured, and has not been queued again."""
    database.lock(_RETRY_LOCK)
    left = parts_to_finish(old, articles)
    unread = ids_to_retry(old, listing_ids(old, only_unread=True))
    return _queue(_successor(old, _("the rest")), left, unread) if left.exists() or unread else None


@transaction.atomic
def read_cards_again(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """Only the cards of these articles' listings, with no search: the cheap way to see demand."""
    vouched_for = Overruling.objects.filter(number=OuterRef("normalized"), passed=True)
    chosen = _as_they_are_now(articles.filter(Q(summary__passed__gt=0) | Q(Exists(vouched_for), summary__found__gt=0)))
    if is_pruned(old) or not chosen.exists():
        return None
    batch = _successor(old, _("cards"), card_limit=old.card_limit or None, cards_only=True, shop_days=None)
    copy_for_cards(batch, chosen)
    return batch


@transaction.atomic
def judge_again(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """These articles' stored listings by today's rules, with no page loaded."""
    if is_pruned(old) or not old.findings.filter(article__isnull=False).exists():
        return None
    source = {"judges": old.judges or old, "measured_at": old.measured_at or old.created_at}
    batch = _successor(old, _("judged again"), cards_only=old.cards_only, **source)
    copy_for_judging(batch, _as_they_are_now(articles))
    return batch


ACTIONS: dict[str, Callable[[Batch, QuerySet[Article]], Batch | None]] = {
    "again": measure_again,
    "cards": read_cards_again,
    "judge": judge_again,
    "rest": finish_cancelled,
}


def _in_order(articles: QuerySet[Article]) -> QuerySet[Article]:
    return articles if articles.ordered else articles.order_by("id")


def _as_they_are_now(articles: QuerySet[Article]) -> QuerySet[Article]:
    """A copy takes several statements, and a batch that is still open changes between them."""
    return _with_ids(list(_in_order(articles).values_list("id", flat=True)))


def _with_ids(ids: list[int]) -> QuerySet[Article]:
    """In this order. The places are an object, since a search of an array for each would cost the square."""
    place = RawSQL(
        "(%s::jsonb ->> articles_article.id::text)::int", [json.dumps({id: at for at, id in enumerate(ids)})]
    )
    return Article.objects.filter(pk__in=ids).order_by("id" if ids == sorted(ids) else place)


def _successor(old: Batch, what: str, **changes: Any) -> Batch:
    first, options = old.first or old, {name: getattr(old, name) for name in _OPTIONS} | changes
    name = ": ".join(filter(None, [first.name, what]))
    return Batch.objects.create(name=f"{name}, {timezone.localtime():%d.%m %H:%M}", first=first, **options)


def _queue(batch: Batch, articles: QuerySet[Article], items: list[int]) -> Batch:
    rows = _in_order(articles).values_list(*PART_FIELDS).iterator()
    database.copy_rows(Article, PART_FIELDS, rows, batch=batch.pk, priority=batch.priority)
    queue_searches(batch)
    if items:
        queue_cards(batch, items)
    return batch


def set_plan(batch: Batch, name: str, priority: int, days: int | None) -> None:
    Batch.objects.filter(pk=batch.pk).update(name=name)
    if priority != batch.priority:
        set_priority(batch, priority)
    if days != repeat_days(batch):
        set_repeat(batch, days)


def set_repeat(batch: Batch, days: int | None) -> None:
    """For a scheduled run, this and the next two deal with the schedule that made it."""
    schedules.set_repeat(repeat, scheduled_id(batch), days)
    if not days:
        RepeatChoice.objects.filter(batch=scheduled_id(batch)).delete()


def repeat_days(batch: Batch) -> int | None:
    return schedules.repeat_days(repeat, scheduled_id(batch))


def scheduled_id(batch: Batch) -> int:
    return batch.repeats_id or batch.pk


def repeat_only(batch: Batch, query: str, articles: QuerySet[Article]) -> None:
    """The repeat is to measure these rows, which `query` chose, or with no query all."""
    RepeatChoice.objects.filter(batch=scheduled_id(batch)).delete()
    if query:
        RepeatChoice.objects.create(
            batch_id=scheduled_id(batch), query=query, article_ids=list(articles.values_list("id", flat=True))
        )


@transaction.atomic
def repeat(batch_id: int) -> str:
    """Run by the schedule."""
    database.lock(database.FLEET_LOCK)
    batch = Batch.objects.filter(pk=batch_id).first()
    if not batch:
        schedules.set_repeat(repeat, batch_id, None)
        return "the batch is gone"
    first = batch.first_id or batch.pk
    runs = open_batches().filter(Q(pk=first) | Q(first=first))
    if runs.exists() and not give_last_tries(runs):
        return "skipped: the last run is still open"
    choice = RepeatChoice.objects.filter(batch=batch).first()
    articles = _with_ids(choice.article_ids) if choice else batch.articles.all()
    if choice and not articles.exists():
        return "skipped: the rows that were chosen are gone"
    # Its name is the source's and the date, which needs no language.
    return f"queued as batch {_queue(_successor(batch, '', repeats=batch), articles, listing_ids(batch)).pk}"


def copy_for_judging(batch: Batch, articles: QuerySet[Article]) -> None:
    """A part with no finished search has nothing to judge, and keeps saying why."""
    ended = Q(state__in=[State.NO_RESULTS, State.FAILED])
    state = Case(When(ended, F("state")), When(_SEARCHED, Value(State.CATALOG_PARSED)), default=Value(State.CANCELLED))
    _copy_articles(
        batch, articles, state=state, problem=Case(When(ended, F("problem")), default=Value("", TextField()))
    )
    searched = batch.articles.filter(state=State.CATALOG_PARSED, **_same_part(""))
    _copy_findings(batch, Finding.objects.filter(article__in=articles.filter(Exists(searched))), *_SEEN_ON_CARD)


def _same_part(path: str, own_path: str = "") -> dict[str, OuterRef]:
    return {own_path + name: OuterRef(path + name) for name in ("normalized", "brand")}


def copy_for_cards(batch: Batch, articles: QuerySet[Article]) -> None:
    """The rejected listings come too, since new prices, rules or overrulings may bring them back."""
    _copy_articles(batch, articles, state=State.VALIDATED)
    _copy_findings(batch, Finding.objects.filter(article__in=articles, removed=False), price_is_old=True)
    # A card that is not loaded again may be older than a search that another batch has made since.
    newer = Finding.objects.filter(listing=OuterRef("listing"), seen_at__gt=OuterRef("seen_at"), article__isnull=False)
    newest = newer.order_by("-seen_at", "-id")[:1]
    batch.findings.filter(Exists(newer)).update(**{name: Subquery(newest.values(name)) for name in PRICE_FIELDS})


def _copy_articles(batch: Batch, articles: QuerySet[Article], **changes: Any) -> None:
    insert_copies(
        articles, (*PART_FIELDS, "ai_checked", "search_problem"), batch_id=batch.pk, priority=batch.priority, **changes
    )


def _copy_findings(batch: Batch, findings: QuerySet[Finding], *also: str, **changes: Any) -> None:
    """With no verdicts: every stage is gone through again."""
    article = Article.objects.filter(batch=batch, **_same_part("article__")).values("id")
    insert_copies(findings, (*SEEN_IN_SEARCH, *also), batch_id=batch.pk, article_id=Subquery(article), **changes)
