"""New batches made of a list or of an older batch. No state moves back: history grows by batches."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import OPEN_STATES, ROW_FIELDS, Article, Batch, PartList, State
from avito_parser.articles.waves import wave_of
from avito_parser.batches.pruning import is_pruned
from avito_parser.batches.retries import FAILED_ON_AVITO, ids_to_retry, lacks_a_lookup, parts_to_finish, parts_to_retry
from avito_parser.batches.submitting import in_order, queue_cards, queue_searches
from avito_parser.common.problem_field import ProblemField
from avito_parser.common.problems import NO_PROBLEM
from avito_parser.fleet import database
from avito_parser.shops.search.jobs import ask_for_batch
from avito_parser.validation.current import current_answers
from avito_parser.validation.models import Answer

# What has rows of parts: a list as of now, or a batch as it was.
Subject = PartList | Batch

# Of two people who retry at once, the second must see the first's batch.
_RETRY_LOCK = "retries"


def rows_of(subject: Subject) -> QuerySet[Any]:
    return subject.rows.all() if isinstance(subject, PartList) else subject.articles.all()


def is_of_ids(subject: Subject) -> bool:
    return isinstance(subject, Batch) and subject.kind == Batch.Kind.IDS


def listing_ids(batch: Batch) -> list[int]:
    """What a batch of listing ids was asked for."""
    return list(batch.card_requests.filter(article=None).order_by("id").values_list("listing", flat=True))


@transaction.atomic
def measure_again(old: Subject, rows: QuerySet[Any] | None = None) -> Batch | None:
    """All of a list or a batch, or these rows of it, from the search on."""
    if isinstance(old, Batch) and is_of_ids(old):
        return read_ids_again(old, _("again"), listing_ids(old))
    return search_again(old, _("again"), rows_of(old) if rows is None else rows)


@transaction.atomic
def retry_failed(old: Batch) -> Batch | None:
    """The failed or doubtful part numbers and the ids that gave no card, but for those already queued again."""
    database.lock(_RETRY_LOCK)
    if is_of_ids(old):
        return read_ids_again(old, _("failed, again"), ids_to_retry(old))
    return _make_good(old, _("failed, again"), parts_to_retry(old), FAILED_ON_AVITO)


@transaction.atomic
def finish_cancelled(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """What a cancellation left unmeasured, and has not been queued again."""
    database.lock(_RETRY_LOCK)
    if is_of_ids(old):
        return read_ids_again(old, _("the rest"), ids_to_retry(old))
    return _make_good(old, _("the rest"), parts_to_finish(old, articles), Q(state=State.CANCELLED))


@transaction.atomic
def retry_lookups(old: Batch) -> Batch | None:
    """The shop lookups that failed or were stopped, but for those already asked again."""
    database.lock(_RETRY_LOCK)
    return _ask_shops_again(old, old.articles.all())


def _make_good(old: Batch, what: str, lost: QuerySet[Article], needs_avito: Q) -> Batch | None:
    """Searches for those that need it. The others lack only a shop's answer, and get a batch that loads no page."""
    searched = search_again(old, what, lost.filter(needs_avito))
    asked = _ask_shops_again(old, lost)
    return searched or asked


def _ask_shops_again(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """A new record of the stored searches, with a shop search of its own."""
    unanswered = articles.filter(lacks_a_lookup(old))
    if is_pruned(old):
        return search_again(old, _("shop prices, again"), unanswered)
    if not unanswered.exists():
        return None
    # With a source, it would show that one's shop prices.
    batch = _successor(old, Batch.Kind.JUDGE, _("shop prices, again"), source=None)
    _copy_for_judging(old, batch, unanswered)
    ask_for_batch(batch)
    return batch


def search_again(
    old: Subject, what: str, rows: QuerySet[Any], kind: str = Batch.Kind.AGAIN, **options: Any
) -> Batch | None:
    """`what` goes into the new batch's name. There is none if there are no rows."""
    if not rows.exists():
        return None
    batch = _successor(old, kind, what, **options)
    queue_searches(batch, rows)
    return batch


def read_ids_again(old: Batch, what: str, ids: list[int]) -> Batch | None:
    if not ids:
        return None
    database.lock(database.FLEET_LOCK)
    batch = _successor(old, Batch.Kind.IDS, what)
    queue_cards(batch, ids)
    return batch


@transaction.atomic
def read_cards_again(old: Subject, rows: QuerySet[Any], kind: str = Batch.Kind.CARDS, **options: Any) -> Batch | None:
    """Only the cards of the listings that each part's latest search found: the cheap way to see demand."""
    database.lock(database.FLEET_LOCK, shared=True)
    if isinstance(old, Batch) and is_pruned(old):
        return None
    worth_it = Q(passed__gt=0, verdicts__isnull=False)
    answers = [current_answers().filter(worth_it, part=OuterRef("part"), search_path=old.search_path)]
    if isinstance(old, Batch):
        # The current answer may not be there yet.
        answers.append(Answer.objects.filter(worth_it, article=OuterRef("pk")))
    basis = {
        f"basis_{name}": Coalesce(*(Subquery(each.values(name)[:1]) for each in answers), None)
        for name in ("search", "ai_checked")
    }
    chosen = in_order(rows).annotate(**basis).filter(basis_search__isnull=False)
    if not chosen.exists():
        return None
    batch = _successor(old, kind, _("cards"), card_limit=old.card_limit or None, shop_days=None, **options)
    values = chosen.values_list(*ROW_FIELDS, *basis, wave_of(batch, rows)).iterator()
    common = {"batch": batch.pk, "priority": batch.priority, "state": State.VALIDATED.value}
    database.copy_rows(Article, (*ROW_FIELDS, "search", "ai_checked", "wave"), values, **common)
    return batch


@transaction.atomic
def judge_again(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """A new record of these articles' searches and cards, by today's rules, with the model and with no page loaded."""
    with_listings = old.articles.exclude(state__in=OPEN_STATES).filter(search__found__gt=0)
    if is_pruned(old) or not with_listings.exists() or not articles.exists():
        return None
    source = old.source if old.kind == Batch.Kind.JUDGE and old.source else old
    batch = _successor(old, Batch.Kind.JUDGE, _("judged again"), source=source)
    _copy_for_judging(old, batch, articles)
    return batch


def _copy_for_judging(old: Batch, batch: Batch, articles: QuerySet[Article]) -> None:
    # A part with no finished search has nothing to judge, and keeps saying why. One that is still being measured is
    # left alone too: a copy without its cards would stand for its search in the part's history.
    ended = Q(state__in=[State.NO_RESULTS, State.FAILED])
    searched = Q(search__ended_at__isnull=False) & ~Q(state__in=OPEN_STATES)
    database.insert_copies(
        in_order(articles),
        (*ROW_FIELDS, "ai_checked", "cards", "removed_listings", "failed_listings"),
        batch_id=batch.pk,
        priority=batch.priority,
        wave=wave_of(batch, articles),
        search_id=Case(When(searched, F("search"))),
        state=Case(
            When(ended, F("state")), When(searched, Value(State.CATALOG_PARSED)), default=Value(State.CANCELLED)
        ),
        problem=Case(When(ended, F("problem")), default=Value(NO_PROBLEM, ProblemField())),
    )
    _copy_empty_answers(old, batch)


def _copy_empty_answers(old: Batch, new: Batch) -> None:
    """No rule can change what an empty search says."""
    same = new.articles.filter(part=OuterRef("part"), normalized=OuterRef("article__normalized"))
    copy = same.filter(state=State.NO_RESULTS)
    answers = Answer.objects.filter(Exists(copy), article__batch=old, article__state=State.NO_RESULTS)
    names = [field.attname for field in Answer._meta.fields if field.name not in ("id", "article")]
    database.insert_copies(answers, names, article_id=Subquery(copy.values("id")[:1]))


# What can be done with some rows of a batch. A list takes the first two.
ACTIONS: dict[str, Callable[[Any, QuerySet[Any]], Batch | None]] = {
    "again": measure_again,
    "cards": read_cards_again,
    "judge": judge_again,
    "rest": finish_cancelled,
}


def _successor(old: Subject, kind: str, what: str, **changes: Any) -> Batch:
    part_list: PartList | None
    if isinstance(old, PartList):
        part_list, source, title = old, None, old.name
    else:
        part_list, source, title = old.part_list, old, _first_name(old)
    name = ": ".join(filter(None, [title, what]))
    fields = {"part_list": part_list, "source": source, "upload_id": old.upload_id, **old.options, **changes}
    return Batch.objects.create(name=f"{name}, {timezone.localtime():%d.%m %H:%M}", kind=kind, **fields)


def _first_name(batch: Batch) -> str:
    """The name that the upload was given, without what later batches add to it."""
    if batch.part_list:
        return batch.part_list.name
    first = Batch.objects.filter(upload=batch.upload_id).first() if batch.upload_id else None
    return (first or batch).name
